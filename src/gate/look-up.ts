import { priceLines, queuedOrder } from '../domain/admission.ts';
import { unpackReservation } from '../domain/message.ts';
import type { Order } from '../domain/order.ts';
import type { NewItem, Terms } from '../domain/sale.ts';
import type { Gate } from './connect.ts';
import { timeOfEntry } from './reserve.ts';

/** A queued order, or a word for the rest. `loading` is a queued order that the gate has no prices for yet. */
export type Sighting = Order | 'settled' | 'unknown' | 'loading';

type Reply = [answers: ('settled' | 'unknown' | [entry: string, request: string])[], terms?: string, items?: string];

export async function lookUp(gate: Gate, saleId: string, orderIds: readonly string[]): Promise<Sighting[]> {
  const [answers, termsJson, itemsJson] = await gate.runOnSale<Reply>('look-up', saleId, orderIds);
  const terms: Terms | null = JSON.parse(termsJson ?? 'null');
  const items = new Map((JSON.parse(itemsJson ?? '[]') as NewItem[]).map((item) => [item.sku, item]));
  return answers.map((answer) => {
    if (typeof answer === 'string') return answer;
    if (!terms) return 'loading';
    const reservation = unpackReservation({ reservedAt: timeOfEntry(answer[0]), request: answer[1] });
    return queuedOrder(saleId, terms, reservation, priceLines(items, reservation.lines) ?? []);
  });
}
