import type { BanRecord } from '../domain/ban.ts';
import { type Db, type Sql, sql } from './connect.ts';
import { type Page, type PageRequest, toPage } from './page.ts';
import { millis, rowsOf, selectJson } from './select.ts';

export function bansAfter(saleId: string, version: number, limit: number, condition: Sql = sql`true`): Sql {
  return rowsOf(sql`
    SELECT target, ${millis(sql`until`)} AS until, version FROM bans
    WHERE sale_id = ${saleId} AND version > ${version} AND ${condition} ORDER BY version LIMIT ${limit}`);
}

/** Those in force. */
export async function listBans(
  db: Db,
  saleId: string,
  { limit, cursor = 0 }: PageRequest<number>,
): Promise<Page<BanRecord, number>> {
  return toPage(
    await selectJson<BanRecord[]>(db, bansAfter(saleId, cursor, limit + 1, sql`until > now()`)),
    limit,
    (ban) => ban.version,
  );
}

export async function isBanned(db: Db, saleId: string, target: string): Promise<boolean> {
  return (await db.ban.count({ where: { saleId, target, until: { gt: new Date() } } })) > 0;
}
