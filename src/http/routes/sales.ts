import type { FrontDoor } from '../../app/front-door.ts';
import { Refusal } from '../../domain/refusal.ts';
import { SALE_ID_PATTERN } from '../../domain/sale.ts';
import { type SaleView, saleView, viewSale } from '../../domain/views.ts';
import { word } from '../../lib/schemas.ts';
import { ADMIN, ANYONE, SHOP } from '../auth.ts';
import { type Route, route } from '../route.ts';
import { pageQueryBy, pageView, viewPage } from '../schemas/pages.ts';
import { newSale, salePatch } from '../schemas/sale.ts';

export async function showSale({ sales }: FrontDoor, id: string, withKey = true): Promise<SaleView | Refusal> {
  const shown = await sales.show(id);
  return shown instanceof Refusal ? shown : viewSale(shown.showcase, shown.now, withKey);
}

export const saleRoutes: Route[] = [
  route({
    method: 'post',
    path: '/v1/sales',
    operationId: 'createSale',
    summary: 'Create a sale',
    roles: ADMIN,
    body: newSale,
    status: 201,
    answer: saleView,
    location: ({ id }) => `/v1/sales/${id}`,
    refusals: ['sale_exists'],
    handle: async ({ door, body }) => (await door.sales.create(body)) ?? showSale(door, body.id),
  }),
  route({
    method: 'get',
    path: '/v1/sales',
    operationId: 'listSales',
    summary: 'List sales',
    roles: SHOP,
    query: pageQueryBy(SALE_ID_PATTERN).extend({ first: word(['oldest', 'newest']).default('oldest') }),
    answer: pageView(saleView),
    handle: async ({ door, query }) =>
      viewPage(await door.sales.list(query), ({ showcase, now }) => viewSale(showcase, now, true)),
  }),
  route({
    method: 'get',
    path: '/v1/sales/{sale}',
    operationId: 'getSale',
    summary: 'Read a sale',
    roles: ANYONE,
    answer: saleView,
    handle: ({ door, params, caller }) => showSale(door, params.sale, SHOP.includes(caller.role)),
  }),
  route({
    method: 'patch',
    path: '/v1/sales/{sale}',
    operationId: 'editSale',
    summary: 'Edit, pause or resume a sale',
    roles: ADMIN,
    body: salePatch,
    answer: saleView,
    refusals: ['wrong_state'],
    handle: async ({ door, params, body }) =>
      (await door.commands.onSale(params.sale, { kind: 'edit', patch: body })) ?? showSale(door, params.sale),
  }),
  route({
    method: 'delete',
    path: '/v1/sales/{sale}',
    operationId: 'archiveSale',
    summary: 'Archive a sale that is over, freeing its Redis memory',
    roles: ADMIN,
    answer: saleView,
    refusals: ['wrong_state'],
    handle: async ({ door, params }) =>
      (await door.commands.onSale(params.sale, { kind: 'archive' })) ?? showSale(door, params.sale),
  }),
];
