import type { Command } from '../domain/decide.ts';
import type { Books, StockChange } from '../domain/draft.ts';
import type { Order } from '../domain/order.ts';
import type { Sale } from '../domain/sale.ts';
import { groupBy } from '../lib/collections.ts';
import { type Db, type Sql, sql } from './connect.ts';
import { lockSales } from './lock-sales.ts';
import { NOW, ordersById, rowsOf, SALE_FIELDS, selectJson, words } from './select.ts';

export type CommandsBySale = ReadonlyMap<string, readonly Command[]>;

interface TallyKey {
  saleId: string;
  subject: string;
}
type TallyRow = TallyKey & { units: number };

function talliesOf(keys: readonly TallyKey[]): Sql {
  return rowsOf(sql`
    SELECT one.* FROM unnest(${words(keys.map((key) => key.saleId))}, ${words(keys.map((key) => key.subject))})
      wanted(sale_id, subject),
    LATERAL (
      SELECT sale_id AS "saleId", subject, units FROM tallies
      WHERE tallies.sale_id = wanted.sale_id AND tallies.subject = wanted.subject LIMIT 1
    ) one`);
}

async function loadStockChanges(db: Db, saleId: string, commands: readonly Command[]): Promise<Books['stockChanges']> {
  const keys = commands.flatMap((command) => (command.kind === 'adjustStock' ? [command.idempotencyKey] : []));
  const actions =
    keys.length === 0 ? [] : await db.action.findMany({ where: { saleId, idempotencyKey: { in: keys } } });
  return new Map(actions.map((action) => [action.idempotencyKey ?? '', action.detail as unknown as StockChange]));
}

/** Locks the sales' rows and loads what the commands touch. Sales that do not exist are left out. */
export async function loadBooks(db: Db, batches: CommandsBySale): Promise<{ now: number; books: Books[] }> {
  const saleIds = [...batches.keys()];
  const orderIds: string[] = [];
  const tallyKeys: TallyKey[] = [];
  for (const [saleId, commands] of batches) {
    for (const command of commands) {
      if ('orderId' in command) orderIds.push(command.orderId);
      if (command.kind !== 'place') continue;
      orderIds.push(command.reservation.id);
      for (const subject of command.reservation.subjects) tallyKeys.push({ saleId, subject });
    }
  }

  await lockSales(db, saleIds);
  const loaded = await selectJson<{ now: number; sales: Sale[]; orders: Order[]; tallies: TallyRow[] }>(
    db,
    sql`json_build_object(
      'now', ${NOW},
      'sales', ${rowsOf(sql`SELECT ${SALE_FIELDS} FROM sales WHERE id = ANY(${saleIds}::text[])`)},
      'orders', ${ordersById(orderIds)},
      'tallies', ${talliesOf(tallyKeys)})`,
  );
  // Only a late payment reads the tallies of a stored order. Other changes move them by a delta.
  const lateKeys = loaded.orders
    .filter(({ status, expiresAt }) => status === 'expired' || (status === 'held' && (expiresAt ?? 0) <= loaded.now))
    .filter(confirmedIn(batches))
    .flatMap(({ saleId, subjects }) => subjects.map((subject) => ({ saleId, subject })));
  const lateTallies = lateKeys.length === 0 ? [] : await selectJson<TallyRow[]>(db, talliesOf(lateKeys));

  const orders = groupBy(loaded.orders, (order) => order.saleId);
  const tallies = groupBy([...loaded.tallies, ...lateTallies], (tally) => tally.saleId);
  const books: Books[] = [];
  for (const sale of loaded.sales) {
    books.push({
      sale,
      orders: new Map(orders.get(sale.id)?.map((order) => [order.id, order])),
      tallies: new Map(tallies.get(sale.id)?.map(({ subject, units }) => [subject, units])),
      stockChanges: await loadStockChanges(db, sale.id, batches.get(sale.id) ?? []),
      queued: null,
    });
  }
  return { now: loaded.now, books };
}

function confirmedIn(batches: CommandsBySale): (order: Order) => boolean {
  const ids = new Set<string>();
  for (const commands of batches.values()) {
    for (const command of commands) if (command.kind === 'confirm') ids.add(command.orderId);
  }
  return (order: Order): boolean => ids.has(order.id);
}
