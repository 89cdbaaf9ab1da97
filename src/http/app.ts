import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { report } from '../lib/log.ts';
import { allowOrigins } from './cors.ts';
import { dispatch, type Service } from './dispatch.ts';
import { type Probes, probeRoutes } from './probes.ts';
import { problemResponse, refusalOfError } from './problems.ts';
import type { Route } from './route.ts';
import { banRoutes } from './routes/bans.ts';
import { buyerRoutes } from './routes/buyers.ts';
import { deadLetterRoutes } from './routes/dead-letters.ts';
import { eventRoutes } from './routes/events.ts';
import { orderCommandRoutes } from './routes/order-commands.ts';
import { orderListRoutes } from './routes/order-lists.ts';
import { orderRoutes } from './routes/orders.ts';
import { passRoutes } from './routes/passes.ts';
import { saleOperationRoutes } from './routes/sale-operations.ts';
import { saleRoutes } from './routes/sales.ts';
import { answerUnrouted } from './unrouted.ts';
import { pageRoutes } from './web.ts';

const ROUTES: readonly Route[] = [
  ...saleRoutes,
  ...saleOperationRoutes,
  ...banRoutes,
  ...passRoutes,
  ...orderRoutes,
  ...orderCommandRoutes,
  ...orderListRoutes,
  ...buyerRoutes,
  ...eventRoutes,
  ...deadLetterRoutes,
];

export function createApp(service: Service, probes: Probes): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>({ strict: false });
  if (service.corsOrigins.length > 0) app.use('/v1/*', allowOrigins(service.corsOrigins));
  for (const route of ROUTES) app.on(route.method, route.path.replace(/{(\w+)}/g, ':$1'), dispatch(route, service));
  let openApi: Promise<string> | undefined;
  return app
    .get('/openapi.json', async (context) => {
      openApi ??= import('./openapi.ts').then(({ openApiOf }) => JSON.stringify(openApiOf(ROUTES)));
      return context.body(await openApi, 200, { 'content-type': 'application/json' });
    })
    .route('/', probeRoutes(probes))
    .route('/', pageRoutes('console'))
    .route('/', pageRoutes('docs'))
    .notFound(answerUnrouted(ROUTES))
    .onError((error) => {
      report(service.door.stores.log, 'a request failed', error);
      return problemResponse(refusalOfError(error));
    });
}
