import { type Loan, planLoans, totalsToCopy, type Want } from '../domain/shards.ts';
import type { Gate } from './connect.ts';
import type { ShardState } from './read-shards.ts';

function argsOf({ from, to, position, units }: Loan): number[] {
  return [from, to, position, units];
}

export function loansAreSettled(shards: readonly ShardState[]): boolean {
  return totalsToCopy(shards).size === 0 && planLoans(shards, []).length === 0;
}

/**
 * Finishes loans that were cut short, then makes those that overdrawn shards and `wants` need. The donor gives first and
 * the borrower copies its total, so neither a crash between the two nor a repeat creates a unit.
 */
export async function settleLoans(
  gate: Gate,
  shards: readonly ShardState[],
  wants: readonly Want[] = [],
): Promise<void> {
  const gateIds = new Map(shards.map(({ index, gateId }) => [index, gateId]));
  const copy = (index: number, totals: Loan[]): Promise<void> =>
    gate.runOnGate('copy-loans', gateIds.get(index) as string, [index, ...totals.flatMap(argsOf)]);
  async function lend(loan: Loan): Promise<void> {
    const total = await gate.runOnGate<number>('lend', gateIds.get(loan.from) as string, argsOf(loan));
    await copy(loan.to, [{ ...loan, units: total }]);
  }
  await Promise.all([...totalsToCopy(shards)].map(([index, totals]) => copy(index, totals)));
  await Promise.all(planLoans(shards, wants).map(lend));
}
