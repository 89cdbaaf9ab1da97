import { cpuMicrosecondsOf, sum } from '../../rig/usage.ts';
import type { Bench } from '../bench.ts';
import { type Heat, runHeat, sound } from '../heat.ts';
import { interleave, printTable } from '../report.ts';
import { startRushgate } from '../rushgate.ts';

const MASTERS = 3;
const NAMES = ['Orders, one shard', 'Orders, three shards', 'Refusals, one shard', 'Refusals, three shards'] as const;

type Spread = Heat & { nodeMicroseconds: number[] };

/** One sale on a cluster, with and without shards. The queue has its own Redis, so that the nodes do only the gate's work. */
export async function shards(bench: Bench): Promise<void> {
  const rushgate = await startRushgate(bench, 'Rushgate', {}, async (deployment) => {
    await deployment.useCluster(MASTERS);
    deployment.settings.QUEUE_URL = deployment.redis.url;
  });
  const nodes = rushgate.deployment.gateServers;
  rushgate.pids.push(...nodes.map(({ pid }) => pid));

  const measure =
    (count: number, stock?: number) =>
    async (seconds: number): Promise<Spread> => {
      const before = nodes.map(({ pid }) => cpuMicrosecondsOf(pid));
      const heat = sound(await runHeat(rushgate, { seconds, stock, sale: { shards: count } }));
      return { ...heat, nodeMicroseconds: nodes.map(({ pid }, at) => cpuMicrosecondsOf(pid) - (before[at] ?? 0)) };
    };
  const rounds = await interleave(bench.options, {
    [NAMES[0]]: measure(1),
    [NAMES[1]]: measure(MASTERS),
    [NAMES[2]]: measure(1, 100),
    [NAMES[3]]: measure(MASTERS, 100),
  });

  const cpuOf = (heat: Heat): number => heat.cpuMicroseconds / heat.answers;
  const shareOf = ({ nodeMicroseconds }: Spread, rank: number): number =>
    (nodeMicroseconds.toSorted((a, b) => b - a)[rank] ?? 0) / sum(nodeMicroseconds);
  printTable(
    ['On three masters', 'Per second', 'All CPU µs each', 'Against one shard', 'Gate CPU µs each', "Nodes' shares"],
    NAMES.map((name, at) => [
      name,
      rounds.median((round) => (at < 2 ? round[name].ordersPerSecond : round[name].answersPerSecond)),
      rounds.median((round) => cpuOf(round[name])),
      rounds.median((round) => cpuOf(round[name]) / cpuOf(round[NAMES[at < 2 ? 0 : 2]])),
      rounds.median((round) => sum(round[name].nodeMicroseconds) / round[name].answers),
      nodes.map((_, rank) => rounds.median((round) => shareOf(round[name], rank)).toFixed(2)).join(', '),
    ]),
  );
}
