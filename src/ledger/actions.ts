import type { NewAction } from '../domain/draft.ts';
import type { Db } from './connect.ts';
import { type Page, type PageRequest, toPage } from './page.ts';

export interface Action {
  id: number;
  kind: string;
  detail: unknown;
  at: number;
}

export async function recordAction(db: Db, saleId: string, action: NewAction): Promise<void> {
  await db.action.createMany({ data: { ...action, saleId } });
}

export async function listActions(
  db: Db,
  saleId: string,
  { limit, cursor = 0 }: PageRequest<number>,
): Promise<Page<Action, number>> {
  const rows = await db.action.findMany({
    where: { saleId, id: { gt: cursor } },
    orderBy: { id: 'asc' },
    take: limit + 1,
  });
  const actions = rows.map(({ id, kind, detail, at }) => ({ id: Number(id), kind, detail, at: at.getTime() }));
  return toPage(actions, limit, (action) => action.id);
}
