import { priceLines, queuedOrder } from '../domain/admission.ts';
import { unpackReservation } from '../domain/message.ts';
import type { Order } from '../domain/order.ts';
import type { NewItem, Terms } from '../domain/sale.ts';
import { groupBy } from '../lib/collections.ts';
import type { Gate } from './connect.ts';
import { timeOfEntry } from './reserve.ts';

/** A queued order, or a word for the rest. `loading` is a queued order that the gate has no prices for yet. */
export type Sighting = Order | 'settled' | 'unknown' | 'loading';

type Reply = [
  answers: ('settled' | 'unknown' | [entry: string, request: string])[],
  shards: string | null,
  terms?: string,
  items?: string,
];

function sightingsOf(saleId: string, [answers, , termsJson, itemsJson]: Reply): Sighting[] {
  const terms: Terms | null = JSON.parse(termsJson ?? 'null');
  const items = new Map((JSON.parse(itemsJson ?? '[]') as NewItem[]).map((item) => [item.sku, item]));
  return answers.map((answer) => {
    if (typeof answer === 'string') return answer;
    if (!terms) return 'loading';
    const reservation = unpackReservation({ reservedAt: timeOfEntry(answer[0]), request: answer[1] });
    return queuedOrder(saleId, terms, reservation, priceLines(items, reservation.lines) ?? []);
  });
}

export async function lookUp(gate: Gate, saleId: string, orderIds: readonly string[]): Promise<Sighting[]> {
  const assumed = gate.shardsOf(saleId).length;
  const sightings = new Map<string | undefined, Sighting>();
  const ask = async ([gateId, ids]: [string, string[]]): Promise<void> => {
    const reply = await gate.runOnGate<Reply>('look-up', gateId, ids);
    if (reply[1]) gate.shardsOf(saleId, Number(reply[1]));
    for (const [index, sighting] of sightingsOf(saleId, reply).entries()) sightings.set(ids[index], sighting);
  };
  await Promise.all([...groupBy(orderIds, (id) => gate.gateIdOf(saleId, id))].map(ask));
  if (gate.shardsOf(saleId).length !== assumed) return lookUp(gate, saleId, orderIds);
  return orderIds.map((id) => sightings.get(id) as Sighting);
}
