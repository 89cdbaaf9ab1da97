import type { Sale } from '../domain/sale.ts';
import { type Db, empty, sql, TRANSACTION_MAX_MS } from './connect.ts';
import { type Page, type PageRequest, toPage } from './page.ts';
import { NOW, rowsOf, SALE_FIELDS, saleById, selectJson } from './select.ts';

export function readSale(db: Db, id: string): Promise<Sale | null> {
  return selectJson(db, saleById(id));
}

export function readSales(db: Db, ids: readonly string[]): Promise<Sale[]> {
  return selectJson(db, rowsOf(sql`SELECT ${SALE_FIELDS} FROM sales WHERE id = ANY(${ids}::text[])`));
}

export type SalesRequest = PageRequest<string> & { first: 'oldest' | 'newest' };

/** A position is a sale's id. */
export async function listSales(db: Db, { limit, cursor, first }: SalesRequest): Promise<Page<Sale, string>> {
  const [beyond, direction] = first === 'oldest' ? [sql`>`, sql`ASC`] : [sql`<`, sql`DESC`];
  const from =
    cursor === undefined
      ? empty
      : sql`WHERE (created_at, id) ${beyond} ((SELECT created_at FROM sales WHERE id = ${cursor}), ${cursor})`;
  const query = sql`
    SELECT ${SALE_FIELDS} FROM sales ${from} ORDER BY created_at ${direction}, id ${direction} LIMIT ${limit + 1}`;
  return toPage(await selectJson<Sale[]>(db, rowsOf(query)), limit, (sale) => sale.id);
}

export async function listLiveSaleIds(db: Db, { limit, cursor }: PageRequest<string>): Promise<Page<string, string>> {
  const sales = await db.sale.findMany({
    select: { id: true },
    where: { archived: false, id: { gt: cursor ?? '' } },
    orderBy: { id: 'asc' },
    take: limit + 1,
  });
  return toPage(
    sales.map(({ id }) => id),
    limit,
    (id) => id,
  );
}

export interface ChangedSales {
  sales: { id: string }[];
  /** Pass this as the next `since` and no change is missed, though some are seen again. */
  since: number;
}

/** The sales changed since a time on the ledger's clock, or of late if it is null. Idle sales cost it nothing. */
export function readChangedSales(db: Db, since: number | null): Promise<ChangedSales> {
  // A change is stamped before it commits, and the stamp is rounded down to the second.
  const unseenFrom = sql`${NOW} - ${TRANSACTION_MAX_MS + 1_000}`;
  const from = since === null ? sql`now() - interval '1 minute'` : sql`${new Date(since).toISOString()}::timestamptz`;
  const sales = rowsOf(sql`SELECT id FROM sales WHERE changed_at >= ${from}`);
  return selectJson(db, sql`json_build_object('since', ${unseenFrom}, 'sales', ${sales})`);
}

/** Sales that have ended without a `sale.ended` event yet. */
export function findUnannouncedEnds(db: Db, limit: number): Promise<{ id: string }[]> {
  const query = sql`SELECT id FROM sales WHERE NOT end_announced AND ends_at <= now() ORDER BY ends_at LIMIT ${limit}`;
  return selectJson(db, rowsOf(query));
}

/** Sales that have ended, hold nothing, and have not changed for `seconds`. */
export function findSettledSales(db: Db, seconds: number, limit: number): Promise<{ id: string }[]> {
  const query = sql`
    SELECT id FROM sales
    WHERE end_announced AND NOT archived AND changed_at < now() - ${seconds}::integer * interval '1 second'
      AND (SELECT max(held) FROM items WHERE sale_id = sales.id) = 0
    ORDER BY changed_at LIMIT ${limit}`;
  return selectJson(db, rowsOf(query));
}
