// The demo shop's backend, under `rushgate dev` only. It does what yours would: signs buyers in and reports payments.
import { randomBytes } from 'node:crypto';
import type { Hono } from 'hono';
import { SignJWT } from 'jose';
import { type Client, createClient } from '../client/index.ts';
import { pageRoutes } from '../http/web.ts';
import type { ServeSettings } from './settings.ts';

const COUNTDOWN_MS = 8_000;
const OPEN_MS = 3_600_000;

export function demoRoutes(settings: ServeSettings, url: () => string): Hono {
  const { RUSHGATE_JWT_SECRET: secret, RUSHGATE_JWT_ISSUER: iss, RUSHGATE_JWT_AUDIENCE: aud } = settings;
  const as = (token: string | undefined): Client => createClient({ url: url(), token });
  const random = (): string => randomBytes(4).toString('hex');

  return pageRoutes('demo')
    .post('/demo/sessions', async (context) => {
      const jwt = new SignJWT({ sub: `guest-${random()}`, iss, aud }).setProtectedHeader({ alg: 'HS256' });
      return context.json({ token: await jwt.setExpirationTime('1d').sign(Buffer.from(secret as string)) });
    })
    .post('/demo/drops', async (context) => {
      const body = {
        id: `demo-${random()}`,
        title: 'Midnight runners',
        currency: 'USD',
        startsAt: new Date(Date.now() + COUNTDOWN_MS),
        endsAt: new Date(Date.now() + OPEN_MS),
        holdSeconds: 60,
        items: [{ sku: 'size-42', stock: 3, price: 12_900 }],
        limits: { perBuyer: 1 },
        challenge: true,
      };
      return context.json(await as(settings.RUSHGATE_ADMIN_KEY[0]).request('POST', '/v1/sales', { body }));
    })
    .post('/demo/payments/:sale{demo[\\w-]*}/:order', async (context) => {
      // Read as the buyer, who sees only their own orders. A real shop would hear from its payment provider here.
      const buyer = as(context.req.header('authorization')?.split(' ')[1]);
      const found = await buyer.getOrder(context.req.param('sale'), context.req.param('order'));
      if (!found.ok) return context.json(found);
      const { saleId, id, amount, currency } = found.value;
      const payment = { paymentRef: `pretend-${id}`, amount: amount ?? 0, currency };
      return context.json(await as(settings.RUSHGATE_STOREFRONT_KEY[0]).confirmOrder(saleId, id, payment));
    });
}
