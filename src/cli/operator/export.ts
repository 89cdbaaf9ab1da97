import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { path, refusalOf } from '../../client/transport.ts';
import { codeOf, messageOf, SetupError } from '../../lib/errors.ts';
import type { Output } from './print.ts';
import { Remote } from './remote.ts';

export interface ExportOptions extends Output {
  output?: string;
  status?: string;
  refundDue?: boolean;
}

async function* jsonArrayOf(rows: AsyncIterable<unknown>): AsyncGenerator<string> {
  let any = false;
  for await (const row of rows) {
    yield `${any ? ',' : '['}\n${JSON.stringify(row)}`;
    any = true;
  }
  yield any ? '\n]\n' : '[]\n';
}

async function* csvOf(remote: Remote, route: string): AsyncGenerator<Uint8Array> {
  const { url, adminKey } = remote.access;
  const response = await fetch(url + route, { headers: { authorization: `Bearer ${adminKey}` } }).catch(
    (error: Error) => {
      throw remote.explain({
        code: 'unreachable',
        detail: `Rushgate did not answer (${messageOf(error.cause ?? error)}).`,
      });
    },
  );
  if (!response.ok || !response.body) throw remote.explain(await refusalOf(response));
  yield* response.body;
}

export async function exportOrders(saleId: string, { json, output, status, refundDue }: ExportOptions): Promise<void> {
  const remote = new Remote();
  const orders = path`/v1/sales/${saleId}/orders`;
  const filter = { ...(status && { status }), ...(refundDue && { refundDue: 'true' }) };
  const source: AsyncIterable<unknown> = json
    ? jsonArrayOf(remote.rows(orders, filter))
    : csvOf(remote, `${orders}.csv?${new URLSearchParams(filter)}`);
  // A file appears only whole, and an earlier one survives a failure.
  const partial = `${output}.${process.pid}.partial`;
  try {
    await pipeline(source, output ? createWriteStream(partial) : process.stdout);
    if (output) await rename(partial, output);
  } catch (error) {
    if (output) await rm(partial, { force: true });
    // The reader, such as `head`, has had enough.
    if (codeOf(error) === 'EPIPE') return;
    throw error instanceof SetupError ? error : new SetupError(`The export is not complete: ${messageOf(error)}`);
  }
}
