import { pause } from '../../src/lib/every.ts';
import type { Bench } from '../bench.ts';
import { AMPLE_STOCK, runHeat, sound } from '../heat.ts';
import { interleave, printRatios } from '../report.ts';
import { startRushgate } from '../rushgate.ts';

const CONSOLES = 10;
const LISTS_EVERY_SECONDS = 5;

/** Sends what open consoles send. Browsers would take the cores that the sale needs, and measure only that. */
export async function watching(bench: Bench): Promise<void> {
  const rushgate = await startRushgate(bench);
  const { api } = rushgate.door;

  async function watch(path: string, opensInMs: number, closed: AbortSignal): Promise<void> {
    await pause(opensInMs, closed);
    for (let second = 0; !closed.aborted; second++) {
      const reads = [
        `activity?seconds=${second === 0 ? 60 : 5}`,
        ...(second === 0 ? ['audit'] : []),
        ...(second % LISTS_EVERY_SECONDS === 0 ? ['bans?limit=25', 'orders?refundDue=true&limit=25'] : []),
      ];
      await Promise.all(reads.map((read) => api.must('GET', `${path}/${read}`)));
      await pause(1_000, closed);
    }
  }

  const rate =
    (consoles: number) =>
    async (seconds: number): Promise<number> => {
      const open = await rushgate.openSale(AMPLE_STOCK);
      const closed = new AbortController();
      const [heat] = await Promise.all([
        runHeat({ ...rushgate, openSale: async () => open }, { seconds }).finally(() => closed.abort()),
        ...Array.from({ length: consoles }, (_, at) => watch(open.sale.path, (at * 1_000) / consoles, closed.signal)),
      ]);
      return sound(heat).ordersPerSecond;
    };
  printRatios(
    ['Watched by', 'Orders/s'],
    await interleave(bench.options, { Nobody: rate(0), [`${CONSOLES} consoles`]: rate(CONSOLES) }),
  );
}
