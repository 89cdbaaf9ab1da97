import { readChangedSales } from '../ledger/read-sales.ts';
import { type Batcher, createBatcher } from '../lib/batcher.ts';
import { report } from '../lib/log.ts';
import type { Stores } from './stores.ts';

/** Which sales exist. It tells the order route what a missing gate means, at ten ledger reads a second at most. */
export class Catalog {
  private readonly archived = new Map<string, boolean>();
  private since = 0;
  private readonly joinRefresh: Batcher<null, null, never>;

  constructor(private readonly stores: Stores) {
    this.joinRefresh = createBatcher({
      name: 'listing sales',
      batchSizeMax: 50_000,
      waitingMax: 50_000,
      deadlineMs: 1_500,
      restMs: 100,
      run: async (): Promise<never[]> => {
        const { sales, since } = await readChangedSales(stores.ledger.db, this.since);
        for (const { id, archived } of sales) this.archived.set(id, archived);
        this.since = since;
        return [];
      },
    });
  }

  refresh(): Promise<void> {
    return this.joinRefresh(null, null);
  }

  /** Only a list that was read after the question can say `unknown`: the sale may be a moment old. */
  async standingOf(saleId: string): Promise<'archived' | 'unknown' | 'maybe_live'> {
    if (this.archived.get(saleId)) return 'archived';
    try {
      await this.refresh();
    } catch (error) {
      report(this.stores.log, 'listing sales failed', error);
      return 'maybe_live';
    }
    if (!this.archived.has(saleId)) return 'unknown';
    return this.archived.get(saleId) ? 'archived' : 'maybe_live';
  }
}
