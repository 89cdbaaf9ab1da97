import { peakMegabytesOf } from '../../rig/usage.ts';
import { type Bench, startScript } from '../bench.ts';
import { runHeat, sound } from '../heat.ts';
import { runLoad } from '../load.ts';
import { interleave, printTable } from '../report.ts';
import { startRushgate } from '../rushgate.ts';

export async function hot(bench: Bench): Promise<void> {
  const rushgate = await startRushgate(bench);
  const bare = await startScript(rushgate.deployment, 'bare');
  const rounds = await interleave(bench.options, {
    async bare(seconds: number): Promise<number> {
      const result = await runLoad({ url: bare.api.url, path: '/v1/sales/any/orders', seconds });
      return result.answers / result.seconds;
    },
    orders: async (seconds) => sound(await runHeat(rushgate, { seconds })).ordersPerSecond,
    refusals: async (seconds) => sound(await runHeat(rushgate, { seconds, stock: 100 })).answersPerSecond,
  });
  const row = (name: 'bare' | 'orders' | 'refusals'): number[] => [
    rounds.median((round) => round[name]),
    rounds.median((round) => round[name] / round.bare),
  ];
  printTable(
    ['One hot sale', 'Per second', '÷ bare route'],
    [
      ['Requests to a bare Hono route', ...row('bare')],
      ['Orders committed to Postgres', ...row('orders')],
      ['Sold-out refusals', ...row('refusals')],
    ],
  );
  printTable(
    ['Process', 'Peak resident MB'],
    [
      ['serve', peakMegabytesOf(rushgate.door.pid)],
      ['consume', peakMegabytesOf(rushgate.consumer.pid)],
    ],
  );
}
