import type { PackedReservation } from '../domain/message.ts';
import { type Gate, keyOf } from './connect.ts';
import { timeOfEntry } from './reserve.ts';

const PAGE = 1_000;

/** The clock that stamps outbox entries. */
export async function gateTime(gate: Gate): Promise<number> {
  const [seconds, microseconds] = await gate.call((client) => client.time());
  return Number(seconds) * 1_000 + Math.floor(Number(microseconds) / 1_000);
}

/** A sale's unsettled reservations that were made by `until`, a page at a time. */
export async function* readOutbox(gate: Gate, saleId: string, until: number): AsyncGenerator<PackedReservation[]> {
  for (const { gateId } of gate.shardsOf(saleId)) {
    for (let from = '-'; ; ) {
      const entries = await gate.call((client) => client.xrange(keyOf(gateId, 'outbox'), from, until, 'COUNT', PAGE));
      const last = entries.at(-1);
      if (!last) break;
      yield entries.map(([entry, fields]) => ({ reservedAt: timeOfEntry(entry), request: fields[3] as string }));
      from = `(${last[0]}`;
    }
  }
}
