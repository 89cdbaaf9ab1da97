import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Settings } from '../../rig/program.ts';
import { callRedis } from '../../rig/servers.ts';
import { type Bench, startScript } from '../bench.ts';
import type { Books, Contender, OpenSale } from '../heat.ts';
import { STRATEGIES, type StrategyName } from './all.ts';
import { SCHEMA } from './strategy.ts';

/** Requests and jobs that were in hand when the load ended are done once the books stand still for five of these. */
const LOOK_MS = 100;

export async function startContenders(bench: Bench, settings: Settings): Promise<(name: StrategyName) => Contender> {
  const deployment = await bench.deploy();
  await deployment.sql(SCHEMA);
  const server = await startScript(deployment, 'contenders/server', settings);
  const inRedis = async (command: string, ...args: (string | number)[]): Promise<number> =>
    Number(await callRedis(deployment.redis.url, command, ...args));
  const inPostgres = async (text: string, ...values: unknown[]): Promise<number> =>
    Number((await deployment.sql(text, values))[0]?.n);

  async function openSale(name: StrategyName, stock: number): Promise<OpenSale> {
    const { stockIn, ordersIn } = STRATEGIES[name];
    const sale = `${name}-${randomUUID()}`;
    await inRedis('SET', `stock:${sale}`, stock);
    await inPostgres('INSERT INTO stock VALUES ($1, $2)', sale, stock);
    const books = async (): Promise<Books> => ({
      orders: await (ordersIn === 'redis'
        ? inRedis('SCARD', `placed:${sale}`)
        : inPostgres('SELECT count(*) n FROM placed WHERE sale = $1', sale)),
      left: await (stockIn === 'redis'
        ? inRedis('GET', `stock:${sale}`)
        : inPostgres('SELECT units n FROM stock WHERE sale = $1', sale)),
    });
    async function settle(): Promise<number> {
      let [orders, changedAt] = [-1, 0];
      for (;;) {
        const [at, now] = [performance.now(), (await books()).orders];
        if (now !== orders) [orders, changedAt] = [now, at];
        else if (at - changedAt > LOOK_MS * 5) return changedAt;
        await sleep(LOOK_MS);
      }
    }
    return { path: `/v1/sales/${sale}/orders`, settle, books };
  }
  const pids = [server.pid, deployment.redis.pid, bench.postgres.pid];
  return (name) => ({
    name: STRATEGIES[name].name,
    url: server.api.url,
    pids,
    openSale: (stock) => openSale(name, stock),
  });
}
