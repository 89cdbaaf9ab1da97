// Automatic bans are short and live in the gate alone. screen.lua makes them.

import type { Ban } from '../domain/ban.ts';
import { type Gate, keyOf } from './connect.ts';
import type { Shard } from './placement.ts';

async function firstBansOf(gate: Gate, gateId: string, count: number): Promise<Ban[]> {
  const key = keyOf(gateId, 'auto-bans');
  const targets = await gate.call((client) => client.zrangebyscore(key, Date.now(), '+inf', 'LIMIT', 0, count));
  const untils = targets.length === 0 ? [] : await gate.call((client) => client.zmscore(key, targets));
  return targets.map((target, index) => ({ target, until: Number(untils[index]) }));
}

/** Those in force, the first to end first. An IP address is listed once for each shard that has banned it. */
export async function listAutoBans(
  gate: Gate,
  shards: readonly Shard[],
  offset: number,
  limit: number,
): Promise<Ban[]> {
  const lists = await Promise.all(shards.map(({ gateId }) => firstBansOf(gate, gateId, offset + limit)));
  return lists
    .flat()
    .sort((a, b) => a.until - b.until)
    .slice(offset, offset + limit);
}

/** False if there was none. */
export async function liftAutoBan(gate: Gate, shards: readonly Shard[], target: string): Promise<boolean> {
  const lift = ({ gateId }: Shard): Promise<number> =>
    gate.call((client) => client.zrem(keyOf(gateId, 'auto-bans'), target));
  return (await Promise.all(shards.map(lift))).includes(1);
}
