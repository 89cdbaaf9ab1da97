import type { Stores } from '../src/app/stores.ts';
import { every, type Running, together } from '../src/lib/every.ts';
import { archiveOnce } from './archiver.ts';
import { expireOnce } from './expirer.ts';
import { freeLocksOnce, tidyOnce } from './janitor.ts';
import { Reconciler } from './reconciler.ts';
import { Relay } from './relay.ts';
import { type Receiver, WebhookSender } from './webhook-sender.ts';
import { Writer } from './writer.ts';

export interface ConsumerOptions {
  partitions: readonly number[];
  writerRate: number | undefined;
  receiver: Receiver | undefined;
  archiveAfterSeconds: number;
}

/** Starts all the consumers. Any number of processes may: a writer needs its partition, and the rest can overlap. */
export function startConsumers(
  stores: Stores,
  { partitions, writerRate, receiver, archiveAfterSeconds }: ConsumerOptions,
): Running {
  const { queue, log } = stores;
  const writer = new Writer(stores, writerRate);
  const relay = new Relay(stores, partitions, writer.progress);
  const reconciler = new Reconciler(stores);
  const sender = receiver && new WebhookSender(stores, receiver);
  const loops = together([
    queue.consume(partitions, (partition, messages, signal) => writer.writeOnce(partition, messages, signal)),
    every(1_000, 'relaying', log, () => relay.relayOnce()),
    every(1_000, 'reconciling', log, () => reconciler.reconcileOnce()),
    every(250, 'expiring', log, () => expireOnce(stores)),
    every(1_000, 'freeing locks', log, () => freeLocksOnce(stores)),
    every(2_000, 'archiving', log, () => archiveOnce(stores, archiveAfterSeconds)),
    every(5_000, 'tidying', log, () => tidyOnce(stores)),
    ...(sender ? [every(250, 'sending events', log, () => sender.sendOnce())] : []),
  ]);
  return {
    async stop(): Promise<void> {
      await loops.stop();
      await sender?.finish();
    },
  };
}
