import { writeFileSync } from 'node:fs';
import { kafkaServer } from '../../rig/kafka.ts';
import { type Bench, startScript } from '../bench.ts';
import { barChart } from '../chart.ts';
import { STRATEGIES, type StrategyName } from '../contenders/all.ts';
import { startContenders } from '../contenders/start.ts';
import { bareHeat, type Contender, type Heat, runHeat, sound } from '../heat.ts';
import { interleave, printTable } from '../report.ts';
import { startRushgate } from '../rushgate.ts';

/** The textbook queue accepts so much faster than it stores that a whole heat's backlog would take minutes. */
const TEXTBOOK_SECONDS = 1;

export async function race(bench: Bench): Promise<void> {
  const contender = await startContenders(bench, { PROCESSES: '2' });
  const bullmq = await startRushgate(bench, 'Rushgate, BullMQ');
  const { server } = await kafkaServer(`${bullmq.deployment.folder}/kafka`);
  bullmq.deployment.defer(() => server.kill());
  const kafka = await startRushgate(bench, 'Rushgate, Kafka', { QUEUE_URL: server.url });
  const writeAhead = await startRushgate(bench, 'Rushgate, write-ahead spool', { RUSHGATE_SPOOL: 'always' });
  kafka.pids.push(server.pid);
  const bare = await startScript(bullmq.deployment, 'bare');

  const ours = { bullmq, kafka, writeAhead };
  const names = Object.keys(STRATEGIES) as StrategyName[];
  const field: [string, Contender][] = [
    ...names.map((name): [string, Contender] => [name, contender(name)]),
    ...Object.entries(ours),
  ];
  const measures: Record<string, (seconds: number) => Promise<Heat>> = {};
  for (const [name, one] of field) {
    measures[name] = async (seconds): Promise<Heat> => {
      const plan = name === 'textbookQueue' ? { seconds: TEXTBOOK_SECONDS, stock: bench.size(20_000) } : { seconds };
      const heat = await runHeat(one, plan);
      if (name === 'unprotected' && heat.oversold === 0)
        throw new Error('The check found no fault in the unprotected contender');
      return name === 'unprotected' ? heat : sound(heat);
    };
  }
  measures.bare = (seconds): Promise<Heat> => bareHeat(bare, seconds);
  const rounds = await interleave(bench.options, measures);
  const of = (name: string, read: (heat: Heat) => number): number =>
    rounds.median((round) => read(round[name] as Heat));
  const rate = (name: string): number => of(name, (heat) => heat.ordersPerSecond);

  printTable(
    [
      'Contender',
      'Answers/s',
      'Orders/s',
      'In Postgres',
      'p50 ms',
      'p99 ms',
      'CPU µs per order',
      'Oversold',
      'Stranded',
    ],
    field.map(([name, one]) => [
      one.name,
      of(name, (heat) => heat.answersPerSecond),
      rate(name),
      STRATEGIES[name as StrategyName]?.ordersIn === 'redis' ? 'No' : 'Yes',
      of(name, (heat) => heat.p50Ms),
      of(name, (heat) => heat.p99Ms),
      of(name, (heat) => heat.cpuMicroseconds / heat.orders),
      of(name, (heat) => heat.oversold),
      of(name, (heat) => heat.stranded),
    ]),
  );
  const against = (name: string, read: (heat: Heat) => number): number =>
    rounds.median((round) => (round.bullmq as Heat).ordersPerSecond / read(round[name] as Heat));
  printTable(
    ["Rushgate's orders/s on BullMQ, divided by", 'Ratio'],
    [
      ["A bare Hono route's requests/s", against('bare', (heat) => heat.answersPerSecond)],
      ["One atomic statement's orders/s", against('atomic', (heat) => heat.ordersPerSecond)],
      ["The textbook queue's orders/s", against('textbookQueue', (heat) => heat.ordersPerSecond)],
    ],
  );
  if (!bench.options.chart) return;
  const bars = field
    .filter(([name]) => name !== 'unprotected')
    .map(([name, one]) => ({ label: one.name, value: rate(name), ours: name in ours }));
  writeFileSync(
    bench.options.chart,
    barChart(
      'Successful orders per second, one hot item',
      bars.sort((a, b) => b.value - a.value),
    ),
  );
}
