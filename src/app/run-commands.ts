import type { Command, Decision } from '../domain/decide.ts';
import type { Books, Draft, Queued } from '../domain/draft.ts';
import { apply } from '../gate/apply.ts';
import { commit } from '../ledger/commit.ts';
import { type Db, LedgerError } from '../ledger/connect.ts';
import type { CommandsBySale } from '../ledger/load-books.ts';
import type { OrderKey } from '../ledger/read-orders.ts';
import { groupBy } from '../lib/collections.ts';
import { StoreError } from '../lib/errors.ts';
import { report } from '../lib/log.ts';
import { catchUp } from './catch-up.ts';
import { catchUpShards } from './catch-up-shards.ts';
import { metrics } from './metrics.ts';
import { readGateUnderLock } from './read-gate-under-lock.ts';
import type { Stores } from './stores.ts';

/** Enough to close a gap that another process has just left. A longer one is the reconciler's job. */
const STEPS_MAX = 3;

async function askGate({ gate, log }: Stores, db: Db, { sale, tallies }: Books): Promise<Queued | null> {
  const subjects = [...tallies.keys()];
  try {
    const gateState = await readGateUnderLock(gate, db, sale, subjects);
    if (!gateState?.account || gateState.version !== sale.version) return null;
    return {
      now: gateState.now,
      bySku: new Map(gateState.account.items.map(({ sku, queued }) => [sku, queued])),
      bySubject: new Map(
        subjects.map((subject, index) => [subject, (gateState.tallies[index] ?? 0) - (tallies.get(subject) ?? 0)]),
      ),
    };
  } catch (error) {
    if (!(error instanceof StoreError) || error instanceof LedgerError) throw error;
    report(log, 'asking the gate failed', error);
    return null;
  }
}

async function tellGate({ gate, ledger }: Stores, { sale, books, orders, bans, revised }: Draft): Promise<void> {
  const step = {
    sale,
    from: books.sale.version,
    to: sale.version,
    orders: [...orders.values()],
    bans: [...bans.values()],
    withRules: revised,
  };
  const shards = gate.shardsOf(sale.id, sale.terms.shards);
  if (sale.archived) return void (await catchUpShards(gate, ledger.db, shards, STEPS_MAX));
  await Promise.all(
    shards.map(async (shard) => (await apply(gate, shard, step)) || catchUp(gate, ledger.db, shard, STEPS_MAX)),
  );
  // A late payment or a stock cut may have overdrawn one shard, while another would sell the same units.
  if (books.queued && shards.length > 1) await catchUpShards(gate, ledger.db, shards, STEPS_MAX);
}

function countChanges(drafts: readonly Draft[]): void {
  const events = drafts.flatMap((draft) => draft.events);
  for (const [type, { length }] of groupBy(events, (event) => event.type)) {
    if (type.startsWith('order.')) metrics.orderChanges.inc({ status: type.slice('order.'.length) }, length);
  }
}

/** Commits commands, then tells the gates. The commit stands if that fails: the reconciler will tell them. */
export async function runCommands(stores: Stores, batches: CommandsBySale): Promise<Map<string, Decision>> {
  const decisions = await commit(stores.ledger, batches, (db, books) => askGate(stores, db, books));
  const drafts = [...decisions.values()].map(({ draft }) => draft).filter((draft) => draft.changed);
  countChanges(drafts);
  await Promise.all(
    drafts.map((draft) =>
      tellGate(stores, draft).catch((error: unknown) => report(stores.log, 'telling the gate failed', error)),
    ),
  );
  return decisions;
}

export async function runOnEach(stores: Stores, kind: 'expire' | 'erase', orders: readonly OrderKey[]): Promise<void> {
  const batches = new Map<string, Command[]>();
  for (const [saleId, keys] of groupBy(orders, (order) => order.saleId)) {
    batches.set(
      saleId,
      keys.map(({ orderId }) => ({ kind, orderId })),
    );
  }
  if (batches.size > 0) await runCommands(stores, batches);
}

/** Returns how many of the sales it changed. */
export async function runOnEachSale(
  stores: Stores,
  kind: 'announceEnd' | 'archive',
  sales: readonly { id: string }[],
): Promise<number> {
  if (sales.length === 0) return 0;
  const decisions = await runCommands(stores, new Map(sales.map(({ id }) => [id, [{ kind }]])));
  return [...decisions.values()].filter(({ draft }) => draft.changed).length;
}
