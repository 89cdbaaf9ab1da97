import type { OrderStatus } from '../domain/order.ts';
import type { Gate } from './connect.ts';

export type Verdict =
  | OrderStatus
  | 'key_reused'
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

/** What the gate screens a request by. None of it is stored with the order. */
export interface Screening {
  ip: string | null;
  /** Whether the request has a valid pass. */
  passed: boolean;
}

/** `requests` are packed, and there is one screening for each. */
export async function reserve(
  gate: Gate,
  saleId: string,
  requests: readonly string[],
  screenings: readonly Screening[],
  queuedMax: number,
): Promise<Answer[]> {
  const screened = screenings.map(({ ip, passed }) => `${passed ? 1 : 0}${ip ?? ''}`).join();
  const reply = await gate.runOnSale<string>('reserve', saleId, [queuedMax, screened, ...requests]);
  return reply.split(',').map((answer) => answer.split(' ') as Answer);
}
