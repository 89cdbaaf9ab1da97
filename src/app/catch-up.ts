import { gateFindings } from '../domain/audit.ts';
import type { Sale } from '../domain/sale.ts';
import { apply, dropGate, resetGate } from '../gate/apply.ts';
import type { Gate } from '../gate/connect.ts';
import { type GateState, readGate } from '../gate/read.ts';
import type { Db } from '../ledger/connect.ts';
import { readChanges } from '../ledger/read-changes.ts';

/** Holds Redis for about 10 ms. */
const PAGE_ROWS = 2_000;

export type Standing =
  /** `behind`: the steps ran out first. `gone`: the sale is archived or unknown, and has no gate. */
  { is: 'current' | 'behind' | 'gone' } | { is: 'diverged'; gateState: GateState; sale: Sale; findings: string[] };

/** How a gate contradicts a ledger that was read after it. Being behind is no contradiction. */
export function contradictions(gateState: GateState, sale: Sale): string[] {
  const { version, account } = gateState;
  if (version > sale.version) return [`The gate is at version ${version}, ahead of the ledger's ${sale.version}.`];
  return version === sale.version && account ? gateFindings(sale, account) : [];
}

/** Brings a gate at least up to the ledger as it is now, making and opening the gate if it is missing. */
export async function catchUp(gate: Gate, db: Db, saleId: string, stepsMax: number): Promise<Standing> {
  let target = Number.POSITIVE_INFINITY;
  for (let step = 0; step < stepsMax; step++) {
    // The gate is read first. A snapshot from before it was emptied may lack orders, and must never open it.
    const gateState = await readGate(gate, saleId);
    if (gateState?.account && gateState.version >= target) return { is: 'current' };
    const { sale, orders, bans } = await readChanges(db, saleId, gateState?.version ?? 0, gateState ? PAGE_ROWS : 0);

    if (!sale || sale.archived) {
      if (!gateState || (await dropGate(gate, saleId, gateState))) return { is: 'gone' };
      continue;
    }
    if (!gateState) {
      await resetGate(gate, saleId, null);
      continue;
    }
    const findings = contradictions(gateState, sale);
    if (findings.length > 0) return { is: 'diverged', gateState, sale, findings };
    if (gateState.account && gateState.version === sale.version) return { is: 'current' };

    target = Math.min(target, sale.version);
    const ends = [orders, bans].flatMap((rows) => rows[PAGE_ROWS - 1]?.version ?? []);
    const cut = ends.length > 0;
    const to = Math.min(sale.version, ...ends);
    const applied = await apply(gate, {
      sale,
      from: gateState.version,
      to,
      orders: orders.filter(({ version }) => version <= to),
      bans: bans.filter(({ version }) => version <= to),
      withRules: true,
      openAs: cut ? undefined : gateState.loadId,
    });
    if (applied && !cut && gateState.account) return { is: 'current' };
  }
  return { is: 'behind' };
}
