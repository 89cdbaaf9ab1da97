import { writeFileSync } from 'node:fs';
import pMap from 'p-map';
import pWaitFor from 'p-wait-for';
import { callRedis } from '../../rig/servers.ts';
import { sum } from '../../rig/usage.ts';
import type { Bench } from '../bench.ts';
import { runHeat, sound } from '../heat.ts';
import { runLoad } from '../load.ts';
import { figure, interleave, printRatios } from '../report.ts';
import { booksOf, type Rushgate, startRushgate } from '../rushgate.ts';

function idsOf(prefix: string, count: number): string[] {
  return Array.from({ length: count }, (_, index) => `${prefix}-${1e6 + index}`);
}

async function claimRate({ deployment, door, url }: Rushgate, ids: string[], seconds: number): Promise<number> {
  const claims = async (): Promise<number> =>
    Number((await deployment.sql("SELECT sum(order_count) n FROM sales WHERE id LIKE 'packet-%'"))[0]?.n);
  const valuesPath = `${deployment.folder}/packets`;
  writeFileSync(valuesPath, ids.join('\n'));
  const before = await claims();
  const {
    answers,
    refusals,
    seconds: loadSeconds,
  } = await runLoad({ url, path: '/v1/sales/#/orders', body: { buyerId: '%' }, seconds, valuesPath });
  const loadEndedAt = performance.now();
  await pWaitFor(async () => (await claims()) - before >= answers - refusals);
  const rate = (answers - refusals) / (loadSeconds + (performance.now() - loadEndedAt) / 1_000);
  const orders = sum(await pMap(ids, async (id) => (await booksOf(door.api.sale(id))).orders, { concurrency: 4 }));
  if (orders < before + answers - refusals) throw new Error('Claims are missing');
  return rate;
}

export async function smallSales(bench: Bench): Promise<void> {
  const [alone, crowded] = [await startRushgate(bench), await startRushgate(bench)];
  const [idle, packets] = [idsOf('idle', bench.size(20_000)), idsOf('packet', bench.size(1_000))];
  await pMap(idle, (id) => crowded.door.api.createSale({ id, stock: 1 }), { concurrency: 8 });
  const rate =
    (rushgate: Rushgate) =>
    async (seconds: number): Promise<number> => {
      // Or the other's background work would weigh on both alike.
      const { consumer } = rushgate === alone ? crowded : alone;
      consumer.signal('SIGSTOP');
      return sound(await runHeat(rushgate, { seconds }).finally(() => consumer.signal('SIGCONT'))).ordersPerSecond;
    };
  // New sales are compared with their gates for a while.
  await pWaitFor(
    async () =>
      bench.options.quick ||
      (await crowded.deployment.sql("SELECT FROM sales WHERE changed_at > now() - interval '13 s'")).length === 0,
    { interval: 500 },
  );
  const measures = { 'One hot sale': rate(alone), [`Beside ${figure(idle.length)} open, idle sales`]: rate(crowded) };
  printRatios(['Idle sales', 'Orders/s'], await interleave(bench.options, measures));

  await pMap(packets, (id) => alone.door.api.createSale({ id, packet: { amount: 1e9, shares: 1e6 } }), {
    concurrency: 8,
  });
  const quiet = (): Promise<void> =>
    pWaitFor(
      async () =>
        bench.options.quick || Number(await callRedis(alone.deployment.redis.url, 'HLEN', 'rushgate:busy')) < 5,
    );
  printRatios(
    ['Spread load', 'Orders/s'],
    await interleave(
      { ...bench.options, rounds: Math.min(3, bench.options.rounds) },
      {
        'One hot sale': (seconds) => quiet().then(() => rate(alone)(seconds)),
        [`Over ${figure(packets.length)} packets`]: (seconds: number) => claimRate(alone, packets, seconds),
      },
    ),
  );
}
