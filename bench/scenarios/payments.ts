import { writeFileSync } from 'node:fs';
import type { Bench } from '../bench.ts';
import { AMPLE_STOCK, runHeat, sound } from '../heat.ts';
import { runLoad } from '../load.ts';
import { interleave, printRatios } from '../report.ts';
import { booksOf, startRushgate } from '../rushgate.ts';

export async function payments(bench: Bench): Promise<void> {
  const rushgate = await startRushgate(bench);
  const { deployment, url } = rushgate;
  const valuesPath = `${deployment.folder}/order-ids`;
  const rounds = await interleave(bench.options, {
    Orders: async (seconds) => sound(await runHeat(rushgate, { seconds })).ordersPerSecond,
    async Confirmations(seconds: number): Promise<number> {
      const { sale, path, settle } = await rushgate.openSale(AMPLE_STOCK);
      await runLoad({ url, path, seconds: seconds * 2 });
      await settle();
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
  printRatios(['Committed on one sale', 'Per second'], rounds);
}
