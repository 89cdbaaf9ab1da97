import type { Bench } from '../bench.ts';
import { startContenders } from '../contenders/start.ts';
import { type Heat, runHeat, sound } from '../heat.ts';
import { interleave, printTable } from '../report.ts';

const NAMES = ['watch', 'blockingFileLock', 'nonBlockingFileLock'] as const;

/** Four processes, ten connections, and a random busy loop inside the critical section. */
export async function busyLoop(bench: Bench): Promise<void> {
  const contender = await startContenders(bench, { PROCESSES: '4', BUSY_LOOP: 'yes' });
  const measures = NAMES.map((name) => [
    name,
    async (seconds: number): Promise<Heat> => sound(await runHeat(contender(name), { seconds, connections: 10 })),
  ]);
  const rounds = await interleave<(typeof NAMES)[number], Heat>(bench.options, Object.fromEntries(measures));
  printTable(
    ['With a busy loop', 'Answers/s', 'Orders/s'],
    NAMES.map((name) => [
      contender(name).name,
      rounds.median((round) => round[name].answersPerSecond),
      rounds.median((round) => round[name].ordersPerSecond),
    ]),
  );
}
