import pWaitFor from 'p-wait-for';
import type { SaleApi } from '../rig/api.ts';
import { runLoad } from './load.ts';
import type { Rushgate } from './rushgate.ts';

/** Makes a sale and sells it out over HTTP. */
export async function soldOutSale(rushgate: Rushgate, stock: number, fields?: object): Promise<SaleApi> {
  const { sale, path, settled } = await rushgate.openSale(stock, fields);
  const seconds = Math.min(5, Math.ceil(stock / 5_000));
  while ((await sale.audit()).items[0]?.available) await runLoad({ url: rushgate.url, path, seconds });
  await pWaitFor(settled);
  return sale;
}
