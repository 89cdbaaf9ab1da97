import { z } from 'zod';
import type { OrderCommand } from '../../domain/decide.ts';
import { NO_SUCH_ORDER, Refusal, type RefusalCode } from '../../domain/refusal.ts';
import { orderView, viewOrder } from '../../domain/views.ts';
import { maySee, type Role, SHOP, SHOP_OR_BUYER } from '../auth.ts';
import { type Route, route } from '../route.ts';
import { amount, currency, paymentRef, time } from '../schemas/fields.ts';

interface CommandRoute<Body> {
  verb: 'confirm' | 'extend' | 'cancel' | 'refund';
  summary: string;
  roles: readonly Role[];
  body: z.ZodType<Body>;
  refusal: RefusalCode;
  command(orderId: string, body: Body): OrderCommand;
}

function commandRoute<Body>({ verb, refusal, command, ...declared }: CommandRoute<Body>): Route {
  return route({
    ...declared,
    method: 'post',
    path: `/v1/sales/{sale}/orders/{order}/${verb}`,
    operationId: `${verb}Order`,
    answer: orderView,
    refusals: ['still_queued', refusal],
    async handle({ door, caller, params, body }) {
      if (caller.role === 'buyer') {
        const found = await door.polls.find(params.sale, params.order);
        if (found instanceof Refusal) return found;
        if (!maySee(caller, found.buyerId)) return NO_SUCH_ORDER;
      }
      const order = await door.commands.onOrder(params.sale, command(params.order, body));
      return order instanceof Refusal ? order : viewOrder(order);
    },
  });
}

const refund = z
  .strictObject({
    restock: z.boolean().optional().describe("Refunds the order. If false, the order's units are written off"),
    paymentRef: paymentRef.optional().describe('Instead, marks one refund_due payment as returned'),
  })
  .refine(
    (body) => body.restock === undefined || body.paymentRef === undefined,
    'takes restock or paymentRef, not both',
  )
  .meta({ not: { required: ['restock', 'paymentRef'] }, examples: [{ restock: true }] });

export const orderCommandRoutes: Route[] = [
  commandRoute({
    verb: 'confirm',
    summary: 'Record a payment',
    roles: SHOP,
    body: z.strictObject({ paymentRef, amount, currency }),
    refusal: 'refund_due',
    command: (orderId, payment) => ({ kind: 'confirm', orderId, ...payment }),
  }),
  commandRoute({
    verb: 'extend',
    summary: "Move a hold's deadline",
    roles: SHOP,
    body: z.strictObject({ expiresAt: time }),
    refusal: 'wrong_state',
    command: (orderId, { expiresAt }) => ({ kind: 'extend', orderId, expiresAt }),
  }),
  commandRoute({
    verb: 'cancel',
    summary: 'Cancel an unpaid order',
    roles: SHOP_OR_BUYER,
    body: z.strictObject({}),
    refusal: 'wrong_state',
    command: (orderId) => ({ kind: 'cancel', orderId }),
  }),
  commandRoute({
    verb: 'refund',
    summary: 'Record a refund',
    roles: SHOP,
    body: refund,
    refusal: 'wrong_state',
    command: (orderId, { restock = false, paymentRef }) =>
      paymentRef === undefined ? { kind: 'refund', orderId, restock } : { kind: 'returnPayment', orderId, paymentRef },
  }),
];
