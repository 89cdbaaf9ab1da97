import { z } from 'zod';
import { LINES_PER_ORDER_MAX, QUANTITY_MAX } from '../../domain/bounds.ts';
import { identify } from '../../domain/identity.ts';
import { ORDER_STATUSES } from '../../domain/order.ts';
import { Refusal } from '../../domain/refusal.ts';
import { orderView, viewOrder } from '../../domain/views.ts';
import { SHOP } from '../auth.ts';
import { type Route, route } from '../route.ts';
import { buyerId, integer, list, noSkuTwice, sku } from '../schemas/fields.ts';
import { metadata } from '../schemas/metadata.ts';

const WAIT_SECONDS_MAX = 30;
const WAIT_FORM = `must be a number of seconds from 0 to ${WAIT_SECONDS_MAX}`;

const line = z.strictObject({ sku, quantity: integer(1, QUANTITY_MAX).default(1) });

const newOrder = z
  .strictObject({
    buyerId,
    items: list(line, 1, LINES_PER_ORDER_MAX)
      .superRefine(noSkuTwice)
      .optional()
      .describe("Absent: one unit of the sale's only item"),
    metadata: metadata.optional(),
  })
  .meta({ id: 'NewOrder' });

export const orderRoutes: Route[] = [
  route({
    method: 'post',
    path: '/v1/sales/{sale}/orders',
    operationId: 'placeOrder',
    summary: 'Place an order',
    roles: SHOP,
    keyed: true,
    body: newOrder,
    status: 202,
    answer: z.object({ id: z.uuid(), status: z.enum(ORDER_STATUSES) }).meta({ id: 'Receipt' }),
    location: ({ id }, { sale }) => `/v1/sales/${sale}/orders/${id}`,
    refusals: ['sold_out', 'not_started', 'ended', 'paused', 'limit_reached', 'sale_loading', 'outcome_unknown'],
    untimed: true,
    async handle({ door, params, key, body }) {
      const request = identify(params.sale, key, {
        buyerId: body.buyerId,
        lines: body.items ?? [],
        metadata: body.metadata ?? null,
      });
      const status = await door.admission.admit(params.sale, request);
      return status instanceof Refusal ? status : { id: request.id, status };
    },
  }),
  route({
    method: 'get',
    path: '/v1/sales/{sale}/orders/{order}',
    operationId: 'getOrder',
    summary: 'Read an order, or wait until it is no longer queued',
    roles: SHOP,
    query: z.strictObject({
      wait: z.preprocess(Number, z.number(WAIT_FORM).min(0, WAIT_FORM).max(WAIT_SECONDS_MAX, WAIT_FORM)).default(0),
    }),
    answer: orderView,
    refusals: ['sale_loading'],
    untimed: true,
    async handle({ door, params, query, isOver }) {
      const order = await door.polls.wait(params.sale, params.order, query.wait * 1_000, isOver);
      return order instanceof Refusal ? order : viewOrder(order);
    },
  }),
];
