import { readFileSync } from 'node:fs';
import { RATE_LIMITS_MAX } from '../domain/bounds.ts';
import type { Log } from '../lib/log.ts';
import { RedisLink } from '../lib/redis.ts';

/** The layout of a gate's keys and records. */
export const GATE_FORMAT = 1;
/** Carries the ids of orders that have just stopped being queued. */
export const SETTLED_CHANNEL = 'rushgate:settled';

const SALE_KEYS = ['state', 'orders', 'tallies', 'outbox', 'bans', 'auto-bans'] as const;
const METER_KEYS = Array.from(
  { length: RATE_LIMITS_MAX + 1 },
  (_, slot) => [`meter:${slot}`, `meter:${slot}:stale`] as const,
).flat();
const SALE_SCRIPTS = ['reserve', 'apply', 'reset', 'drop', 'read', 'look-up'] as const;
type Script = (typeof SALE_SCRIPTS)[number] | 'clear-busy';

type Part = (typeof SALE_KEYS | typeof METER_KEYS)[number];

const ALL_KEYS = [...SALE_KEYS, ...METER_KEYS];

function partsOf(script: Script): readonly Part[] {
  return script === 'reserve' || script === 'drop' ? ALL_KEYS : SALE_KEYS;
}

/** The braces put all of a sale's keys in one Redis Cluster slot. */
export function keyOf(saleId: string, part: Part): string {
  return `rushgate:{${saleId}}:${part}`;
}

export function sourceOf(name: string): string {
  const source = readFileSync(new URL(`scripts/${name}.lua`, import.meta.url), 'utf8');
  return source.replace(/^--@include (.+)$/gm, (_line: string, part: string) => sourceOf(part));
}

export class Gate extends RedisLink {
  constructor(url: string, log: Log) {
    super('redis', url, log);
    for (const name of SALE_SCRIPTS) this.define(name, partsOf(name).length);
    this.define('clear-busy', 1);
  }

  run<Reply>(script: Script, keysAndArgs: readonly (string | number)[]): Promise<Reply> {
    type Commands = Record<string, (args: readonly (string | number)[]) => Promise<Reply>>;
    return this.call((client) => (client as unknown as Commands)[`gate:${script}`]?.(keysAndArgs) as Promise<Reply>);
  }

  runOnSale<Reply>(script: Script, saleId: string, args: readonly (string | number)[]): Promise<Reply> {
    return this.run(script, [...partsOf(script).map((part) => keyOf(saleId, part)), ...args]);
  }

  private define(script: Script, numberOfKeys: number): void {
    this.client.defineCommand(`gate:${script}`, { lua: sourceOf(script), numberOfKeys });
  }
}
