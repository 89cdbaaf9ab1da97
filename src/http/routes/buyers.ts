import { z } from 'zod';
import { eraseBuyer } from '../../app/erase-buyer.ts';
import { ADMIN } from '../auth.ts';
import { type Route, route } from '../route.ts';

export const buyerRoutes: Route[] = [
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
