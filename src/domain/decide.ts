import { type AdjustStock, adjustStock } from './commands/adjust-stock.ts';
import { changeBan, type LiftBan, type SetBan } from './commands/ban.ts';
import { type Confirm, confirm } from './commands/confirm.ts';
import { type Erase, erase } from './commands/erase.ts';
import { type Cancel, cancel, type Expire, type Extend, expire, extend } from './commands/hold.ts';
import { type AnnounceEnd, type Archive, announceEnd, archive, type Edit, edit } from './commands/lifecycle.ts';
import { type Place, place } from './commands/place.ts';
import { type Refund, type ReturnPayment, refund, returnPayment } from './commands/refund.ts';
import type { Result } from './commands/result.ts';
import { type Books, Draft } from './draft.ts';
import type { Random } from './packet.ts';
import { NO_SUCH_ORDER } from './refusal.ts';

export type OrderCommand = Confirm | Extend | Cancel | Expire | Refund | ReturnPayment | Erase;
export type SaleCommand = AdjustStock | Edit | AnnounceEnd | Archive | SetBan | LiftBan;
export type Command = Place | OrderCommand | SaleCommand;

export interface Decision {
  draft: Draft;
  /** One per command, in the same order. */
  results: Result[];
}

/** The state machine. It is pure, so it can be run again on the same books. */
export function decide(books: Books, commands: readonly Command[], now: number, random: Random): Decision {
  const draft = new Draft(books, now, random);
  return { draft, results: commands.map((command) => run(draft, command)) };
}

function run(draft: Draft, command: Command): Result {
  switch (command.kind) {
    case 'place':
      return place(draft, command);
    case 'adjustStock':
      return adjustStock(draft, command);
    case 'edit':
      return edit(draft, command);
    case 'announceEnd':
      return announceEnd(draft);
    case 'archive':
      return archive(draft);
    case 'ban':
    case 'lift':
      return changeBan(draft, command);
    default:
      return runOnOrder(draft, command);
  }
}

function runOnOrder(draft: Draft, command: OrderCommand): Result {
  const order = draft.order(command.orderId);
  if (!order) return NO_SUCH_ORDER;
  switch (command.kind) {
    case 'confirm':
      return confirm(draft, order, command);
    case 'extend':
      return extend(draft, order, command);
    case 'cancel':
      return cancel(draft, order);
    case 'expire':
      return expire(draft, order);
    case 'refund':
      return refund(draft, order, command);
    case 'returnPayment':
      return returnPayment(draft, order, command);
    case 'erase':
      return erase(draft, order);
  }
}
