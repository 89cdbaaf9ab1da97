import type { OrderStatus } from '../domain/order.ts';
import type { Gate } from './connect.ts';

export type Verdict =
  | OrderStatus
  | 'key_reused'
  | 'not_loaded'
  | 'items_required'
  | 'unknown_sku'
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

export async function reserve(
  gate: Gate,
  saleId: string,
  requests: readonly string[],
  queuedMax: number,
): Promise<Answer[]> {
  const reply = await gate.runOnSale<string>('reserve', saleId, [queuedMax, ...requests]);
  return reply.split(',').map((answer) => answer.split(' ') as Answer);
}
