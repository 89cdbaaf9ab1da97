import type { Draft } from '../domain/draft.ts';
import type { NewEvent } from '../domain/event.ts';
import type { Order } from '../domain/order.ts';
import type { Sale, Terms } from '../domain/sale.ts';
import { type Db, join, type Sql, sql } from './connect.ts';
import type { Prisma } from './generated/client.ts';

interface TallyRow {
  saleId: string;
  subject: string;
  delta: number;
  cap: number | null;
  rose: boolean;
}

/** One array parameter per column. It is several times faster than `createMany`, which binds every value. */
function columns<Row>(rows: readonly Row[], fields: Record<string, [type: string, read: (row: Row) => unknown]>): Sql {
  const arrays = Object.values(fields).map(([type, read]) => sql([``, `::${type}[]`], rows.map(read)));
  return sql(['unnest(', `) AS given(${Object.keys(fields).join(', ')})`], join(arrays));
}

function time(millis: Sql): Sql {
  return sql`to_timestamp(${millis} / 1000)`;
}

function paymentsOf({ payments }: Order): string | null {
  return payments.length === 0 ? null : JSON.stringify(payments);
}

function insertOrders(orders: readonly Order[]): Sql {
  return sql`
    INSERT INTO orders (
      id, sale_id, buyer_id, status, lines, amount, currency, expires_at, reason, written_off, metadata, subjects,
      request_hash, placed_version, version, created_at, payments)
    SELECT id, sale_id, buyer_id, status, lines, amount, currency, ${time(sql`expires_at`)}, reason, written_off,
      metadata, string_to_array(subjects, ' '), request_hash, placed_version, version, ${time(sql`created_at`)}, payments
    FROM ${columns(orders, {
      id: ['uuid', (order) => order.id],
      sale_id: ['text', (order) => order.saleId],
      buyer_id: ['text', (order) => order.buyerId],
      status: ['text', (order) => order.status],
      lines: ['jsonb', (order) => JSON.stringify(order.lines)],
      amount: ['bigint', (order) => order.amount],
      currency: ['text', (order) => order.currency],
      expires_at: ['float8', (order) => order.expiresAt],
      reason: ['text', (order) => order.reason],
      written_off: ['boolean', (order) => order.writtenOff],
      metadata: ['json', (order) => order.metadata],
      subjects: ['text', (order) => order.subjects.join(' ')],
      request_hash: ['text', (order) => order.requestHash],
      placed_version: ['bigint', (order) => order.placedVersion],
      version: ['bigint', (order) => order.version],
      created_at: ['float8', (order) => order.createdAt],
      payments: ['jsonb', paymentsOf],
    })}`;
}

function updateOrders(orders: readonly Order[]): Sql {
  return sql`
    UPDATE orders SET
      status = given.status, expires_at = ${time(sql`given.expires_at`)}, payments = given.payments,
      written_off = given.written_off, version = given.version,
      buyer_id = CASE WHEN NOT erased THEN buyer_id END, metadata = CASE WHEN NOT erased THEN metadata END
    FROM ${columns(orders, {
      id: ['uuid', (order) => order.id],
      status: ['text', (order) => order.status],
      expires_at: ['float8', (order) => order.expiresAt],
      payments: ['jsonb', paymentsOf],
      written_off: ['boolean', (order) => order.writtenOff],
      version: ['bigint', (order) => order.version],
      erased: ['boolean', (order) => order.buyerId === null],
    })}
    WHERE orders.id = given.id`;
}

function tallyColumns(tallies: readonly TallyRow[]): Sql {
  return columns(tallies, {
    sale_id: ['text', (tally) => tally.saleId],
    subject: ['text', (tally) => tally.subject],
    delta: ['bigint', (tally) => tally.delta],
    cap: ['integer', (tally) => tally.cap],
    rose: ['boolean', (tally) => tally.rose],
  });
}

function insertTallies(tallies: readonly TallyRow[]): Sql {
  return sql`
    INSERT INTO tallies (sale_id, subject, units, cap) SELECT sale_id, subject, delta, cap FROM ${tallyColumns(tallies)}`;
}

// Counters move by deltas, so the CHECK constraints judge the real totals even if the rules were given stale ones.

function updateTallies(tallies: readonly TallyRow[]): Sql {
  return sql`
    UPDATE tallies SET units = units + delta, cap = CASE WHEN rose THEN given.cap ELSE tallies.cap END
    FROM ${tallyColumns(tallies)}
    WHERE tallies.sale_id = given.sale_id AND tallies.subject = given.subject`;
}

