import { STOREFRONT_KEY } from '../../rig/api.ts';
import { peakMegabytesOf } from '../../rig/usage.ts';
import type { Bench } from '../bench.ts';
import { soldOutSale } from '../fill.ts';
import { figure, printTable, type Row } from '../report.ts';
import { booksOf, startRushgate } from '../rushgate.ts';

const NEWLINE = 0x0a;

export async function million(bench: Bench): Promise<void> {
  const rushgate = await startRushgate(bench);
  const orders = bench.size(1_000_000);
  const sale = await soldOutSale(rushgate, orders);
  await booksOf(sale);

  // A new process, so that its peak is the export's alone.
  const door = await rushgate.deployment.serve();
  const startedAt = performance.now();
  const response = await fetch(`${door.api.url}${sale.path}/orders.csv`, {
    headers: { authorization: `Bearer ${STOREFRONT_KEY}` },
  });
  let lines = 0;
  let earlyMegabytes = 0;
  for await (const chunk of response.body ?? []) {
    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, at + 1)) lines += 1;
    if (lines >= orders / 10) earlyMegabytes ||= peakMegabytesOf(door.pid);
  }
  if (lines !== orders + 1) throw new Error(`The export has ${lines} lines`);
  const rows: Row[] = [
    ['Export as CSV, seconds', (performance.now() - startedAt) / 1_000],
    ['Peak resident MB of serve, a tenth of the way through the export', earlyMegabytes],
    ['The same at its end', peakMegabytesOf(door.pid)],
  ];
  printTable([`A sale of ${figure(orders)} orders`, ''], rows);
}
