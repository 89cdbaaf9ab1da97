import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from '../../src/lib/percentile.ts';
import type { Bench } from '../bench.ts';
import { AMPLE_STOCK, runHeat, sound } from '../heat.ts';
import { pacedLoad } from '../paced-load.ts';
import { interleave, printTable } from '../report.ts';
import { startRushgate } from '../rushgate.ts';

const PROBE_EVERY_MS = 10;

/** A steady stream of orders at half the peak, and among them some that wait to be held. */
export async function latency(bench: Bench): Promise<void> {
  const rushgate = await startRushgate(bench);
  const rounds = await interleave(bench.options, {
    async paced(seconds: number): Promise<{ rate: number; times: number[] }> {
      const rate = sound(await runHeat(rushgate, { seconds })).ordersPerSecond / 2;
      const { sale, path, settle, books } = await rushgate.openSale(AMPLE_STOCK);
      const stream = pacedLoad(rushgate.url, path, rate - 1_000 / PROBE_EVERY_MS, seconds);
      const startedAt = performance.now();
      const probes: Promise<number>[] = [];
      // Timed from when each was due, so that a stall is not hidden by sending late.
      for (let due = startedAt; due < startedAt + seconds * 1_000; due += PROBE_EVERY_MS) {
        await sleep(Math.max(0, due - performance.now()));
        probes.push(sale.buy(`probe-${probes.length}`).then(() => performance.now() - due));
      }
      const [times, sent] = await Promise.all([Promise.all(probes), stream]);
      await settle();
      if ((await books()).orders !== sent + times.length) throw new Error('Not every order was stored');
      return { rate, times };
    },
  });
  const times = rounds.all.flatMap(({ paced }) => paced.times);
  printTable(
    ['At half the peak rate', ''],
    [
      ['Orders/s', rounds.median(({ paced }) => paced.rate)],
      ['From request to held, p50 ms', percentile(times, 50)],
      ['From request to held, p99 ms', percentile(times, 99)],
    ],
  );
}
