import { LRUCache } from 'lru-cache';
import type { PackedReservation } from '../domain/message.ts';
import type { OrderRequest, OrderStatus } from '../domain/order.ts';
import { Refusal } from '../domain/refusal.ts';
import { MARK_EVERY_MS, markBusy } from '../gate/busy.ts';
import { saleIdOf } from '../gate/placement.ts';
import { type Application, reserve, timeOfEntry } from '../gate/reserve.ts';
import { type Batcher, createBatcher } from '../lib/batcher.ts';
import { messageOf, OverloadedError, UnreachableError } from '../lib/errors.ts';
import { report } from '../lib/log.ts';
import { Borrowing } from './borrowing.ts';
import { metrics } from './metrics.ts';
import type { Publisher } from './publisher.ts';
import type { Sales } from './sales.ts';
import type { Stores } from './stores.ts';
import { Detour, outcomeOf } from './verdicts.ts';

type Outcome = OrderStatus | Refusal;

const OUTCOME_UNKNOWN = new Refusal(
  'outcome_unknown',
  'The order may or may not have been taken. Send it again with the same Idempotency-Key.',
);

/** The order route's work: one script call and one message for all the requests that wait on a sale. */
export class Admission {
  /** For each sale, the connection on which it was last marked busy. */
  private readonly marked = new LRUCache<string, number>({ max: 10_000, ttl: MARK_EVERY_MS });
  private readonly batcher: Batcher<string, Application, Outcome | Detour | Promise<Outcome>>;
  private readonly borrowing: Borrowing;

  constructor(
    private readonly stores: Stores,
    private readonly publisher: Publisher,
    private readonly sales: Sales,
    private readonly queuedMax: number,
  ) {
    this.batcher = createBatcher({
      name: 'the gate',
      // Holds Redis for about 3 ms.
      batchSizeMax: 256,
      waitingMax: 20_000,
      deadlineMs: 2_000,
      run: (gateId, applications) => this.admitBatch(gateId, applications),
    });
    this.borrowing = new Borrowing(stores, (saleId, application) => this.askGate(saleId, application));
  }

  /** Throws only if nothing was sent to the gate. */
  async admit(saleId: string, application: Application): Promise<Outcome> {
    if (this.publisher.blocked) throw new OverloadedError('the spool is full');
    try {
      const askedAt = performance.now();
      const outcome = await this.askGate(saleId, application);
      return outcome instanceof Detour ? await this.borrowing.follow(saleId, application, outcome, askedAt) : outcome;
    } catch (error) {
      if (error instanceof UnreachableError || error instanceof OverloadedError) throw error;
      return this.unknown(error);
    }
  }

  private askGate(saleId: string, application: Application): Promise<Outcome | Detour> {
    return this.batcher(this.stores.gate.gateIdOf(saleId, application.request.id), application) as Promise<
      Outcome | Detour
    >;
  }

  /** Leaves publishing to promises in its answer, so that the next batch need not wait for the queue. */
  private async admitBatch(
    gateId: string,
    applications: Application[],
  ): Promise<(Outcome | Detour | Promise<Outcome>)[]> {
    const saleId = saleIdOf(gateId);
    const requests = applications.map(({ request }) => request);
    const { gate } = this.stores;
    metrics.batchSize.observe({ stage: 'gate' }, requests.length);
    if (this.marked.get(saleId) !== gate.connections) await this.mark(saleId);
    const { answers, packed } = await reserve(gate, gateId, applications, this.queuedMax);

    // A replay that is still queued is published too: its first publish may be what failed.
    const reservations: PackedReservation[] = [];
    answers.forEach(([verdict, about = ''], index) => {
      if (verdict === 'misrouted') gate.shardsOf(saleId, Number(about));
      if (verdict === 'queued') reservations.push({ reservedAt: timeOfEntry(about), request: packed[index] as string });
    });
    let published: Promise<Outcome> | undefined;
    let explained: Promise<Refusal> | undefined;
    return answers.map((answer, index) => {
      const outcome = outcomeOf(answer, requests[index] as OrderRequest);
      if (outcome === 'queued') {
        published ??= this.publish(saleId, reservations);
        return published;
      }
      if (outcome !== 'not_loaded') return outcome;
      // The mark may have been lost with the gate, and it is what calls the reconciler.
      this.marked.delete(saleId);
      explained ??= this.sales.explainMissingGate(saleId);
      return explained;
    });
  }

  private async mark(saleId: string): Promise<void> {
    const { gate } = this.stores;
    const { connections } = gate;
    await markBusy(gate, saleId).catch((error: unknown) => {
      // Whatever became of the mark, no order has been sent.
      throw new UnreachableError('redis', `could not mark the sale busy (${messageOf(error)})`);
    });
    this.marked.set(saleId, connections);
  }

  private publish(saleId: string, reservations: PackedReservation[]): Promise<Outcome> {
    return this.publisher.publish(saleId, reservations).then(
      () => 'queued',
      (error: unknown) => this.unknown(error),
    );
  }

  private unknown(error: unknown): Refusal {
    report(this.stores.log, "an order's outcome is unknown", error);
    return OUTCOME_UNKNOWN;
  }
}
