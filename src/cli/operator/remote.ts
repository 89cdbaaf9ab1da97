import { type Client, createClient, type Refusal } from '../../client/index.ts';
import { Patience, type Sending } from '../../client/transport.ts';
import type { PageView } from '../../domain/views.ts';
import { SetupError } from '../../lib/errors.ts';
import { readEnvironment } from '../environment.ts';
import { type Access, findRunning } from '../local/running.ts';
import { operatorSettings, readSettings } from '../settings.ts';
import { plain } from './print.ts';

/** Long enough for a 503 to pass, and short enough for someone who is watching. */
const RETRY_FOR_MS = 4_000;

const ADVICE: Partial<Record<Refusal['code'], string>> = {
  unreachable: 'Start "rushgate dev" in this folder, or set RUSHGATE_URL to a front door.',
  unauthorized: "Set RUSHGATE_ADMIN_KEY to that deployment's admin key.",
  forbidden: 'RUSHGATE_ADMIN_KEY must be the admin key, not the storefront key.',
  not_found: '"rushgate sale list" shows the sales.',
  sale_exists: 'Choose another id. An id stays taken for good.',
};

function findAccess(): Access {
  const { RUSHGATE_URL, RUSHGATE_ADMIN_KEY, PORT } = readSettings(operatorSettings, readEnvironment());
  const dev = RUSHGATE_URL && RUSHGATE_ADMIN_KEY ? undefined : findRunning();
  const url = (RUSHGATE_URL ?? dev?.url ?? `http://127.0.0.1:${PORT}`).replace(/\/+$/, '');
  // The key of `rushgate dev` goes to no other address.
  const adminKey = RUSHGATE_ADMIN_KEY?.[0] ?? (url === dev?.url ? dev.adminKey : undefined);
  if (adminKey) return { url, adminKey };
  throw new SetupError(
    'Set RUSHGATE_URL and RUSHGATE_ADMIN_KEY, or run this in the folder where "rushgate dev" is running.',
  );
}

/** A deployment, as the operator commands reach it. Every refusal is a `SetupError` that says what to do. */
export class Remote {
  readonly access: Access = findAccess();
  readonly client: Client = createClient({ url: this.access.url, token: this.access.adminKey });

  /** Pass `once` for what is not safe to repeat. */
  async call<Value>(method: string, path: string, sending: Sending & { once?: true } = {}): Promise<Value> {
    const patience = new Patience({ retryForMs: sending.once ? 0 : RETRY_FOR_MS });
    const result = await patience.persist(() => this.client.request<Value>(method, path, sending));
    if (result.ok) return result.value;
    throw this.explain(result.refusal, sending.key);
  }

  async *rows<Row>(path: string, filter: Record<string, string> = {}): AsyncGenerator<Row> {
    const query = new URLSearchParams({ ...filter, limit: '200' });
    for (;;) {
      const { data, nextCursor } = await this.call<PageView<Row>>('GET', `${path}?${query}`);
      yield* data;
      if (nextCursor === null) return;
      query.set('cursor', nextCursor);
    }
  }

  explain({ code, detail, errors, status = 503 }: Refusal, key?: string): SetupError {
    const lines = errors
      ? ['Mend these fields:', ...errors.map(({ field, message }) => `  ${field}: ${message}`)]
      : [detail];
    if (code === 'unreachable' || code === 'unauthorized') lines[0] = `${this.access.url}: ${detail}`;
    if (ADVICE[code]) lines.push(ADVICE[code]);
    if (key && status >= 500) lines.push(`It may have taken effect. To repeat it safely, add --key ${key}`);
    return new SetupError(lines.map(plain).join('\n'));
  }
}
