import { writeFileSync } from 'node:fs';
import type { Bench } from '../bench.ts';
import { AMPLE_STOCK, runHeat, sound } from '../heat.ts';
import { runLoad } from '../load.ts';
import { interleave, printTable } from '../report.ts';
import { booksOf, startRushgate } from '../rushgate.ts';

export async function payments(bench: Bench): Promise<void> {
  const rushgate = await startRushgate(bench);
  const { deployment, url } = rushgate;
  const valuesPath = `${deployment.folder}/order-ids`;
  const rounds = await interleave(bench.options, {
    orders: async (seconds) => sound(await runHeat(rushgate, { seconds })).ordersPerSecond,
    async confirmations(seconds: number): Promise<number> {
      const { sale, path } = await rushgate.openSale(AMPLE_STOCK);
      await runLoad({ url, path, seconds: seconds * 2 });
      while ((await sale.audit()).items[0]?.queued);
      const rows = await deployment.sql<{ id: string }>('SELECT id FROM orders WHERE sale_id = $1', [sale.id]);
      writeFileSync(valuesPath, rows.map(({ id }) => id).join('\n'));

      const body = { paymentRef: '#', amount: 1_000, currency: 'USD' };
      const result = await runLoad({ url, path: `${path}/#/confirm`, body, seconds, valuesPath });
      await booksOf(sale);
      const confirmed = (await sale.audit()).items[0]?.confirmed ?? 0;
      if (result.refusals > 0) throw new Error(`${result.refusals} payments were refused`);
      // Repeats of a payment are not counted, nor payments that were answered after the load ended.
      return Math.min(confirmed, result.answers) / result.seconds;
    },
  });
  printTable(
    ['One sale', 'Per second', '÷ orders'],
    (['orders', 'confirmations'] as const).map((name) => [
      `Committed ${name}`,
      rounds.median((round) => round[name]),
      rounds.median((round) => round[name] / round.orders),
    ]),
  );
}
