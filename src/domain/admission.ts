// Who may have units. The ledger runs these rules; reserve.lua repeats them, and a property test holds the two together.
import { limitOf } from './identity.ts';
import { type Line, type Order, type PricedLine, type Reservation, unitsOf } from './order.ts';
import type { Limits, NewItem, Terms } from './sale.ts';

export interface Supply {
  limits: Limits;
  unitsLeft(sku: string): number;
  /** The subject's units in live orders. */
  tally(subject: string): number;
}

/** Why these lines cannot be had, or null if they can. Limits take precedence over stock. */
export function shortfallOf(
  supply: Supply,
  lines: readonly Line[],
  subjects: readonly string[],
): 'limit_reached' | 'sold_out' | null {
  const units = unitsOf(lines);
  for (const subject of subjects) {
    const limit = limitOf(supply.limits, subject);
    if (limit !== undefined && supply.tally(subject) + units > limit) return 'limit_reached';
  }
  return lines.some(({ sku, quantity }) => supply.unitsLeft(sku) < quantity) ? 'sold_out' : null;
}

/** Null if the lines do not name this sale's items, each once. */
export function priceLines(items: ReadonlyMap<string, NewItem>, lines: readonly Line[]): PricedLine[] | null {
  if (lines.length === 0) {
    const [only] = items.values();
    return only && items.size === 1 ? [{ sku: only.sku, quantity: 1, price: only.price }] : null;
  }
  const priced: PricedLine[] = [];
  for (const { sku, quantity } of lines) {
    const item = items.get(sku);
    if (!item || priced.some((line) => line.sku === sku)) return null;
    priced.push({ sku, quantity, price: item.price });
  }
  return priced;
}

export function queuedOrder(saleId: string, terms: Terms, reservation: Reservation, lines: PricedLine[]): Order {
  return {
    id: reservation.id,
    saleId,
    buyerId: reservation.buyerId,
    status: 'queued',
    lines,
    amount: terms.packet ? null : lines.reduce((sum, { price, quantity }) => sum + price * quantity, 0),
    currency: terms.currency,
    expiresAt: null,
    reason: null,
    payments: [],
    writtenOff: false,
    metadata: reservation.metadata,
    subjects: reservation.subjects,
    requestHash: reservation.requestHash,
    placedVersion: 0,
    version: 0,
    createdAt: reservation.reservedAt,
  };
}
