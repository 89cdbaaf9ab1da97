import type { Result } from '../domain/commands/result.ts';
import type { Command, OrderCommand, SaleCommand } from '../domain/decide.ts';
import type { Order } from '../domain/order.ts';
import { NO_SUCH_ORDER, noSuchSale, Refusal } from '../domain/refusal.ts';
import { type Batcher, createBatcher } from '../lib/batcher.ts';
import { metrics } from './metrics.ts';
import type { Polls } from './polls.ts';
import { runCommands } from './run-commands.ts';
import type { Stores } from './stores.ts';

const STILL_QUEUED = new Refusal('still_queued', 'The order is not stored yet. Try again in a moment.');

/** Runs the front door's commands, one transaction for all that wait on a sale. */
export class Commands {
  private readonly run: Batcher<string, Command, Result>;

  constructor(
    stores: Stores,
    private readonly polls: Polls,
  ) {
    this.run = createBatcher({
      name: 'the ledger',
      batchSizeMax: 1_000,
      waitingMax: 20_000,
      deadlineMs: 4_000,
      async run(saleId: string, commands: Command[]): Promise<Result[]> {
        metrics.batchSize.observe({ stage: 'commands' }, commands.length);
        const decisions = await runCommands(stores, new Map([[saleId, commands]]));
        return decisions.get(saleId)?.results ?? commands.map(() => noSuchSale(saleId));
      },
    });
  }

  async onSale(saleId: string, command: SaleCommand): Promise<Refusal | null> {
    const result = await this.run(saleId, command);
    return result instanceof Refusal ? result : null;
  }

  async onOrder(saleId: string, command: OrderCommand): Promise<Order | Refusal> {
    const result = (await this.run(saleId, command)) ?? NO_SUCH_ORDER;
    if (result !== NO_SUCH_ORDER) return result;
    return (await this.polls.find(saleId, command.orderId)) === NO_SUCH_ORDER ? NO_SUCH_ORDER : STILL_QUEUED;
  }
}
