import type { Draft } from '../domain/draft.ts';
import type { NewEvent } from '../domain/event.ts';
import type { Order } from '../domain/order.ts';
import { COUNTERS, type Sale } from '../domain/sale.ts';
import { type Db, join, type Sql, sql } from './connect.ts';
import { termsColumns } from './terms-columns.ts';

interface TallyRow {
  saleId: string;
  subject: string;
  delta: number;
  cap: number | null;
  rose: boolean;
}

/**
 * A batch as a table named `given`, from one JSON parameter. Prisma and the driver inspect and escape every value that
 * they bind, even inside an array, which costs far more than one JSON.stringify.
 */
function given(rows: readonly object[], columns: Sql): Sql {
  return sql`jsonb_to_recordset(${JSON.stringify(rows)}::jsonb) AS given(${columns})`;
}

function time(millis: Sql): Sql {
  return sql`'epoch'::timestamptz + ${millis} * interval '1 millisecond'`;
}

const PAYMENTS = sql`NULLIF(given.payments, '[]')`;

function insertOrders(orders: readonly Order[]): Sql {
  const columns = sql`
    id uuid, "saleId" text, "buyerId" text, status text, lines jsonb, amount bigint, currency text, "expiresAt" float8,
    reason text, "writtenOff" boolean, metadata text, subjects text[], "requestHash" text, "placedVersion" bigint,
    version bigint, "createdAt" float8, payments jsonb`;
  return sql`
    INSERT INTO orders (
      id, sale_id, buyer_id, status, lines, amount, currency, expires_at, reason, written_off, metadata, subjects,
      request_hash, placed_version, version, created_at, payments)
    SELECT id, "saleId", "buyerId", status, lines, amount, currency, ${time(sql`"expiresAt"`)}, reason, "writtenOff",
      metadata::json, subjects, "requestHash", "placedVersion", version, ${time(sql`"createdAt"`)}, ${PAYMENTS}
    FROM ${given(orders, columns)}`;
}

function updateOrders(orders: readonly Order[]): Sql {
  const rows = orders.map(({ id, status, expiresAt, payments, writtenOff, version, buyerId }) => ({
    id,
    status,
    expiresAt,
    payments,
    writtenOff,
    version,
    erased: buyerId === null,
  }));
  const columns = sql`id uuid, status text, "expiresAt" float8, payments jsonb, "writtenOff" boolean, version bigint, erased boolean`;
  return sql`
    UPDATE orders SET
      status = given.status, expires_at = ${time(sql`"expiresAt"`)}, payments = ${PAYMENTS},
      written_off = "writtenOff", version = given.version,
      buyer_id = CASE WHEN NOT erased THEN buyer_id END, metadata = CASE WHEN NOT erased THEN metadata END
    FROM ${given(rows, columns)} WHERE orders.id = given.id`;
}

const TALLY_COLUMNS = sql`"saleId" text, subject text, delta bigint, cap integer, rose boolean`;

function insertTallies(tallies: readonly TallyRow[]): Sql {
  return sql`
    INSERT INTO tallies (sale_id, subject, units, cap)
    SELECT "saleId", subject, delta, cap FROM ${given(tallies, TALLY_COLUMNS)}`;
}

// Counters move by deltas, so the CHECK constraints judge the real totals even if the rules were given stale ones.

function updateTallies(tallies: readonly TallyRow[]): Sql {
  return sql`
    UPDATE tallies SET units = units + delta, cap = CASE WHEN rose THEN given.cap ELSE tallies.cap END
    FROM ${given(tallies, TALLY_COLUMNS)} WHERE sale_id = "saleId" AND tallies.subject = given.subject`;
}

