import { runOnEach, runOnEachSale } from '../src/app/run-commands.ts';
import type { Stores } from '../src/app/stores.ts';
import { findLapsedHolds } from '../src/ledger/read-orders.ts';
import { findUnannouncedEnds } from '../src/ledger/read-sales.ts';

/** Keeps a sale's row for about 100 ms. A writer that waits for the row gets it between two batches. */
const BATCH_ORDERS = 2_000;
const BATCH_SALES = 100;

/** Releases lapsed holds and announces sales that have ended. Both are found by index, so idle sales cost nothing. */
export async function expireOnce(stores: Stores): Promise<'more' | undefined> {
  const { db } = stores.ledger;
  const lapsed = await findLapsedHolds(db, BATCH_ORDERS);
  await runOnEach(stores, 'expire', lapsed);
  const announced = await runOnEachSale(stores, 'announceEnd', await findUnannouncedEnds(db, BATCH_SALES));
  return lapsed.length === BATCH_ORDERS || announced > 0 ? 'more' : undefined;
}
