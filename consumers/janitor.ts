import { metrics } from '../src/app/metrics.ts';
import type { Stores } from '../src/app/stores.ts';
import { countDeadLetters } from '../src/ledger/dead-letters.ts';
import { endFrozenSessions } from '../src/ledger/end-frozen-sessions.ts';
import { countEvents, pruneEvents } from '../src/ledger/events.ts';

const DELIVERED_KEPT_DAYS = 7;
const PRUNE_EVENTS = 5_000;
const COUNT_EVENTS_MAX = 100_000;

export async function freeLocksOnce({ ledger, log }: Stores): Promise<void> {
  const sessions = await endFrozenSessions(ledger.db);
  if (sessions > 0) log.warn({ sessions }, 'ended transactions whose process had frozen');
}

/** Prunes delivered events, and counts what waits for a receiver or a person. */
export async function tidyOnce({ ledger: { db } }: Stores): Promise<'more' | undefined> {
  if ((await pruneEvents(db, DELIVERED_KEPT_DAYS, PRUNE_EVENTS)) === PRUNE_EVENTS) return 'more';
  metrics.deadLetters.set(await countDeadLetters(db));
  for (const state of ['pending', 'dead'] as const) {
    metrics.events.set({ state }, await countEvents(db, state, COUNT_EVENTS_MAX));
  }
  return undefined;
}
