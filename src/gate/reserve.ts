import { packRequest } from '../domain/message.ts';
import type { OrderRequest, OrderStatus } from '../domain/order.ts';
import type { Gate } from './connect.ts';

export type Verdict =
  | OrderStatus
  | 'key_reused'
  | 'misrouted'
  | 'short'
  | 'not_loaded'
  | 'items_required'
  | 'unknown_sku'
  | 'banned'
  | 'required'
  | 'challenge_required'
  | 'rate_limited'
  | 'ended'
  | 'not_started'
  | 'paused'
  | 'limit_reached'
  | 'sold_out'
  | 'all_held'
  | 'overloaded';

/** reserve.lua says what `about` is for each verdict. */
export type Answer = [verdict: Verdict, about?: string];

/** An outbox entry's id begins with the time at which Redis made it. */
export function timeOfEntry(entry: string): number {
  return Number.parseInt(entry, 10);
}

/** A request, and what the gate screens it by, which is not stored with the order. */
export interface Application {
  request: OrderRequest;
  ip: string | null;
  /** Whether it has a valid pass. */
  passed: boolean;
  /** A second try after borrowing, which must not count against the rate limits again. */
  screened?: true;
}

/** Also returns each request as the outbox has it. */
export async function reserve(
  gate: Gate,
  gateId: string,
  applications: readonly Application[],
  queuedMax: number,
): Promise<{ answers: Answer[]; packed: string[] }> {
  const requests = applications.map(({ request }) => request);
  const packed = requests.map(packRequest);
  const reply = await gate.runOnGate<string>('reserve', gateId, [
    queuedMax,
    applications.map(({ ip, passed, screened }) => `${screened ? 2 : Number(passed)}${ip ?? ''}`).join(),
    ...requests.map(({ id }) => id),
    ...requests.map(({ requestHash }) => requestHash),
    ...requests.map(({ subjects }) => subjects.join()),
    ...requests.map(({ lines }) => (lines.length === 0 ? '[]' : JSON.stringify(lines))),
    ...packed,
  ]);
  return { answers: reply.split(',').map((answer) => answer.split(' ') as Answer), packed };
}
