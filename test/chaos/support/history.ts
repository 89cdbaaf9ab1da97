// What a run showed from the outside, and the checker that holds it to the promises.

export interface Attempt {
  saleId: string;
  buyerId: string;
  key: string;
  outcome: 'accepted' | 'refused' | 'unknown';
  id?: string;
  code?: string;
  sentAt: number;
  answeredAt: number;
}

export interface Row {
  id: string;
  saleId: string;
  buyerId: string;
  key: string;
  status: string;
  units: number;
  writtenOff: boolean;
  paymentRefs: string[];
}

export interface SaleHistory {
  id: string;
  stock: number;
  perBuyer: number;
  /** Whether demand can ever reach its stock. */
  scarce: boolean;
  /** Each change of an order's status, in the order of the sale's versions. */
  changes: { id: string; status: string }[];
  balanced: boolean;
  /** How many units could still be bought once all was quiet. */
  boughtAfterwards: number;
}

export interface History {
  attempts: Attempt[];
  /** Every answer, to any request. */
  answers: { status: number; ms: number }[];
  sightings: { id: string; status: string }[];
  /** Those that were answered 200 or refund_due. */
  payments: { id: string; paymentRef: string }[];
  /** The status that a poll gave in the end, for each accepted order. */
  polled: Record<string, string | undefined>;
  rows: Row[];
  sales: SaleHistory[];
  faults: { name: string; fired: boolean }[];
  redisLostData: boolean;
  /** How long the test itself was kept off the CPU, which its stopwatch would blame on Rushgate. */
  stallMs: number;
}

const isLive = (status?: string) => status === 'held' || status === 'confirmed';

function* checkSale(sale: SaleHistory, rows: Map<string, Row>) {
  const statuses = new Map<string, string>();
  const byBuyer = new Map<string, number>();
  let taken = 0;
  for (const { id, status } of sale.changes) {
    const row = rows.get(id);
    if (!row) {
      yield `P2: ${id} has an event and no row`;
      continue;
    }
    const move = (Number(isLive(status)) - Number(isLive(statuses.get(id)))) * row.units;
    statuses.set(id, status);
    if (!(status === 'refunded' && row.writtenOff)) taken += move;
    byBuyer.set(row.buyerId, (byBuyer.get(row.buyerId) ?? 0) + move);
    if (taken > sale.stock) yield `P1: ${sale.id} had ${taken} of ${sale.stock} units out`;
    if (byBuyer.get(row.buyerId) > sale.perBuyer) yield `P1: ${row.buyerId} was over the limit`;
  }
  const own = [...rows.values()].filter(({ saleId }) => saleId === sale.id);
  for (const { id, status } of own)
    if (statuses.get(id) !== status) yield `P1: ${id} became ${status} without an event`;
  if (!sale.balanced) yield `P4: the audit of ${sale.id} does not balance`;
  if (sale.boughtAfterwards !== sale.stock - taken) {
    yield `${sale.boughtAfterwards < sale.stock - taken ? 'P4' : 'P1'}: ${sale.stock - taken} units were left, and ${sale.boughtAfterwards} could be bought`;
  }
  if (!own.some(({ status }) => status !== 'rejected')) yield `run: ${sale.id} sold nothing`;
}

function* checkAttempts({ attempts, polled, sales, redisLostData }: History, rows: Map<string, Row>) {
  const scarce = new Set(sales.filter((sale) => sale.scarce).map(({ id }) => id));
  const firstAccepted = new Map<string, Attempt>();
  for (const attempt of attempts.toSorted((a, b) => a.answeredAt - b.answeredAt)) {
    const { saleId, key, id, code, outcome } = attempt;
    const first = firstAccepted.get(key);
    if (code === 'sold_out' && !scarce.has(saleId)) yield `P6: ${key} was told "sold out" with stock to spare`;
    if (outcome === 'refused' && first?.answeredAt < attempt.sentAt && !redisLostData)
      yield `P5: the winner ${key} was told ${code}`;
    if (outcome !== 'accepted') continue;
    if (first && first.id !== id) yield `P5: ${key} got two ids`;
    if (!first) firstAccepted.set(key, attempt);
    const status = rows.get(id)?.status;
    if (!status || !polled[id] || polled[id] === 'queued')
      yield `P3: ${key} was accepted, is ${status} in the ledger, and polls as ${polled[id]}`;
    // Only the scarce sale has late payments, which may race a queued order.
    if (status === 'rejected' && !redisLostData && !scarce.has(saleId)) yield `P3: ${key} was rejected for no cause`;
  }
  const stored = new Set<string>();
  const sent = new Set(attempts.map(({ key }) => key));
  for (const { key } of rows.values()) {
    if (stored.has(key) || !sent.has(key)) yield `P5: ${key} has an order too many`;
    stored.add(key);
  }
}

/** Each broken promise. Empty if all were kept. */
export function violationsOf(history: History) {
  const rows = new Map(history.rows.map((row) => [row.id, row]));
  const violations = [...history.sales.flatMap((sale) => [...checkSale(sale, rows)]), ...checkAttempts(history, rows)];
  for (const { id, status } of history.sightings) {
    const now = rows.get(id)?.status ?? 'rejected';
    const kept = status === 'confirmed' ? now === 'confirmed' || now === 'refunded' : now !== 'rejected';
    if (isLive(status) && !kept) violations.push(`P2: ${id} was shown as ${status}, and is ${rows.get(id)?.status}`);
  }
  for (const { id, paymentRef } of history.payments) {
    if (!rows.get(id)?.paymentRefs.includes(paymentRef)) violations.push(`P2: payment ${paymentRef} is not recorded`);
  }
  for (const { status, ms } of history.answers) {
    if (ms > 5_000 + history.stallMs) violations.push(`P6: an answer took ${Math.round(ms)} ms`);
    if (status >= 500 && status !== 503) violations.push(`P6: an answer was ${status}`);
  }
  for (const { name, fired } of history.faults) if (!fired) violations.push(`run: the fault "${name}" never fired`);
  return violations;
}
