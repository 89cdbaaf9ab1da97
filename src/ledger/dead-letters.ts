import { hash } from 'node:crypto';
import type { Db } from './connect.ts';
import { type Page, type PageRequest, toPage } from './page.ts';

export interface NewDeadLetter {
  saleId: string | null;
  orderId: string | null;
  cause: string;
  /** The message or reservation, as JSON where it was readable. */
  content: string;
}

/** A letter that is delivered again is kept once. */
export async function keepDeadLetters(db: Db, letters: readonly NewDeadLetter[]): Promise<void> {
  const data = letters.map((letter) => ({
    ...letter,
    digest: letter.orderId ?? hash('sha256', letter.content),
    content: Buffer.from(letter.content),
  }));
  await db.deadLetter.createMany({ data, skipDuplicates: true });
}

export interface DeadLetter extends Omit<NewDeadLetter, 'content'> {
  id: number;
  /** Null once its buyer's data is erased. */
  content: string | null;
  createdAt: number;
}

export async function listDeadLetters(
  db: Db,
  { limit, cursor = 0 }: PageRequest<number>,
): Promise<Page<DeadLetter, number>> {
  const rows = await db.deadLetter.findMany({ where: { id: { gt: cursor } }, orderBy: { id: 'asc' }, take: limit + 1 });
  const letters = rows.map(({ id, saleId, orderId, cause, content, createdAt }) => ({
    id: Number(id),
    saleId,
    orderId,
    cause,
    content: content && Buffer.from(content).toString(),
    createdAt: createdAt.getTime(),
  }));
  return toPage(letters, limit, (letter) => letter.id);
}

export function countDeadLetters(db: Db): Promise<number> {
  return db.deadLetter.count();
}

export async function blankDeadLetters(db: Db, orderIds: string[]): Promise<void> {
  await db.deadLetter.updateMany({ where: { orderId: { in: orderIds } }, data: { content: null } });
}
