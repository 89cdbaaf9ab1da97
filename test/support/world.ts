import { afterAll, beforeAll, expect, inject, onTestFailed, onTestFinished } from 'vitest';
import type { Api, Reply, SaleApi } from '../../rig/api.ts';
import { Deployment, type Listening } from '../../rig/deployment.ts';
import type { Settings } from '../../rig/program.ts';
import type { Stores } from '../../src/app/stores.ts';
import { Gate } from '../../src/gate/connect.ts';
import { connectLedger } from '../../src/ledger/connect.ts';
import { createLog } from '../../src/lib/log.ts';
import { BullmqQueue } from '../../src/queue/bullmq.ts';
import { TcpProxy } from './proxy.ts';

export class World extends Deployment {
  async proxy(url: string) {
    const proxy = await new TcpProxy(url).start();
    this.defer(() => proxy.close());
    return proxy;
  }

  /** Moves the queue off the gate's Redis, and behind a proxy. */
  async proxiedQueue() {
    const proxy = await this.proxy((await this.addRedis('queue')).url);
    this.settings.QUEUE_URL = proxy.url;
    return proxy;
  }

  /** The stores, for calling one step of the product at a time. */
  async stores(): Promise<Stores> {
    const log = createLog('silent');
    const { REDIS_URL = '', QUEUE_URL = REDIS_URL } = this.settings;
    const [ledger, gate, queue] = [
      connectLedger(this.databaseUrl),
      new Gate(REDIS_URL, log),
      new BullmqQueue(QUEUE_URL, log),
    ];
    this.defer(() => Promise.all([ledger.close(), gate.close(), queue.close()]));
    await Promise.all([gate.check(), queue.check()]);
    return { ledger, gate, queue, partitionCount: 4, log };
  }

  logs() {
    return this.programs.map(({ pid, output }) => `--- ${pid}\n${output}`).join('');
  }
}

/** Stores for one test, with nothing running on them yet. */
export function emptyWorld(settings?: Settings) {
  const world = new World();
  onTestFailed(() => console.log(world.logs()));
  onTestFinished(() => world.close());
  return world.open(inject('postgresUrl'), settings);
}

/** One front door and one consumer for all of a file's tests, each of which makes its own sale. */
export function sharedWorld(settings?: () => Settings | Promise<Settings>, expectedErrors?: RegExp) {
  const shared = {} as { world: World; api: Api; door: Listening; consumer: Listening };
  beforeAll(async () => {
    shared.world = new World();
    await shared.world.open(inject('postgresUrl'), await settings?.());
    [shared.door, shared.consumer] = await Promise.all([shared.world.serve(), shared.world.consume()]);
    shared.api = shared.door.api;
  });
  afterAll(async () => {
    await shared.world.close();
    const errors = shared.world.logs().match(/.*"level":"error".*/g) ?? [];
    expect(errors.filter((line) => !expectedErrors?.test(line))).toEqual([]);
  });
  return shared;
}

export function range(count: number) {
  return Array.from({ length: count }, (_, index) => index);
}

export function outcomeOf({ status, body }: Reply<object>) {
  return 'code' in body ? `${status} ${body.code}` : String(status);
}

export function countOf(values: string[]) {
  const counts: Record<string, number> = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}

/** Waits until nothing is queued, the audit balances, and the first item has these counts. */
export async function expectBooks(sale: SaleApi, counts: object) {
  await expect
    .poll(async () => {
      const { findings, items } = await sale.audit();
      return { findings, ...items[0] };
    })
    .toMatchObject({ findings: [], queued: 0, ...counts });
}

export function inSeconds(seconds: number) {
  return new Date(Date.now() + seconds * 1_000).toISOString();
}

export async function metricOf(api: Api, series: string) {
  const { text } = await api.send('GET', '/metrics');
  return Number(
    text
      .split('\n')
      .find((line) => line.startsWith(`${series} `))
      ?.slice(series.length),
  );
}
