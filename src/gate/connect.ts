import { readFileSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { RATE_LIMITS_MAX } from '../domain/bounds.ts';
import { shardOfOrder } from '../domain/shards.ts';
import type { Log } from '../lib/log.ts';
import { RedisLink } from '../lib/redis.ts';
import { type Shard, shardsOf } from './placement.ts';

/** The layout of a gate's keys and records. */
export const GATE_FORMAT = 1;
/** Carries the ids of orders that have just stopped being queued. */
export const SETTLED_CHANNEL = 'rushgate:settled';

const GATE_KEYS = ['state', 'orders', 'tallies', 'outbox', 'bans', 'auto-bans', 'loans'] as const;
const METER_KEYS = Array.from(
  { length: RATE_LIMITS_MAX + 1 },
  (_, slot) => [`meter:${slot}`, `meter:${slot}:stale`] as const,
).flat();
const GATE_SCRIPTS = ['reserve', 'apply', 'reset', 'drop', 'read', 'look-up', 'lend', 'copy-loans'] as const;
type Script = (typeof GATE_SCRIPTS)[number] | 'clear-busy';

type Part = (typeof GATE_KEYS | typeof METER_KEYS)[number];

const ALL_KEYS = [...GATE_KEYS, ...METER_KEYS];

function partsOf(script: Script): readonly Part[] {
  return script === 'reserve' || script === 'drop' ? ALL_KEYS : GATE_KEYS;
}

/** The braces put all of a gate's keys in one Redis Cluster slot. */
export function keyOf(gateId: string, part: Part): string {
  return `rushgate:{${gateId}}:${part}`;
}

export function sourceOf(name: string): string {
  const source = readFileSync(new URL(`scripts/${name}.lua`, import.meta.url), 'utf8');
  return source.replace(/^--@include (.+)$/gm, (_line: string, part: string) => sourceOf(part));
}

export class Gate extends RedisLink {
  private readonly sharded = new LRUCache<string, Shard[]>({ max: 10_000 });

  constructor(url: string, log: Log) {
    super('redis', url, log);
    for (const name of GATE_SCRIPTS) this.define(name, partsOf(name).length);
    this.define('clear-busy', 1);
  }

  /** A sale's gates. It counts as unsharded until someone who has seen its terms passes their `count`. */
  shardsOf(saleId: string, count?: number): Shard[] {
    const known = this.sharded.get(saleId);
    if (known && known.length === (count ?? known.length)) return known;
    const shards = shardsOf(saleId, count ?? 1);
    this.sharded.set(saleId, shards.length > 1 ? shards : undefined);
    return shards;
  }

  gateIdOf(saleId: string, orderId: string): string {
    const shards = this.sharded.get(saleId);
    return shards?.[shardOfOrder(orderId, shards.length)]?.gateId ?? saleId;
  }

  run<Reply>(script: Script, keysAndArgs: readonly (string | number)[]): Promise<Reply> {
    type Commands = Record<string, (args: readonly (string | number)[]) => Promise<Reply>>;
    return this.call((client) => (client as unknown as Commands)[`gate:${script}`]?.(keysAndArgs) as Promise<Reply>);
  }

  runOnGate<Reply>(script: Script, gateId: string, args: readonly (string | number)[]): Promise<Reply> {
    return this.run(script, [...partsOf(script).map((part) => keyOf(gateId, part)), ...args]);
  }

  private define(script: Script, numberOfKeys: number): void {
    this.client.defineCommand(`gate:${script}`, { lua: sourceOf(script), numberOfKeys });
  }
}
