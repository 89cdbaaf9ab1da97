// Automatic bans are short and live in the gate alone. screen.lua makes them.
import type { Ban } from '../domain/ban.ts';
import { type Gate, keyOf } from './connect.ts';

/** Those in force, the first to end first. */
export async function listAutoBans(gate: Gate, saleId: string, offset: number, limit: number): Promise<Ban[]> {
  const key = keyOf(saleId, 'auto-bans');
  const targets = await gate.call((client) => client.zrangebyscore(key, Date.now(), '+inf', 'LIMIT', offset, limit));
  const untils = targets.length === 0 ? [] : await gate.call((client) => client.zmscore(key, targets));
  return targets.map((target, index) => ({ target, until: Number(untils[index]) }));
}

/** False if there was none. */
export async function liftAutoBan(gate: Gate, saleId: string, target: string): Promise<boolean> {
  return (await gate.call((client) => client.zrem(keyOf(saleId, 'auto-bans'), target))) === 1;
}
