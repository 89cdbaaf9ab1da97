// Serves every strategy behind the same Hono route. A sale's id begins with the name of its strategy.
import cluster from 'node:cluster';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { Hono } from 'hono';
import { Redis } from 'ioredis';
import pg from 'pg';
import { listen } from '../../src/http/listen.ts';
import { STRATEGIES } from './all.ts';
import type { Buy, Parts } from './strategy.ts';
import { startTextbookWorker } from './textbook-queue.ts';

const { REDIS_URL: redisUrl = '', DATABASE_URL: databaseUrl = '', PROCESSES = '1', BUSY_LOOP } = process.env;
/** All wait on one row, so more connections only add contention. */
const POOL_SIZE = 2;

/** Exported, or the compiler could drop the loop. */
export let total = 0;
function busyLoop(): void {
  for (let additions = randomInt(100, 1_000_001); additions > 0; additions--) total += 1;
}

function openParts(): Parts {
  const [redis, pool] = [new Redis(redisUrl), new pg.Pool({ connectionString: databaseUrl, max: POOL_SIZE })];
  return { redisUrl, databaseUrl, redis, pool, work: BUSY_LOOP ? busyLoop : (): void => undefined };
}

if (cluster.isPrimary) {
  const workers = Array.from({ length: Number(PROCESSES) }, () => cluster.fork());
  const listening = Promise.all(workers.map((worker) => once(worker, 'listening')));
  await startTextbookWorker(openParts());
  const port: number = (await listening)[0]?.[0].port;
  console.log(JSON.stringify({ url: `http://127.0.0.1:${port}` }));
} else {
  const buys = new Map<string, Buy>();
  // Apart, since statements are prepared by name.
  for (const [name, strategy] of Object.entries(STRATEGIES)) buys.set(name, await strategy.open(openParts()));
  const app = new Hono().post('/v1/sales/:sale/orders', async (context) => {
    const sale = context.req.param('sale');
    const { buyerId } = await context.req.json();
    const outcome = await (buys.get(sale.slice(0, sale.indexOf('-'))) as Buy)(sale, buyerId);
    return context.json({ outcome }, outcome === 'ordered' ? 202 : 409);
  });
  await listen(app.fetch, '127.0.0.1', 0);
}
