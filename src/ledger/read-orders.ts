import { ORDER_ID_PATTERN } from '../domain/identity.ts';
import type { Order, OrderStatus } from '../domain/order.ts';
import { type Db, empty, join, sql } from './connect.ts';
import { type Page, type PageRequest, toPage } from './page.ts';
import { ORDER_FIELDS, ordersById, rowsOf, selectJson } from './select.ts';

export function readOrders(db: Db, ids: readonly string[]): Promise<Order[]> {
  return selectJson(db, ordersById(ids));
}

export interface OrderFilter {
  status?: OrderStatus;
  buyerId?: string;
  paymentRef?: string;
  refundDue?: boolean;
}

/** In the order they were stored, so paging through a running sale skips nothing. */
export async function listOrders(
  db: Db,
  saleId: string,
  { status, buyerId, paymentRef, refundDue }: OrderFilter,
  { limit, cursor }: PageRequest<number>,
): Promise<Page<Order, number>> {
  const conditions = [sql`sale_id = ${saleId}`, sql`placed_version > ${cursor ?? 0}`];
  // The same words as in the partial index, or Postgres would not use it.
  const owed = sql`payments @> '[{"state": "refund_due"}]'`;
  if (status !== undefined) conditions.push(sql`status = ${status}`);
  if (refundDue !== undefined) conditions.push(refundDue ? owed : sql`(${owed}) IS NOT TRUE`);

  // These two pick out a few rows through indexes of their own. OFFSET 0 keeps the planner from walking the sale.
  const narrow = [];
  if (buyerId !== undefined) narrow.push(sql`buyer_id = ${buyerId}`);
  if (paymentRef !== undefined) narrow.push(sql`payments @> ${JSON.stringify([{ paymentRef }])}::jsonb`);
  const source =
    narrow.length === 0 ? sql`orders` : sql`(SELECT * FROM orders WHERE ${join(narrow, ' AND ')} OFFSET 0) orders`;

  const query = sql`
    SELECT ${ORDER_FIELDS} FROM ${source} WHERE ${join(conditions, ' AND ')} ORDER BY placed_version LIMIT ${limit + 1}`;
  return toPage(await selectJson<Order[]>(db, rowsOf(query)), limit, (order) => order.placedVersion);
}

/** All the orders that match, a page at a time. Each page is a query of its own, so a slow reader holds nothing open. */
export async function* walkOrders(db: Db, saleId: string, filter: OrderFilter): AsyncGenerator<Order[]> {
  for (let cursor: number | null = 0; cursor !== null; ) {
    const page: Page<Order, number> = await listOrders(db, saleId, filter, { limit: 1_000, cursor });
    yield page.rows;
    cursor = page.next;
  }
}

export const BUYER_CURSOR_PATTERN = new RegExp(`^\\d{1,14}_${ORDER_ID_PATTERN.source.slice(1)}`);

/** Across all sales, oldest first. */
export async function listOrdersOfBuyer(
  db: Db,
  buyerId: string,
  { limit, cursor }: PageRequest<string>,
): Promise<Page<Order, string>> {
  const [createdAt, id] = cursor?.split('_') ?? [];
  const after = cursor
    ? sql`AND (created_at, id) > (${new Date(Number(createdAt)).toISOString()}::timestamptz, ${id}::uuid)`
    : empty;
  const query = sql`SELECT ${ORDER_FIELDS} FROM orders WHERE buyer_id = ${buyerId} ${after} ORDER BY created_at, id LIMIT ${limit + 1}`;
  return toPage(await selectJson<Order[]>(db, rowsOf(query)), limit, (order) => `${order.createdAt}_${order.id}`);
}

export interface OrderKey {
  saleId: string;
  orderId: string;
}

const ORDER_KEY = sql`sale_id AS "saleId", id AS "orderId"`;

/** The latest to lapse come first, so that one sale's pile of lapsed holds does not delay the next hold of another. */
export function findLapsedHolds(db: Db, limit: number): Promise<OrderKey[]> {
  const query = sql`
    SELECT ${ORDER_KEY} FROM orders WHERE status = 'held' AND expires_at <= now() ORDER BY expires_at DESC LIMIT ${limit}`;
  return selectJson(db, rowsOf(query));
}

export function findOrdersOfBuyer(db: Db, buyerId: string, limit: number): Promise<OrderKey[]> {
  const query = sql`SELECT ${ORDER_KEY} FROM orders WHERE buyer_id = ${buyerId} ORDER BY created_at LIMIT ${limit}`;
  return selectJson(db, rowsOf(query));
}
