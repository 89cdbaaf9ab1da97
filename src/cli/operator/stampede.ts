import { Pool } from 'undici';
import { Patience } from '../../client/transport.ts';
import { messageOf } from '../../lib/errors.ts';
import type { Access } from '../local/running.ts';

const ANSWER_MAX_MS = 10_000;
const RETRY_FOR_MS = 20_000;

export interface Stampede {
  /** Each buyer's last answer: "accepted", or a refusal's code. */
  outcomes: Record<string, number>;
  /** Of every request, retries included. */
  latenciesMs: number[];
  seconds: number;
}

export interface Crowd {
  saleId: string;
  buyers: number;
  connections: number;
  signal: AbortSignal;
  onAnswered(): void;
}

/** Has each buyer order once, retrying as a storefront would. On undici's pool, since `fetch` would be the bottleneck. */
export async function stampede({ url, adminKey }: Access, crowd: Crowd): Promise<Stampede> {
  const { saleId, buyers, connections, signal } = crowd;
  const target = new URL(`${url}/v1/sales/${saleId}/orders`);
  const pool = new Pool(target.origin, { connections, headersTimeout: ANSWER_MAX_MS, bodyTimeout: ANSWER_MAX_MS });
  const headers = {
    authorization: `Bearer ${adminKey}`,
    'content-type': 'application/json',
    'idempotency-key': saleId,
  };
  const outcomes: Stampede['outcomes'] = {};
  const latenciesMs: number[] = [];

  async function attempt(buyer: number): Promise<[outcome: string, passing: boolean]> {
    const sentAt = performance.now();
    try {
      const body = JSON.stringify({ buyerId: `${saleId}-${buyer}` });
      const reply = await pool.request({ method: 'POST', path: target.pathname, headers, body });
      const text = await reply.body.text();
      if (reply.statusCode === 202) return ['accepted', false];
      const isOurs = reply.headers['content-type']?.includes('problem+json');
      return [isOurs ? JSON.parse(text).code : `HTTP ${reply.statusCode}`, reply.statusCode >= 500];
    } catch (error) {
      return [`no answer (${messageOf(error)})`, true];
    } finally {
      latenciesMs.push(performance.now() - sentAt);
    }
  }

  let next = 0;
  async function keepOrdering(): Promise<void> {
    while (next < buyers && !signal.aborted) {
      const buyer = next++;
      const patience = new Patience({ retryForMs: RETRY_FOR_MS });
      let [outcome, passing] = await attempt(buyer);
      while (passing && !signal.aborted && (await patience.rest(1_000))) [outcome, passing] = await attempt(buyer);
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
      crowd.onAnswered();
      // The deployment is down, and the rest of the crowd would only wait as long.
      if (passing) next = buyers;
    }
  }

  const startedAt = performance.now();
  await Promise.all(Array.from({ length: connections }, keepOrdering));
  const seconds = (performance.now() - startedAt) / 1_000;
  await pool.close();
  return { outcomes, latenciesMs, seconds };
}
