import type { PackedReservation } from '../domain/message.ts';
import { type Gate, keyOf } from './connect.ts';
import { timeOfEntry } from './reserve.ts';

/** The clock that stamps outbox entries. */
export async function gateTime(gate: Gate): Promise<number> {
  const [seconds, microseconds] = await gate.call((client) => client.time());
  return Number(seconds) * 1_000 + Math.floor(Number(microseconds) / 1_000);
}

/** The oldest reservations that were made by `until` and that the ledger has not settled. */
export async function readOutbox(
  gate: Gate,
  saleId: string,
  until: number,
  limit: number,
): Promise<PackedReservation[]> {
  const entries = await gate.call((client) => client.xrange(keyOf(saleId, 'outbox'), '-', until, 'COUNT', limit));
  return entries.map(([entry, fields]) => ({ reservedAt: timeOfEntry(entry), request: fields[3] as string }));
}
