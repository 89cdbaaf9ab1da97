import type { BanRecord } from '../domain/ban.ts';
import type { OrderRecord } from '../domain/order.ts';
import type { Sale } from '../domain/sale.ts';
import { orderIdsOfShard } from '../domain/shards.ts';
import { bansAfter } from './bans.ts';
import { type Db, empty, sql } from './connect.ts';
import { rowsOf, saleById, selectJson } from './select.ts';

export interface Changes {
  sale: Sale | null;
  /** Both in version order. */
  orders: OrderRecord[];
  bans: BanRecord[];
}

/** The sale, and one shard's next orders and bans stamped after `version`, from one snapshot. */
export function readChanges(
  db: Db,
  { saleId, index, count }: { saleId: string; index: number; count: number },
  version: number,
  limit: number,
): Promise<Changes> {
  const [first, last] = orderIdsOfShard(index, count);
  const inShard = count === 1 ? empty : sql`AND id BETWEEN ${first}::uuid AND ${last}::uuid`;
  const orders = sql`
    SELECT id, status, written_off AS "writtenOff", request_hash AS "requestHash", lines, subjects, version
    FROM orders WHERE sale_id = ${saleId} AND version > ${version} ${inShard} ORDER BY version LIMIT ${limit}`;
  return selectJson(
    db,
    sql`json_build_object('sale', ${saleById(saleId)}, 'orders', ${rowsOf(orders)}, 'bans', ${bansAfter(saleId, version, limit)})`,
  );
}
