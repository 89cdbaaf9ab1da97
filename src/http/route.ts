// A route is declared once. dispatch.ts serves the declaration, and openapi.ts describes it.
import type { z } from 'zod';
import type { FrontDoor } from '../app/front-door.ts';
import type { Refusal, RefusalCode } from '../domain/refusal.ts';
import type { Caller, Role } from './auth.ts';

type ParamsOf<Path extends string> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParamsOf<Rest>
  : never;

export interface Call<Path extends string = string, Body = unknown, Query = unknown> {
  door: FrontDoor;
  caller: Caller;
  params: Record<ParamsOf<Path>, string>;
  body: Body;
  query: Query;
  /** The Idempotency-Key of a keyed route. */
  key: string;
  clientIp(): string | null;
  /** Whether the client has left, or the server is about to. */
  isOver(): boolean;
}

export interface Route<Path extends string = string, Body = unknown, Query = unknown, Answer = unknown> {
  method: 'get' | 'post' | 'patch' | 'delete';
  path: Path;
  operationId: string;
  summary: string;
  roles: readonly Role[];
  /** Requires an Idempotency-Key. */
  keyed?: true;
  body?: z.ZodType<Body>;
  query?: z.ZodType<Query> & z.ZodObject;
  status?: 201 | 202;
  answer: z.ZodType<Answer>;
  /** Of an answer that is not JSON, which `handle` makes itself. */
  contentType?: string;
  location?(answer: Answer, params: Record<ParamsOf<Path>, string>): string;
  /** Beyond those that follow from the rest of the declaration. */
  refusals?: readonly RefusalCode[];
  /** The route bounds its own time. Any other is cut off in under five seconds. */
  untimed?: true;
  /** Its answers show in the sale's activity. */
  charted?: true;
  handle(call: Call<Path, Body, Query>): Promise<NoInfer<Answer> | Refusal | Response> | Refusal;
}

export function route<Path extends string, Body, Query, Answer>(declared: Route<Path, Body, Query, Answer>): Route {
  return declared as unknown as Route;
}

export function paramNamesOf(path: string): string[] {
  return Array.from(path.matchAll(/{(\w+)}/g), ([, name]) => name as string);
}
