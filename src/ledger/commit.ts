import { randomInt } from 'node:crypto';
import { NEEDS_GATE } from '../domain/commands/result.ts';
import { type Decision, decide } from '../domain/decide.ts';
import type { Books, Queued } from '../domain/draft.ts';
import type { Db, Ledger } from './connect.ts';
import { type CommandsBySale, loadBooks } from './load-books.ts';
import { writeDrafts } from './write-drafts.ts';

/** Asks the gate what it has queued, while the sale's row is locked. Null if it cannot tell. */
export type AskGate = (db: Db, books: Books) => Promise<Queued | null>;

/**
 * The one transaction that changes a sale: lock, load, decide, write. The row lock, not the queue, is what makes
 * writers take turns. Sales that do not exist are missing from the answer.
 */
export function commit(ledger: Ledger, batches: CommandsBySale, askGate: AskGate): Promise<Map<string, Decision>> {
  return ledger.transaction(async (db) => {
    const { now, books: allBooks } = await loadBooks(db, batches);
    const decisions = new Map<string, Decision>();
    for (const books of allBooks) {
      const commands = batches.get(books.sale.id) ?? [];
      const decision = decide(books, commands, now, randomInt);
      const queued = decision.results.includes(NEEDS_GATE) ? await askGate(db, books) : null;
      decisions.set(books.sale.id, queued ? decide({ ...books, queued }, commands, now, randomInt) : decision);
    }
    const drafts = [...decisions.values()].map(({ draft }) => draft).filter((draft) => draft.changed);
    if (drafts.length > 0) await writeDrafts(db, drafts, now);
    return decisions;
  });
}
