import { gateFindings } from '../domain/audit.ts';
import type { Sale } from '../domain/sale.ts';
import { apply, dropGate, resetGate } from '../gate/apply.ts';
import type { Gate } from '../gate/connect.ts';
import type { Shard } from '../gate/placement.ts';
import { type GateState, readGate } from '../gate/read.ts';
import type { GateTotals } from '../gate/read-shards.ts';
import type { Db } from '../ledger/connect.ts';
import { readChanges } from '../ledger/read-changes.ts';

/** Holds Redis for about 10 ms. */
const PAGE_ROWS = 2_000;

export type Standing =
  /** `behind`: the steps ran out first. `gone`: the sale is archived or unknown, and has no gate. */
  { is: 'current' | 'behind' | 'gone' } | { is: 'diverged'; gates: GateState[]; sale: Sale; findings: string[] };

/** How gates contradict a ledger that was read after them. Being behind is no contradiction. */
export function contradictions(
  { shards, version, account }: Pick<GateTotals, 'version' | 'account'> & { shards: GateState[] },
  sale: Sale,
): string[] {
  const furthest = Math.max(...shards.map((shard) => shard.version));
  if (furthest > sale.version) return [`The gate is at version ${furthest}, ahead of the ledger's ${sale.version}.`];
  // The ledger counts the whole sale, so only all its shards together can be compared with it.
  return account && version === sale.version && shards.length === sale.terms.shards ? gateFindings(sale, account) : [];
}

/**
 * Brings a gate at least up to the ledger as it is now, making it if it is missing. It opens a sale's only gate, but one
 * of several shards only under the load id that `openShardAs` names.
 */
export async function catchUp(
  gate: Gate,
  db: Db,
  shard: Shard,
  stepsMax: number,
  openShardAs?: string,
): Promise<Standing> {
  const { gateId } = shard;
  let target = Number.POSITIVE_INFINITY;
  for (let step = 0; step < stepsMax; step++) {
    // The gate is read first. A snapshot from before it was emptied may lack orders, and must never open it.
    const gateState = await readGate(gate, gateId);
    if (gateState?.account && gateState.version >= target) return { is: 'current' };
    const { sale, orders, bans } = await readChanges(db, shard, gateState?.version ?? 0, gateState ? PAGE_ROWS : 0);

    if (!sale || sale.archived) {
      if (!gateState || (await dropGate(gate, gateId, gateState))) return { is: 'gone' };
      continue;
    }
    if (!gateState) {
      await resetGate(gate, shard, null);
      continue;
    }
    const findings = contradictions({ ...gateState, shards: [gateState] }, sale);
    if (findings.length > 0) return { is: 'diverged', gates: [gateState], sale, findings };
    const opens = !gateState.account && (shard.count === 1 || openShardAs === gateState.loadId);
    if (!opens && gateState.version === sale.version) return { is: 'current' };

    target = Math.min(target, sale.version);
    const ends = [orders, bans].flatMap((rows) => rows[PAGE_ROWS - 1]?.version ?? []);
    const cut = ends.length > 0;
    const to = Math.min(sale.version, ...ends);
    const applied = await apply(gate, shard, {
      sale,
      from: gateState.version,
      to,
      orders: orders.filter(({ version }) => version <= to),
      bans: bans.filter(({ version }) => version <= to),
      withRules: true,
      openAs: opens && !cut ? gateState.loadId : undefined,
    });
    if (applied && !cut && !opens) return { is: 'current' };
  }
  return { is: 'behind' };
}
