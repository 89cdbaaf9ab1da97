// A Lua call and a BullMQ job for each request, and a Prisma transaction for each order.
import { PrismaPg } from '@prisma/adapter-pg';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { PrismaClient } from '../../src/ledger/generated/client.ts';
import type { Buy, Parts, Strategy } from './strategy.ts';

const DEDUCT = "if tonumber(redis.call('GET', KEYS[1])) <= 0 then return 0 end redis.call('DECR', KEYS[1]) return 1";

export const textbookQueue: Strategy = {
  name: 'Textbook queue',
  stockIn: 'redis',
  ordersIn: 'postgres',
  async open({ redis }: Parts): Promise<Buy> {
    const [queue, deduct] = [new Queue('orders', { connection: redis }), String(await redis.script('LOAD', DEDUCT))];
    return async (sale, buyer) => {
      if (!(await redis.evalsha(deduct, 1, `stock:${sale}`))) return 'sold_out';
      await queue.add('order', { sale, buyer }, { removeOnComplete: true });
      return 'ordered';
    };
  },
};

export function startTextbookWorker({ redisUrl, databaseUrl }: Parts): Promise<unknown> {
  const prisma = new PrismaClient({ adapter: new PrismaPg({ connectionString: databaseUrl }) });
  const store = ({ data: { sale, buyer } }: { data: { sale: string; buyer: string } }): Promise<void> =>
    prisma.$transaction(async (db) => {
      await db.$executeRaw`UPDATE stock SET units = units - 1 WHERE sale = ${sale}`;
      await db.$executeRaw`INSERT INTO placed VALUES (${sale}, ${buyer})`;
    });
  return new Worker('orders', store, {
    connection: new Redis(redisUrl, { maxRetriesPerRequest: null }),
  }).waitUntilReady();
}