function updateItems(drafts: readonly Draft[]): Sql {
  const deltas = drafts.flatMap(({ sale, books }) =>
    sale.items.flatMap((item, position) => {
      const before = books.sale.items[position] ?? item;
      const moves = (['stock', ...COUNTERS] as const).map((name) => [name, item[name] - before[name]]);
      return moves.some(([, move]) => move !== 0)
        ? [{ saleId: sale.id, sku: item.sku, ...Object.fromEntries(moves) }]
        : [];
    }),
  );
  const columns = sql`"saleId" text, sku text, stock integer, held integer, confirmed integer, "writtenOff" integer`;
  return sql`
    UPDATE items SET
      stock = items.stock + given.stock, held = items.held + given.held,
      confirmed = items.confirmed + given.confirmed, written_off = written_off + "writtenOff"
    FROM ${given(deltas, columns)} WHERE sale_id = "saleId" AND items.sku = given.sku`;
}

/** `changed_at` is indexed. Whole seconds leave most updates of a hot sale's row out of that index. */
function updateSales(sales: readonly Sale[]): Sql {
  const rows = sales.map(({ id, version, orderCount, remaining }) => ({ id, version, orderCount, remaining }));
  return sql`
    UPDATE sales SET
      version = given.version, order_count = "orderCount", remaining = given.remaining,
      changed_at = date_trunc('second', clock_timestamp())
    FROM ${given(rows, sql`id text, version bigint, "orderCount" bigint, remaining bigint`)} WHERE sales.id = given.id`;
}

function upsertTotals(totals: readonly object[]): Sql {
  const columns = sql`"saleId" text, subject text, "buyerId" text, amount bigint, orders integer, "firstVersion" bigint`;
  return sql`
    INSERT INTO totals (sale_id, subject, buyer_id, amount, orders, first_version) SELECT * FROM ${given(totals, columns)}
    ON CONFLICT (sale_id, subject) DO UPDATE SET
      buyer_id = excluded.buyer_id, amount = totals.amount + excluded.amount, orders = totals.orders + excluded.orders,
      first_version = LEAST(totals.first_version, excluded.first_version)`;
}

function upsertBans(bans: readonly object[]): Sql {
  return sql`
    INSERT INTO bans (sale_id, target, until, version)
    SELECT "saleId", target, ${time(sql`until`)}, version
    FROM ${given(bans, sql`"saleId" text, target text, until float8, version bigint`)}
    ON CONFLICT (sale_id, target) DO UPDATE SET until = excluded.until, version = excluded.version`;
}

function insertEvents(events: readonly NewEvent[], now: number): Sql {
  const at = new Date(now).toISOString();
  return sql`
    INSERT INTO events (sale_id, order_id, type, snapshot, created_at, due_at)
    SELECT "saleId", "orderId", type, snapshot, ${at}::timestamptz, ${at}::timestamptz
    FROM ${given(events, sql`"saleId" text, "orderId" uuid, type text, snapshot jsonb`)}`;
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
  const totals = drafts.flatMap(({ sale, totals }) =>
    [...totals].map(([subject, total]) => ({ ...total, subject, saleId: sale.id })),
  );
  const bans = drafts.flatMap(({ sale, bans }) => [...bans.values()].map((ban) => ({ ...ban, saleId: sale.id })));

  const statements = [updateItems(drafts)];
  if (newOrders.length > 0) statements.push(insertOrders(newOrders));
  if (changedOrders.length > 0) statements.push(updateOrders(changedOrders));
  if (newTallies.length > 0) statements.push(insertTallies(newTallies));
  if (changedTallies.length > 0) statements.push(updateTallies(changedTallies));
  if (events.length > 0) statements.push(insertEvents(events, now));
  if (totals.length > 0) statements.push(upsertTotals(totals));
  if (bans.length > 0) statements.push(upsertBans(bans));
  const steps = statements.map((statement, index) => sql([`step${index} AS (`, ')'], statement));
  await db.$executeRaw`WITH ${join(steps)} ${updateSales(drafts.map((draft) => draft.sale))}`;

  for (const { sale, actions } of drafts.filter((draft) => draft.revised)) {
    const { id, terms, endAnnounced, archived } = sale;
    await db.sale.update({ where: { id }, data: { ...termsColumns(terms), endAnnounced, archived } });
    await db.action.createMany({ data: actions.map((action) => ({ ...action, saleId: id, at: new Date(now) })) });
  }
}
