import type { NewSale } from '../domain/sale.ts';
import { recordAction } from './actions.ts';
import type { Ledger } from './connect.ts';
import { termsColumns } from './terms-columns.ts';

/** False if the id is taken. */
export function insertSale(ledger: Ledger, { id, terms, items }: NewSale): Promise<boolean> {
  return ledger.transaction(async (db) => {
    const { count } = await db.sale.createMany({
      data: { id, ...termsColumns(terms), remaining: terms.packet?.amount },
      skipDuplicates: true,
    });
    if (count === 0) return false;
    await db.item.createMany({ data: items.map((item, position) => ({ ...item, saleId: id, position })) });
    await recordAction(db, id, { kind: 'create', detail: { items } });
    return true;
  });
}
