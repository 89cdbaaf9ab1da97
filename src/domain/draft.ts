import type { Supply } from './admission.ts';
import type { BanRecord } from './ban.ts';
import { type NewEvent, orderEvent } from './event.ts';
import { limitOf } from './identity.ts';
import { counterOf, isLive, type Order, unitsOf } from './order.ts';
import type { Random } from './packet.ts';
import { type Item, type Sale, unitsLeft } from './sale.ts';

/** The units that the gate has promised and the ledger has not seen. */
export interface Queued {
  /** The gate's clock, which is the one that closes a sale. */
  now: number;
  bySku: ReadonlyMap<string, number>;
  bySubject: ReadonlyMap<string, number>;
}

export interface StockChange {
  sku: string;
  delta: number;
}

/** As much of one sale's ledger as a batch of commands touches. */
export interface Books {
  sale: Sale;
  orders: ReadonlyMap<string, Order>;
  /** Those of every subject that may take units. */
  tallies: ReadonlyMap<string, number>;
  /** Earlier stock changes, by idempotency key. */
  stockChanges: ReadonlyMap<string, StockChange>;
  /** Null until a command has asked for it. */
  queued: Queued | null;
}

export interface NewAction {
  kind: 'create' | 'edit' | 'stock' | 'archive' | 'rebuild' | 'ban' | 'lift';
  detail: object;
  idempotencyKey?: string;
}

export interface TallyChange {
  delta: number;
  /** The limit in force when the tally last rose. Undefined if it only fell. */
  cap?: number | null;
  /** A stored order counts in this tally, so it has a row even if it was not loaded. */
  stored?: boolean;
}

/** How a buyer's confirmed orders moved, for the ranking. */
export interface TotalChange {
  buyerId: string | null;
  amount: number;
  orders: number;
  firstVersion: number;
}

/** The changes that commands make to one sale, laid over books that stay untouched. */
export class Draft {
  readonly sale: Sale;
  readonly items: ReadonlyMap<string, Item>;
  readonly orders = new Map<string, Order>();
  readonly tallies = new Map<string, TallyChange>();
  /** By the buyer's subject, which outlasts an erasure. */
  readonly totals = new Map<string, TotalChange>();
  readonly bans = new Map<string, BanRecord>();
  readonly events: NewEvent[] = [];
  readonly actions: NewAction[] = [];
  /** Whether more of the sale changed than its counters. */
  revised = false;

  constructor(
    readonly books: Books,
    readonly now: number,
    readonly random: Random,
  ) {
    this.sale = { ...books.sale, items: books.sale.items.map((item) => ({ ...item })) };
    this.items = new Map(this.sale.items.map((item) => [item.sku, item]));
  }

  get changed(): boolean {
    return this.sale.version > this.books.sale.version;
  }

  order(id: string): Order | undefined {
    return this.orders.get(id) ?? this.books.orders.get(id);
  }

  /** What is free, once `queued` is counted as taken. */
  supply(queued: Queued | null): Supply {
    return {
      limits: this.sale.terms.limits,
      unitsLeft: (sku: string): number => unitsLeft(this.item(sku), queued?.bySku.get(sku) ?? 0),
      tally: (subject: string): number =>
        (this.books.tallies.get(subject) ?? 0) +
        (this.tallies.get(subject)?.delta ?? 0) +
        (queued?.bySubject.get(subject) ?? 0),
    };
  }

  /** The only way an order changes, so counters, versions and events cannot fall out of step with it. */
  save(order: Order, changes: Partial<Order>): Order {
    const version = ++this.sale.version;
    const next = { ...order, ...changes, placedVersion: order.placedVersion || version, version };
    if (order.status === 'queued') this.sale.orderCount += 1;
    else this.count(order, -1);
    this.count(next, 1);
    if (isLive(next) && (order.status === 'queued' || !isLive(order))) this.noteCaps(next);
    if (next.status === 'confirmed' || next.status === 'refunded') this.rank(order, next);
    this.orders.set(next.id, next);
    if (next.status !== order.status) this.events.push(orderEvent(`order.${next.status}`, next));
    return next;
  }

  /** Marks a change that was made to the sale itself. */
  revise(action?: NewAction): void {
    this.sale.version += 1;
    this.revised = true;
    if (action) this.actions.push(action);
  }

  private item(sku: string): Item {
    const item = this.items.get(sku);
    if (!item) throw new Error(`An order of sale ${this.sale.id} names an item that the sale lacks`);
    return item;
  }

  private count(order: Order, sign: 1 | -1): void {
    const counter = counterOf(order);
    if (counter) for (const { sku, quantity } of order.lines) this.item(sku)[counter] += sign * quantity;
    if (!isLive(order)) return;
    for (const subject of order.subjects) {
      const change = this.tallyChange(subject);
      change.delta += sign * unitsOf(order.lines);
      change.stored ||= this.books.orders.has(order.id);
    }
  }

  private rank(before: Order, { status, amount, buyerId, placedVersion, subjects: [buyer = ''] }: Order): void {
    const move = Number(status === 'confirmed') - Number(before.status === 'confirmed');
    const total = this.totals.get(buyer) ?? { amount: 0, orders: 0, firstVersion: placedVersion };
    this.totals.set(buyer, {
      buyerId,
      amount: total.amount + move * (amount ?? 0),
      orders: total.orders + move,
      firstVersion: Math.min(total.firstVersion, placedVersion),
    });
  }

  private noteCaps({ subjects }: Order): void {
    for (const subject of subjects) this.tallyChange(subject).cap = limitOf(this.sale.terms.limits, subject) ?? null;
  }

  private tallyChange(subject: string): TallyChange {
    const change = this.tallies.get(subject) ?? { delta: 0 };
    this.tallies.set(subject, change);
    return change;
  }
}
