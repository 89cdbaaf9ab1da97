import { z } from 'zod';
import { readActivity } from '../../app/activity.ts';
import { auditSale } from '../../app/audit.ts';
import { activityView, auditView } from '../../domain/operator-views.ts';
import { formatTime } from '../../domain/time.ts';
import { saleView } from '../../domain/views.ts';
import { KEPT_SECONDS } from '../../gate/beats.ts';
import { listActions } from '../../ledger/actions.ts';
import { integer } from '../../lib/schemas.ts';
import { ADMIN } from '../auth.ts';
import { type Route, route } from '../route.ts';
import { pageQuery, pageView, viewPage } from '../schemas/pages.ts';
import { stockChange } from '../schemas/sale.ts';
import { showSale } from './sales.ts';

const actionView = z.object({ kind: z.string(), detail: z.unknown(), at: z.iso.datetime() }).meta({ id: 'Action' });

export const saleOperationRoutes: Route[] = [
  route({
    method: 'post',
    path: '/v1/sales/{sale}/stock',
    operationId: 'adjustStock',
    summary: 'Add or remove units',
    roles: ADMIN,
    keyed: true,
    body: stockChange,
    answer: saleView,
    refusals: ['stock_taken', 'wrong_state'],
    handle: async ({ door, params, body, key }) =>
      (await door.commands.onSale(params.sale, { kind: 'adjustStock', ...body, idempotencyKey: key })) ??
      showSale(door, params.sale),
  }),
  route({
    method: 'get',
    path: '/v1/sales/{sale}/audit',
    operationId: 'auditSale',
    summary: "Compare the order rows, the ledger's counters and the gate",
    roles: ADMIN,
    answer: auditView,
    handle: ({ door, params }) => auditSale(door.stores, params.sale),
  }),
  route({
    method: 'get',
    path: '/v1/sales/{sale}/activity',
    operationId: 'getActivity',
    summary: "Watch a sale's stock, backlog and answers, cheaply enough to ask every second",
    roles: ADMIN,
    query: z.strictObject({ seconds: z.preprocess(Number, integer(1, KEPT_SECONDS)).default(60) }),
    answer: activityView,
    handle: ({ door, params, query }) => readActivity(door, params.sale, query.seconds),
  }),
  route({
    method: 'post',
    path: '/v1/sales/{sale}/rebuild',
    operationId: 'rebuildSale',
    summary: 'Rebuild the gate from the ledger, keeping its queued orders',
    roles: ADMIN,
    answer: saleView,
    refusals: ['wrong_state'],
    handle: async ({ door, params }) => (await door.sales.rebuild(params.sale)) ?? showSale(door, params.sale),
  }),
  route({
    method: 'get',
    path: '/v1/sales/{sale}/actions',
    operationId: 'listActions',
    summary: 'List what operators did to a sale, oldest first',
    roles: ADMIN,
    query: pageQuery,
    answer: pageView(actionView),
    handle: async ({ door, params, query }) =>
      (await door.sales.refuseUnknown(params.sale)) ??
      viewPage(await listActions(door.stores.ledger.db, params.sale, query), ({ kind, detail, at }) => ({
        kind,
        detail,
        at: formatTime(at),
      })),
  }),
];
