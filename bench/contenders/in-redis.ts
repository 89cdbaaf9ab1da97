// The strategies that keep stock and orders in Redis.
import { randomUUID } from 'node:crypto';
import { openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import koffi from 'koffi';
import pLimit from 'p-limit';
import type { Buy, Outcome, Parts, Strategy } from './strategy.ts';

const IN_REDIS = { stockIn: 'redis', ordersIn: 'redis' } as const;

async function readThenWrite(redis: Redis, work: () => void, sale: string, buyer: string): Promise<Outcome> {
  const units = Number(await redis.get(`stock:${sale}`));
  if (units <= 0) return 'sold_out';
  work();
  const done = await redis
    .multi()
    .set(`stock:${sale}`, units - 1)
    .sadd(`placed:${sale}`, buyer)
    .exec();
  return done ? 'ordered' : 'busy';
}

export const unprotected: Strategy = {
  name: 'No protection',
  ...IN_REDIS,
  open:
    ({ redis, work }) =>
    (sale, buyer) =>
      readThenWrite(redis, work, sale, buyer),
};

// Below, a process lets one request at a time contend. More would only defeat each other.

export const watch: Strategy = {
  name: 'Redis WATCH/MULTI',
  ...IN_REDIS,
  open({ redisUrl, work }: Parts): Buy {
    const [inTurn, redis] = [pLimit(1), new Redis(redisUrl)];
    return (sale, buyer) =>
      inTurn(async () => {
        const [, outcome] = await Promise.all([redis.watch(`stock:${sale}`), readThenWrite(redis, work, sale, buyer)]);
        if (outcome === 'sold_out') await redis.unwatch();
        return outcome;
      });
  },
};

const flock: (file: number, operation: number) => number = koffi.load(null).func('int flock(int, int)');
const [LOCK_EX, LOCK_NB, LOCK_UN] = [2, 4, 8];

function fileLock(name: string, operation: number): Strategy {
  return {
    name,
    ...IN_REDIS,
    open({ redis, work }: Parts): Buy {
      const [inTurn, file] = [pLimit(1), openSync('sale.lock', 'w')];
      return (sale, buyer) =>
        inTurn(async () => {
          if (flock(file, operation) !== 0) return 'busy';
          return readThenWrite(redis, work, sale, buyer).finally(() => flock(file, LOCK_UN));
        });
    },
  };
}

export const blockingFileLock = fileLock('File lock, blocking', LOCK_EX);
export const nonBlockingFileLock = fileLock('File lock, non-blocking', LOCK_EX | LOCK_NB);

const RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end";

export const redisLock: Strategy = {
  name: 'Redis lock (SET NX PX)',
  ...IN_REDIS,
  async open({ redis, work }: Parts): Promise<Buy> {
    const [inTurn, release] = [pLimit(1), String(await redis.script('LOAD', RELEASE))];
    return (sale, buyer) =>
      inTurn(async () => {
        const owner = randomUUID();
        while (!(await redis.set(`lock:${sale}`, owner, 'PX', 10_000, 'NX'))) await sleep(1);
        return readThenWrite(redis, work, sale, buyer).finally(() => redis.evalsha(release, 1, `lock:${sale}`, owner));
      });
  },
};
