import type { Db } from './connect.ts';

/** Locking in id order rules out deadlock. Read in a later statement, whose snapshot begins after the wait. */
export async function lockSales(db: Db, saleIds: readonly string[]): Promise<void> {
  await db.$executeRaw`SELECT FROM sales WHERE id = ANY(${saleIds}::text[]) ORDER BY id FOR NO KEY UPDATE`;
}
