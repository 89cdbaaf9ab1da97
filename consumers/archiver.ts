import { runOnEachSale } from '../src/app/run-commands.ts';
import type { Stores } from '../src/app/stores.ts';
import { findSettledSales } from '../src/ledger/read-sales.ts';

const BATCH_SALES = 50;

/** Archives the sales that have ended and then stayed untouched, which takes them out of Redis. */
export async function archiveOnce(stores: Stores, afterSeconds: number): Promise<'more' | undefined> {
  const settled = await findSettledSales(stores.ledger.db, afterSeconds, BATCH_SALES);
  return (await runOnEachSale(stores, 'archive', settled)) > 0 ? 'more' : undefined;
}
