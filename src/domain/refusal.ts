export type RefusalCode =
  | 'malformed'
  | 'key_required'
  | 'too_large'
  | 'invalid'
  | 'key_reused'
  | 'unauthorized'
  | 'forbidden'
  | 'banned'
  | 'challenge_required'
  | 'rate_limited'
  | 'not_found'
  | 'wrong_method'
  | 'sold_out'
  | 'not_started'
  | 'ended'
  | 'paused'
  | 'limit_reached'
  | 'sale_exists'
  | 'stock_taken'
  | 'still_queued'
  | 'wrong_state'
  | 'refund_due'
  | 'sale_loading'
  | 'overloaded'
  | 'unavailable'
  | 'outcome_unknown'
  | 'internal';

export interface FieldError {
  field: string;
  message: string;
}

/** An expected "no". It is a value and never thrown: most answers in a flash sale are one. */
export class Refusal {
  constructor(
    readonly code: RefusalCode,
    readonly detail: string,
    readonly extra?: { mayReturn?: boolean; errors?: FieldError[]; retryAfterMs?: number },
  ) {}
}

export function invalid(...errors: FieldError[]): Refusal {
  return new Refusal('invalid', errors.map(({ field, message }) => `${field}: ${message}`).join('; '), { errors });
}

export function noSuchSale(saleId: string): Refusal {
  return new Refusal('not_found', `There is no sale "${saleId}".`);
}

export const NO_SUCH_ORDER = new Refusal('not_found', 'This sale has no such order.');
export const SALE_LOADING = new Refusal('sale_loading', 'The sale is being loaded into Redis. Try again in a moment.');
