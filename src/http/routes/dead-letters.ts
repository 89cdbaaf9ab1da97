import { z } from 'zod';
import { formatTime } from '../../domain/time.ts';
import { listDeadLetters } from '../../ledger/dead-letters.ts';
import { ADMIN } from '../auth.ts';
import { type Route, route } from '../route.ts';
import { pageQuery, pageView, viewPage } from '../schemas/pages.ts';

const deadLetterView = z
  .object({
    id: z.int(),
    saleId: z.string().nullable(),
    orderId: z.string().nullable(),
    cause: z.string(),
    content: z.string().nullable().describe("The message or reservation. Null once its buyer's data is erased"),
    createdAt: z.iso.datetime(),
  })
  .meta({ id: 'DeadLetter' });

export const deadLetterRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/dead-letters',
    operationId: 'listDeadLetters',
    summary: 'List messages and reservations that could not be stored, oldest first',
    roles: ADMIN,
    query: pageQuery,
    answer: pageView(deadLetterView),
    handle: async ({ door, query }) =>
      viewPage(await listDeadLetters(door.stores.ledger.db, query), (letter) => ({
        ...letter,
        createdAt: formatTime(letter.createdAt),
      })),
  }),
];
