import type { GateAccount } from '../domain/audit.ts';
import type { GateItem, NewItem } from '../domain/sale.ts';
import { StoreError } from '../lib/errors.ts';
import { GATE_FORMAT, type Gate } from './connect.ts';
import { timeOfEntry } from './reserve.ts';

export interface GateState {
  /** Random, and new each time the gate starts from empty. */
  loadId: string;
  version: number;
  /** Null until the gate has caught up and opened. */
  account: GateAccount | null;
  /** Redis's clock, which is the one that opens and ends a sale. */
  now: number;
  queuedOrders: number;
  oldestQueuedAt: number | null;
  /** For the subjects that were asked about, in that order. */
  tallies: number[];
}

type Reply = [
  now: number,
  state: string[],
  records: number,
  queued: number,
  oldest: string,
  tallies: (string | null)[],
];

function itemsOf(fields: ReadonlyMap<string, string>): GateItem[] {
  return (JSON.parse(fields.get('items') ?? '[]') as NewItem[]).map((item, position) => {
    const count = (name: string): number => Number(fields.get(`${name}:${position}`) ?? 0);
    // The stock that `reserve` goes by.
    const stock = Number(fields.get(`item:${item.sku}`)?.split(' ')[1]);
    return {
      ...item,
      stock,
      queued: count('queued'),
      held: count('held'),
      confirmed: count('confirmed'),
      writtenOff: count('writtenOff'),
    };
  });
}

/** Null if the gate is missing. */
export async function readGate(
  gate: Gate,
  saleId: string,
  subjects: readonly string[] = [],
): Promise<GateState | null> {
  const [now, state, records, queuedOrders, oldest, tallies] = await gate.runOnSale<Reply>('read', saleId, subjects);
  const fields = new Map<string, string>();
  for (let index = 0; index < state.length; index += 2) fields.set(state[index] as string, state[index + 1] as string);

  const loadId = fields.get('loadId');
  if (loadId === undefined) return null;
  if (Number(fields.get('format')) !== GATE_FORMAT) {
    throw new StoreError('redis', `the gate of ${saleId} has format ${fields.get('format')}: upgrade this process`);
  }
  const terms = fields.has('open') ? fields.get('terms') : undefined;
  return {
    loadId,
    version: Number(fields.get('version')),
    account: terms
      ? {
          terms: JSON.parse(terms),
          items: itemsOf(fields),
          remaining: Number(fields.get('remaining')),
          settledOrders: records - queuedOrders,
          queuedOrders,
        }
      : null,
    now,
    queuedOrders,
    oldestQueuedAt: oldest ? timeOfEntry(oldest) : null,
    tallies: tallies.map(Number),
  };
}
