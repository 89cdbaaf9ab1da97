import { z } from 'zod';
import { eraseBuyer } from '../../app/erase-buyer.ts';
import { Refusal } from '../../domain/refusal.ts';
import { orderView, viewOrder } from '../../domain/views.ts';
import { BUYER_CURSOR_PATTERN, listOrdersOfBuyer } from '../../ledger/read-orders.ts';
import { ADMIN, maySee, SHOP_OR_BUYER } from '../auth.ts';
import { type Route, route } from '../route.ts';
import { pageQueryBy, pageView, viewPage } from '../schemas/pages.ts';

export const buyerRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/buyers/{buyer}/orders',
    operationId: 'listOrdersOfBuyer',
    summary: "List a buyer's stored orders in all sales, oldest first",
    roles: SHOP_OR_BUYER,
    query: pageQueryBy(BUYER_CURSOR_PATTERN),
    answer: pageView(orderView),
    handle: async ({ door, caller, params, query }) =>
      maySee(caller, params.buyer)
        ? viewPage(await listOrdersOfBuyer(door.stores.ledger.db, params.buyer, query), viewOrder)
        : new Refusal('forbidden', "A token reads only its own buyer's orders."),
  }),
  route({
    method: 'delete',
    path: '/v1/buyers/{buyer}',
    operationId: 'eraseBuyer',
    summary: "Erase a buyer's personal data from all stored orders, leaving the books intact",
    roles: ADMIN,
    answer: z.object({ erasedOrders: z.int() }),
    handle: async ({ door, params }) => ({ erasedOrders: await eraseBuyer(door.stores, params.buyer) }),
  }),
];
