import type { Stores } from '../app/stores.ts';
import { Gate } from '../gate/connect.ts';
import { connectLedger } from '../ledger/connect.ts';
import type { Log } from '../lib/log.ts';
import { BullmqQueue } from '../queue/bullmq.ts';
import type { Lifetime } from './lifetime.ts';
import type { StoreSettings } from './settings.ts';

/** Does not wait for the stores: a process starts while one is away. */
export function openStores(lifetime: Lifetime, settings: StoreSettings, log: Log): Stores {
  const ledger = connectLedger(settings.DATABASE_URL);
  lifetime.defer(() => ledger.close());
  const gate = new Gate(settings.REDIS_URL, log);
  lifetime.defer(() => gate.close());
  const queue = new BullmqQueue(settings.QUEUE_URL ?? settings.REDIS_URL, log);
  lifetime.defer(() => queue.close());
  return { ledger, gate, queue, partitionCount: settings.RUSHGATE_PARTITIONS, log };
}
