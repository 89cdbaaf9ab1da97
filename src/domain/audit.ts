// Three accounts of one sale must agree: its order rows, the ledger's counters, and the gate.
import { isDeepStrictEqual } from 'node:util';
import { counterOf, type Line, type OrderStatus, unitsOf } from './order.ts';
import { COUNTERS, type GateItem, type Sale, type Terms } from './sale.ts';

/** The gate's account, at one version of the ledger. */
export interface GateAccount {
  terms: Terms;
  items: GateItem[];
  remaining: number;
  settledOrders: number;
  queuedOrders: number;
}

/** The order rows, counted afresh in the same snapshot as the sale's counters. */
export interface Recount {
  sale: Sale;
  groups: { status: OrderStatus; writtenOff: boolean; lines: Line[]; orders: number; amount: number }[];
  /** The sum of all buyers' tallies. */
  buyerUnits: number;
}

/** How a gate differs from the ledger at the same version. Empty when they agree. */
export function gateFindings(sale: Sale, gate: GateAccount): string[] {
  const findings: string[] = [];
  if (!isDeepStrictEqual(gate.terms, sale.terms)) findings.push('The gate has other terms than the ledger.');
  if (gate.remaining !== sale.remaining) findings.push('The gate has another remainder than the ledger.');
  if (gate.settledOrders !== sale.orderCount) {
    findings.push(`The gate has ${gate.settledOrders} settled orders, the ledger ${sale.orderCount}.`);
  }
  const queuedUnits = gate.items.reduce((sum, { queued }) => sum + queued, 0);
  if (queuedUnits < gate.queuedOrders || (gate.queuedOrders === 0 && queuedUnits > 0)) {
    findings.push(`The gate counts ${queuedUnits} queued units for ${gate.queuedOrders} queued orders.`);
  }
  sale.items.forEach((item, position) => {
    for (const name of ['stock', ...COUNTERS] as const) {
      const atGate = gate.items[position]?.[name];
      if (atGate !== item[name])
        findings.push(`"${item.sku}": ${name} is ${atGate} at the gate, ${item[name]} in the ledger.`);
    }
  });
  return findings;
}

/** How the ledger's counters differ from its own rows. Empty when they agree. */
export function ledgerFindings({ sale, groups, buyerUnits }: Recount): string[] {
  const counted = new Map<string, number>();
  let orderCount = 0;
  let liveUnits = 0;
  for (const group of groups) {
    orderCount += group.orders;
    const counter = counterOf(group);
    if (!counter) continue;
    if (counter !== 'writtenOff') liveUnits += unitsOf(group.lines) * group.orders;
    for (const { sku, quantity } of group.lines) {
      counted.set(`${counter} ${sku}`, (counted.get(`${counter} ${sku}`) ?? 0) + quantity * group.orders);
    }
  }
  const findings: string[] = [];
  if (orderCount !== sale.orderCount)
    findings.push(`There are ${orderCount} order rows, and ${sale.orderCount} were stored.`);
  if (liveUnits !== buyerUnits)
    findings.push(`Live orders hold ${liveUnits} units, and buyers' tallies ${buyerUnits}.`);
  const drawn = groups.reduce((sum, { amount }) => sum + amount, 0);
  if (sale.terms.packet && drawn + sale.remaining !== sale.terms.packet.amount) {
    findings.push(`The shares add up to ${drawn} and ${sale.remaining} remains, of ${sale.terms.packet.amount}.`);
  }
  for (const item of sale.items) {
    for (const name of COUNTERS) {
      const inRows = counted.get(`${name} ${item.sku}`) ?? 0;
      if (inRows !== item[name])
        findings.push(`"${item.sku}": ${name} is ${inRows} in the order rows, ${item[name]} by the counter.`);
    }
  }
  return findings;
}
