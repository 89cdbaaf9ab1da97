import { deadLetterView } from '../../domain/operator-views.ts';
import { formatTime } from '../../domain/time.ts';
import { listDeadLetters } from '../../ledger/dead-letters.ts';
import { ADMIN } from '../auth.ts';
import { type Route, route } from '../route.ts';
import { pageQuery, pageView, viewPage } from '../schemas/pages.ts';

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
