import { inject, test } from 'vitest';
import { kafkaServer } from '../../rig/kafka.ts';
import { postgresServer, type Server } from '../../rig/servers.ts';
import { emptyWorld, newWorld } from '../support/world.ts';
import { type Fault, Run } from './support/run.ts';

const SIGNALS = ['SIGKILL', 'SIGTERM'] as const;

test('the promises hold when each process and store is killed or terminated', async () => {
  const world = newWorld();
  const postgres = await postgresServer(`${world.folder}/postgres`);
  world.defer(() => postgres.stop());
  await world.open(postgres.url);
  const queue = inject('kafka') ? (await kafkaServer(`${world.folder}/kafka`)).server : await world.addRedis('queue');
  world.defer(() => queue.kill());
  world.settings.QUEUE_URL = queue.url;

  const restart =
    (server: Server, signal: NodeJS.Signals): Fault =>
    async (run) => {
      const { pid } = server;
      // On SIGTERM Postgres waits for its clients to leave, until an init system loses patience.
      const impatience =
        server === postgres && signal === 'SIGTERM' ? setTimeout(() => process.kill(pid, 'SIGINT'), 2_000) : undefined;
      await server.kill(signal);
      clearTimeout(impatience);
      await run.linger();
      return (await server.start()).pid !== pid;
    };
  const faults: Record<string, Fault> = {};
  for (const signal of SIGNALS) {
    const code = signal === 'SIGTERM' ? 0 : null;
    faults[`${signal} to a front door`] = async (run) => {
      const ended = await run.doors[0].end(signal);
      run.doors = [run.doors[1], await world.serve()];
      return ended === code;
    };
    faults[`${signal} to the consumer`] = async (run) => {
      const ended = await run.consumer.end(signal);
      run.consumer = await world.consume();
      return ended === code;
    };
    for (const [name, server] of Object.entries({ Postgres: postgres, Redis: world.redis, 'the queue': queue })) {
      faults[`${signal} to ${name}`] = restart(server, signal);
    }
  }
  await new Run(world, { doors: 2 }).check(faults);
});

test('the promises hold when a consumer freezes past its lease, and wakes up again', async () => {
  const world = await emptyWorld();
  const ledger = await world.proxy(world.databaseUrl);
  world.settings.DATABASE_URL = ledger.url;

  async function freeze(run: Run, onWaking?: () => unknown) {
    const frozen = run.consumer;
    frozen.signal('SIGSTOP');
    const locks = await world.sql(
      "SELECT FROM pg_stat_activity WHERE datname = current_database() AND backend_xid IS NOT NULL AND wait_event = 'ClientRead'",
    );
    run.consumer = await world.consume();
    await run.progress();
    onWaking?.();
    frozen.signal('SIGCONT');
    await run.linger();
    await frozen.end('SIGTERM');
    return locks.length > 0;
  }
  await new Run(world).check({
    'a consumer is frozen': (run) => freeze(run).then(() => true),
    'a consumer is frozen inside a transaction': async (run) =>
      freeze(run, await ledger.holdBack(/INSERT INTO orders/)),
  });
});
