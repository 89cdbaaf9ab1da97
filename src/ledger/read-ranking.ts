import { type Db, empty, sql } from './connect.ts';
import { type Page, type PageRequest, toPage } from './page.ts';
import { rowsOf, selectJson } from './select.ts';

export interface Rank {
  buyerId: string | null;
  amount: number;
  firstVersion: number;
}

export const RANK_CURSOR_PATTERN = /^\d{1,16}_\d{1,15}$/;

/** Buyers by their confirmed totals, largest first, and then by who came first. */
export async function readRanking(
  db: Db,
  saleId: string,
  { limit, cursor }: PageRequest<string>,
): Promise<Page<Rank, string>> {
  const [amount, firstVersion] = cursor?.split('_') ?? [];
  const after = cursor ? sql`AND (-amount, first_version) > (-${amount}::bigint, ${firstVersion}::bigint)` : empty;
  const query = sql`
    SELECT buyer_id AS "buyerId", amount, first_version AS "firstVersion" FROM totals
    WHERE sale_id = ${saleId} AND orders > 0 ${after} ORDER BY -amount, first_version LIMIT ${limit + 1}`;
  return toPage(await selectJson<Rank[]>(db, rowsOf(query)), limit, (rank) => `${rank.amount}_${rank.firstVersion}`);
}
