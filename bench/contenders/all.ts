import { atomic, optimistic, pessimistic } from './in-postgres.ts';
import { blockingFileLock, nonBlockingFileLock, redisLock, unprotected, watch } from './in-redis.ts';
import { textbookQueue } from './textbook-queue.ts';

export const STRATEGIES = {
  unprotected,
  watch,
  blockingFileLock,
  nonBlockingFileLock,
  redisLock,
  pessimistic,
  optimistic,
  atomic,
  textbookQueue,
};

export type StrategyName = keyof typeof STRATEGIES;
