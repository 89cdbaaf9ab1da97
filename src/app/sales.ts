import { LRUCache } from 'lru-cache';
import { noSuchSale, Refusal, SALE_LOADING } from '../domain/refusal.ts';
import { checkTerms, checkWorth, type NewSale, type Sale } from '../domain/sale.ts';
import { type Showcase, showcaseOf } from '../domain/views.ts';
import { resetGate } from '../gate/apply.ts';
import { markBusy } from '../gate/busy.ts';
import { readGate } from '../gate/read.ts';
import { type GateTotals, readShards } from '../gate/read-shards.ts';
import { recordAction } from '../ledger/actions.ts';
import { insertSale } from '../ledger/create-sale.ts';
import type { Page } from '../ledger/page.ts';
import { listSales, readSale, readSales, type SalesRequest } from '../ledger/read-sales.ts';
import { type Batcher, createBatcher } from '../lib/batcher.ts';
import { within } from '../lib/deadline.ts';
import { isOutage } from '../lib/errors.ts';
import { report } from '../lib/log.ts';
import { mendGate } from './mend-gate.ts';
import type { Stores } from './stores.ts';
import { ENDED } from './verdicts.ts';

export interface Shown {
  showcase: Showcase;
  now: number;
  oldestQueuedAt: number | null;
}

const BOUNDS = { batchSizeMax: 1_000, waitingMax: 20_000, deadlineMs: 1_500 };
/** Inside the time in which a request must be answered. */
const OPEN_MAX_MS = 3_500;

function fromGate(id: string, gateState: GateTotals | null): Shown | null {
  if (!gateState?.account) return null;
  const { terms, items, remaining } = gateState.account;
  return {
    showcase: { id, terms, items, remaining, archived: false },
    now: gateState.now,
    oldestQueuedAt: gateState.oldestQueuedAt,
  };
}

function fromLedger(sale: Sale): Shown {
  return { showcase: showcaseOf(sale), now: Date.now(), oldestQueuedAt: null };
}

/** Creates and shows sales. The gate is shown where it can be, since only it knows what is queued. */
export class Sales {
  private readonly phoneCountries = new LRUCache<string, { country: string | null }>({ max: 10_000 });
  private readonly askGate: Batcher<string, null, Shown | null>;
  private readonly askLedger: Batcher<null, string, Sale | undefined>;

  constructor(private readonly stores: Stores) {
    const { gate, ledger } = stores;
    this.askGate = createBatcher({
      name: 'the gate',
      ...BOUNDS,
      async run(id: string, askers: null[]): Promise<(Shown | null)[]> {
        const shown = fromGate(id, await readShards(gate, id));
        return askers.map(() => shown);
      },
    });
    this.askLedger = createBatcher({
      name: 'the ledger',
      ...BOUNDS,
      // Anyone may ask for a sale, even one that does not exist.
      restMs: 50,
      async run(_key: null, ids: string[]): Promise<(Sale | undefined)[]> {
        const sales = new Map((await readSales(ledger.db, [...new Set(ids)])).map((sale) => [sale.id, sale]));
        return ids.map((id) => sales.get(id));
      },
    });
  }

  async create(sale: NewSale): Promise<Refusal | null> {
    const refusal = checkTerms(sale.terms) ?? checkWorth(sale.items, 'items');
    if (refusal) return refusal;
    if (!(await insertSale(this.stores.ledger, sale))) {
      return new Refusal('sale_exists', `There is already a sale "${sale.id}".`);
    }
    // The sale exists now, whatever Redis does. If this fails, the reconciler opens the gate.
    await within(OPEN_MAX_MS, 'opening a gate', mendGate(this.stores, sale.id, sale.terms.shards)).catch(
      (error: unknown) => report(this.stores.log, 'opening a gate failed', error),
    );
    return null;
  }

  async show(id: string): Promise<Shown | Refusal> {
    const shown = await this.tryGate(id);
    if (shown) return shown;
    const sale = await this.askLedger(null, id);
    return sale ? fromLedger(sale) : noSuchSale(id);
  }

  /** Why a sale has no open gate. Only for this does the order route wait on the ledger. */
  async explainMissingGate(id: string): Promise<Refusal> {
    try {
      const sale = await this.askLedger(null, id);
      if (!sale) return noSuchSale(id);
      // The gate that tells of the other shards may be the missing one.
      this.stores.gate.shardsOf(id, sale.terms.shards);
      return sale.archived ? ENDED : SALE_LOADING;
    } catch (error) {
      if (!isOutage(error)) throw error;
      report(this.stores.log, 'reading a sale failed', error);
      return SALE_LOADING;
    }
  }

  /** It never changes, so a front door asks once per sale. */
  async phoneCountryOf(id: string): Promise<string | null | Refusal> {
    const known = this.phoneCountries.get(id);
    if (known) return known.country;
    const shown = await this.show(id);
    if (shown instanceof Refusal) return shown;
    const country = shown.showcase.terms.phoneCountry;
    this.phoneCountries.set(id, { country });
    return country;
  }

  async refuseUnknown(id: string): Promise<Refusal | null> {
    return (await readSale(this.stores.ledger.db, id)) ? null : noSuchSale(id);
  }

  async list(request: SalesRequest): Promise<Page<Shown, string>> {
    const { rows, next } = await listSales(this.stores.ledger.db, request);
    const show = async (sale: Sale): Promise<Shown> =>
      (sale.archived ? null : await this.tryGate(sale.id)) ?? fromLedger(sale);
    return { rows: await Promise.all(rows.map(show)), next };
  }

  /** Loads a small sale before it returns. The reconciler finishes a large one. */
  async rebuild(id: string): Promise<Refusal | null> {
    const { gate, ledger } = this.stores;
    const sale = await readSale(ledger.db, id);
    if (!sale) return noSuchSale(id);
    if (sale.archived) return new Refusal('wrong_state', 'The sale is archived and has no gate.');
    await markBusy(gate, id);
    await recordAction(ledger.db, id, { kind: 'rebuild', detail: {} });
    for (const shard of gate.shardsOf(id, sale.terms.shards))
      await resetGate(gate, shard, await readGate(gate, shard.gateId));
    await mendGate(this.stores, id);
    return null;
  }

  private async tryGate(id: string): Promise<Shown | null> {
    try {
      return await this.askGate(id, null);
    } catch (error) {
      if (!isOutage(error)) throw error;
      report(this.stores.log, 'reading a gate failed', error);
      return null;
    }
  }
}
