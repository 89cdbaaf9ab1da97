import type { Redis } from 'ioredis';
import type pg from 'pg';

export interface Parts {
  redisUrl: string;
  databaseUrl: string;
  redis: Redis;
  pool: pg.Pool;
  /** Runs inside the critical section. */
  work(): void;
}

/** `busy`: it lost a race or found the lock taken, and gave up. */
export type Outcome = 'ordered' | 'sold_out' | 'busy';
export type Buy = (sale: string, buyer: string) => Promise<Outcome>;

export interface Strategy {
  name: string;
  /** Where its stock and its orders are. */
  stockIn: 'redis' | 'postgres';
  ordersIn: 'redis' | 'postgres';
  open(parts: Parts): Buy | Promise<Buy>;
}

export const SCHEMA = `
  CREATE TABLE stock (sale text PRIMARY KEY, units integer NOT NULL, version integer NOT NULL DEFAULT 0);
  CREATE TABLE placed (sale text, buyer text, PRIMARY KEY (sale, buyer))`;
