import type { Recount } from '../domain/audit.ts';
import { SUBJECT_LETTERS } from '../domain/identity.ts';
import { type Db, sql } from './connect.ts';
import { rowsOf, saleById, selectJson } from './select.ts';

/** Counts an existing sale's rows afresh. It takes no lock, and reads every order. */
export function recount(db: Db, saleId: string): Promise<Recount> {
  const groups = sql`
    SELECT status, written_off AS "writtenOff", lines, count(*) AS orders, sum(amount) AS amount
    FROM orders WHERE sale_id = ${saleId} GROUP BY status, written_off, lines`;
  const buyerUnits = sql`
    SELECT COALESCE(sum(units), 0) FROM tallies
    WHERE sale_id = ${saleId} AND starts_with(subject, ${SUBJECT_LETTERS.perBuyer})`;
  return selectJson(
    db,
    sql`json_build_object('sale', ${saleById(saleId)}, 'groups', ${rowsOf(groups)}, 'buyerUnits', (${buyerUnits}))`,
  );
}
