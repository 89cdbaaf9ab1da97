import { z } from 'zod';
import { EVENT_STATES, eventIdOf, parseEventId, type StoredEvent } from '../../domain/event.ts';
import { Refusal } from '../../domain/refusal.ts';
import { formatTime } from '../../domain/time.ts';
import { orderView, saleView, viewEvent } from '../../domain/views.ts';
import { listEvents, reviveEvent } from '../../ledger/events.ts';
import { word } from '../../lib/schemas.ts';
import { ADMIN } from '../auth.ts';
import { type Route, route } from '../route.ts';
import { pageQuery, pageView, viewPage } from '../schemas/pages.ts';

const deliveryView = z
  .object({
    id: z.string().describe('Sent as webhook-id'),
    type: z.string(),
    timestamp: z.iso.datetime(),
    data: z.union([orderView, saleView]),
    state: z.enum(EVENT_STATES),
    attempts: z.int(),
    nextAttemptAt: z.iso.datetime().nullable(),
    lastError: z.string().nullable(),
  })
  .meta({ id: 'Event' });

function viewDelivery(event: StoredEvent): z.infer<typeof deliveryView> {
  const { state, attempts, lastError, dueAt } = event;
  const nextAttemptAt = state === 'pending' ? formatTime(dueAt) : null;
  return { id: eventIdOf(event), ...viewEvent(event), state, attempts, nextAttemptAt, lastError };
}

export const eventRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/events',
    operationId: 'listEvents',
    summary: 'List events and how their delivery stands, oldest first',
    roles: ADMIN,
    query: pageQuery.extend({ state: word(EVENT_STATES).optional() }),
    answer: pageView(deliveryView),
    handle: async ({ door, query }) =>
      viewPage(await listEvents(door.stores.ledger.db, query.state, query), viewDelivery),
  }),
  route({
    method: 'post',
    path: '/v1/events/{event}/retry',
    operationId: 'retryEvent',
    summary: 'Send an event again, under the same id',
    roles: ADMIN,
    answer: deliveryView,
    async handle({ door, params }) {
      const event = await reviveEvent(door.stores.ledger.db, ...parseEventId(params.event));
      return event ? viewDelivery(event) : new Refusal('not_found', "There is no such event, or it is a rehearsal's.");
    },
  }),
];
