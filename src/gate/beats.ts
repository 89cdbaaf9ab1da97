// Front doors report what they answered to one short stream, so that any of them can show the sum.
import type { Gate } from './connect.ts';
import { timeOfEntry } from './reserve.ts';

const BEATS = 'rushgate:beats';
export const KEPT_SECONDS = 120;

/** One front door's last second. */
export interface Beat {
  spoolBytes: number;
  sales: [saleId: string, answers: Record<string, number>][];
}

export async function addBeat(gate: Gate, beat: Beat): Promise<void> {
  const keptMs = (KEPT_SECONDS + 10) * 1_000;
  const entry = await gate.call((client) => client.xadd(BEATS, '*', 'v1', JSON.stringify(beat)));
  await gate.call((client) =>
    Promise.all([
      client.xtrim(BEATS, 'MINID', '~', timeOfEntry(entry as string) - keptMs),
      client.pexpire(BEATS, keptMs),
    ]),
  );
}

/** With the times at which Redis got them. */
export async function readBeats(gate: Gate, since: number): Promise<(Beat & { at: number })[]> {
  const entries = await gate.call((client) => client.xrange(BEATS, since, '+'));
  return entries.flatMap(([entry, [format, json]]) =>
    format === 'v1' ? { ...JSON.parse(json as string), at: timeOfEntry(entry) } : [],
  );
}
