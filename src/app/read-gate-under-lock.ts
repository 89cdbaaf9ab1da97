import type { Sale } from '../domain/sale.ts';
import type { Gate } from '../gate/connect.ts';
import { type GateTotals, readShards } from '../gate/read-shards.ts';
import type { Db } from '../ledger/connect.ts';
import { catchUp } from './catch-up.ts';

/** The sale's row stays locked meanwhile, so a gate that is far behind is left to the reconciler. */
const STEPS_MAX = 4;

/** Reads the gate of a sale whose row `db` has locked, having caught it up if it is open and a little behind. */
export async function readGateUnderLock(
  gate: Gate,
  db: Db,
  sale: Sale,
  subjects: readonly string[] = [],
): Promise<GateTotals | null> {
  const gateState = await readShards(gate, sale.id, subjects);
  if (!gateState?.account || gateState.version >= sale.version) return gateState;
  for (const shard of gate.shardsOf(sale.id)) await catchUp(gate, db, shard, STEPS_MAX);
  return readShards(gate, sale.id, subjects);
}