function updateItems(drafts: readonly Draft[]): Sql {
  const deltas = drafts
    .flatMap(({ sale, books }) =>
      sale.items.map((item, position) => {
        const before = books.sale.items[position] ?? item;
        const moves = (['stock', 'held', 'confirmed', 'writtenOff'] as const).map((name) => item[name] - before[name]);
        return { saleId: sale.id, sku: item.sku, moves };
      }),
    )
    .filter(({ moves }) => moves.some((move) => move !== 0));
  return sql`
    UPDATE items SET
      stock = items.stock + given.stock, held = items.held + given.held,
      confirmed = items.confirmed + given.confirmed, written_off = items.written_off + given.written_off
    FROM ${columns(deltas, {
      sale_id: ['text', ({ saleId }) => saleId],
      sku: ['text', ({ sku }) => sku],
      stock: ['integer', ({ moves }) => moves[0]],
      held: ['integer', ({ moves }) => moves[1]],
      confirmed: ['integer', ({ moves }) => moves[2]],
      written_off: ['integer', ({ moves }) => moves[3]],
    })}
    WHERE items.sale_id = given.sale_id AND items.sku = given.sku`;
}

/** `changed_at` is indexed. Whole seconds leave most updates of a hot sale's row out of that index. */
function updateSales(sales: readonly Sale[]): Sql {
  return sql`
    UPDATE sales SET
      version = given.version, order_count = given.order_count, changed_at = date_trunc('second', clock_timestamp())
    FROM ${columns(sales, {
      id: ['text', (sale) => sale.id],
      version: ['bigint', (sale) => sale.version],
      order_count: ['bigint', (sale) => sale.orderCount],
    })}
    WHERE sales.id = given.id`;
}

function insertEvents(events: readonly NewEvent[], now: number): Sql {
  const at = new Date(now).toISOString();
  return sql`
    INSERT INTO events (sale_id, order_id, type, snapshot, created_at, due_at)
    SELECT sale_id, order_id, type, snapshot, ${at}::timestamptz, ${at}::timestamptz
    FROM ${columns(events, {
      sale_id: ['text', (event) => event.saleId],
      order_id: ['uuid', (event) => event.orderId],
      type: ['text', (event) => event.type],
      snapshot: ['json', (event) => JSON.stringify(event.snapshot)],
    })}`;
}

export function termsColumns(terms: Terms): Omit<Prisma.SaleCreateManyInput, 'id'> {
  const date = (millis: number | null): Date | null => (millis === null ? null : new Date(millis));
  return { ...terms, startsAt: date(terms.startsAt), endsAt: date(terms.endsAt), limits: { ...terms.limits } };
}

/** Writes all that the drafts changed. The sales' rows must be locked. */
export async function writeDrafts(db: Db, drafts: readonly Draft[], now: number): Promise<void> {
  const newOrders: Order[] = [];
  const changedOrders: Order[] = [];
  const newTallies: TallyRow[] = [];
  const changedTallies: TallyRow[] = [];
  for (const { sale, books, orders, tallies } of drafts) {
    for (const order of orders.values()) (books.orders.has(order.id) ? changedOrders : newOrders).push(order);
    for (const [subject, { delta, cap, stored }] of tallies) {
      const row = { saleId: sale.id, subject, delta, cap: cap ?? null, rose: cap !== undefined };
      if (!stored && !books.tallies.has(subject)) newTallies.push(row);
      else if (delta !== 0 || row.rose) changedTallies.push(row);
    }
  }
  const events = drafts.flatMap((draft) => draft.events);

  const statements = [updateItems(drafts)];
  if (newOrders.length > 0) statements.push(insertOrders(newOrders));
  if (changedOrders.length > 0) statements.push(updateOrders(changedOrders));
  if (newTallies.length > 0) statements.push(insertTallies(newTallies));
  if (changedTallies.length > 0) statements.push(updateTallies(changedTallies));
  if (events.length > 0) statements.push(insertEvents(events, now));
  const steps = statements.map((statement, index) => sql([`step${index} AS (`, ')'], statement));
  await db.$executeRaw`WITH ${join(steps)} ${updateSales(drafts.map((draft) => draft.sale))}`;

  for (const { sale, actions } of drafts.filter((draft) => draft.revised)) {
    const { id, terms, endAnnounced, archived } = sale;
    await db.sale.update({ where: { id }, data: { ...termsColumns(terms), endAnnounced, archived } });
    await db.action.createMany({ data: actions.map((action) => ({ ...action, saleId: id, at: new Date(now) })) });
  }
}
