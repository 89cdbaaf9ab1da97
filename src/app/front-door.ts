import type { SettledSignals } from '../gate/settled.ts';
import { every, type Running, together } from '../lib/every.ts';
import type { Spool } from '../spool/spool.ts';
import { Admission } from './admission.ts';
import { Commands } from './commands.ts';
import { drainSpool } from './drain-spool.ts';
import { metrics } from './metrics.ts';
import type { Passes } from './passes.ts';
import { Polls } from './polls.ts';
import { Publisher, type SpoolMode } from './publisher.ts';
import { Pulse } from './pulse.ts';
import { Sales } from './sales.ts';
import type { Stores } from './stores.ts';
import { WriteAhead } from './write-ahead.ts';

const SPOOL_EVERY_MS = 500;

export interface FrontDoorParts {
  stores: Stores;
  signals: SettledSignals;
  spool: Spool;
  spoolMode: SpoolMode;
  queuedMax: number;
  passes: Passes;
}

/** All that the routes call. */
export interface FrontDoor extends Running {
  stores: Stores;
  admission: Admission;
  polls: Polls;
  commands: Commands;
  sales: Sales;
  pulse: Pulse;
  passes: Passes;
}

export function openFrontDoor({ stores, signals, spool, spoolMode, queuedMax, passes }: FrontDoorParts): FrontDoor {
  const publisher = new Publisher(stores, spool, spoolMode);
  const sales = new Sales(stores);
  const polls = new Polls(stores, signals);
  const pulse = new Pulse(stores, spool);
  const writeAhead = new WriteAhead(stores, spool);
  const tendSpool = (stopping: AbortSignal): Promise<void> => {
    metrics.spoolBytes.set(spool.bytes);
    return spoolMode === 'always' ? writeAhead.checkOnce(stopping) : drainSpool(stores, spool, publisher, stopping);
  };
  return {
    stores,
    admission: new Admission(stores, publisher, sales, queuedMax),
    polls,
    passes,
    commands: new Commands(stores, polls),
    sales,
    pulse,
    ...together([every(SPOOL_EVERY_MS, 'replaying the spool', stores.log, tendSpool), pulse.start()]),
  };
}
