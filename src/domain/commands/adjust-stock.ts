import { STOCK_MAX } from '../bounds.ts';
import type { Draft, StockChange } from '../draft.ts';
import { invalid, Refusal } from '../refusal.ts';
import { checkWorth } from '../sale.ts';
import { ARCHIVED } from './lifecycle.ts';
import { NEEDS_GATE } from './result.ts';

export interface AdjustStock extends StockChange {
  kind: 'adjustStock';
  idempotencyKey: string;
}

function earlierChange(draft: Draft, key: string): StockChange | undefined {
  const inThisBatch = draft.actions.find((action) => action.idempotencyKey === key);
  return (inThisBatch?.detail as StockChange | undefined) ?? draft.books.stockChanges.get(key);
}

export function adjustStock(draft: Draft, { sku, delta, idempotencyKey }: AdjustStock): Refusal | null {
  const earlier = earlierChange(draft, idempotencyKey);
  if (earlier) {
    const same = earlier.sku === sku && earlier.delta === delta;
    return same ? null : new Refusal('key_reused', 'This Idempotency-Key was used for another stock change.');
  }
  if (draft.sale.archived) return ARCHIVED;
  if (draft.sale.terms.packet) return new Refusal('wrong_state', "A packet's shares cannot be changed.");
  const item = draft.items.get(sku);
  if (!item) return invalid({ field: 'sku', message: `the sale has no item "${sku}"` });

  const stock = item.stock + delta;
  if (stock > STOCK_MAX) return invalid({ field: 'delta', message: `stock must not exceed ${STOCK_MAX}` });
  const adjusted = draft.sale.items.map((other) => (other === item ? { ...item, stock } : other));
  const tooDear = checkWorth(adjusted, 'delta');
  if (tooDear) return tooDear;

  if (delta < 0) {
    if (!draft.books.queued) return NEEDS_GATE;
    const left = Math.max(0, draft.supply(draft.books.queued).unitsLeft(sku));
    if (left < -delta) return new Refusal('stock_taken', `Units of "${sku}" that are free to remove: ${left}.`);
  }
  item.stock = stock;
  draft.revise({ kind: 'stock', detail: { sku, delta }, idempotencyKey });
  return null;
}
