import type { OrderRequest, OrderStatus } from '../domain/order.ts';
import { invalid, Refusal } from '../domain/refusal.ts';
import type { Answer } from '../gate/reserve.ts';

export const ENDED = new Refusal('ended', 'The sale has ended.');
const KEY_REUSED = new Refusal('key_reused', 'This Idempotency-Key was used for another order.');
const ITEMS_REQUIRED = invalid({ field: 'items', message: 'is required, because the sale has several items' });
const NOT_STARTED = new Refusal('not_started', 'The sale has not started.');
const PAUSED = new Refusal('paused', 'The sale is paused.');
const OVERLOADED = new Refusal('overloaded', 'Too many orders are waiting to be stored. Try again in a moment.');

const BANNED = new Refusal('banned', 'This buyer or IP address is banned from the sale.');
const CHALLENGE_REQUIRED = new Refusal(
  'challenge_required',
  'The order needs a pass for this sale and buyer that has not expired.',
);
const REQUIRED: Record<string, Refusal> = {
  clientIp: invalid({ field: 'clientIp', message: 'is required, because the sale has a rate limit per IP address' }),
  perAddress: invalid({
    field: 'address',
    message: 'is required, with letters or digits, because the sale limits by it',
  }),
  perPhone: invalid({
    field: 'phone',
    message:
      'is required, because the sale limits by it: a whole number, with its country code unless the sale has a phoneCountry',
  }),
};

function soldOut(what: string, mayReturn: boolean): Refusal {
  const rest = mayReturn ? ' Some are only held, and may return.' : '';
  return new Refusal('sold_out', `Too few units${what} are left.${rest}`, { mayReturn });
}
const SOLD_OUT = soldOut('', false);
const ALL_HELD = soldOut('', true);

/** A shard's answer that decides nothing yet. */
export class Detour {
  /** `shortAt` is the shard's version if it has too few units, and null if the order belongs to another shard. */
  constructor(readonly shortAt: number | null) {}
}

/** Puts the gate's answer in words. */
export function outcomeOf(
  [verdict, about]: Answer,
  { lines }: OrderRequest,
): OrderStatus | Refusal | Detour | 'not_loaded' {
  switch (verdict) {
    case 'misrouted':
      return new Detour(null);
    case 'short':
      return new Detour(Number(about));
    case 'sold_out':
    case 'all_held':
      if (lines.length > 1) return soldOut(` of "${lines[Number(about)]?.sku}"`, verdict === 'all_held');
      return verdict === 'all_held' ? ALL_HELD : SOLD_OUT;
    case 'limit_reached':
      return new Refusal('limit_reached', `The order would exceed the sale's ${about} limit.`);
    case 'unknown_sku':
      return invalid({ field: `items.${about}.sku`, message: `the sale has no item "${lines[Number(about)]?.sku}"` });
    case 'rate_limited':
      return new Refusal('rate_limited', `Too many requests. The next can pass in ${about} ms.`, {
        retryAfterMs: Number(about),
      });
    case 'banned':
      return BANNED;
    case 'challenge_required':
      return CHALLENGE_REQUIRED;
    case 'required':
      return REQUIRED[about as string] as Refusal;
    case 'items_required':
      return ITEMS_REQUIRED;
    case 'key_reused':
      return KEY_REUSED;
    case 'ended':
      return ENDED;
    case 'not_started':
      return NOT_STARTED;
    case 'paused':
      return PAUSED;
    case 'overloaded':
      return OVERLOADED;
    default:
      return verdict;
  }
}
