import { test } from 'vitest';
import type { TcpProxy } from '../support/proxy.ts';
import { emptyWorld } from '../support/world.ts';
import { type Fault, Run } from './support/run.ts';

function onLink(proxy: TcpProxy, act: (proxy: TcpProxy) => unknown, ms?: number): Fault {
  return async (run) => {
    const hitsBefore = proxy.hits;
    await act(proxy);
    await run.linger(ms);
    await proxy.heal();
    return proxy.hits > hitsBefore;
  };
}

test('the promises hold when each link is refused, reset, delayed or black-holed, and when replies are lost', async () => {
  const world = await emptyWorld();
  const [ledger, gate, queue] = await Promise.all([
    world.proxy(world.databaseUrl),
    world.proxy(world.redis.url),
    world.proxiedQueue(),
  ]);
  Object.assign(world.settings, { DATABASE_URL: ledger.url, REDIS_URL: gate.url });

  const faults: Record<string, Fault> = {
    'the reply to a deduction is lost': onLink(gate, () => gate.loseReplyTo(/buyer-\d/), 1),
    'the reply to a publish is lost': onLink(queue, () => queue.loseReplyTo(/reservations/), 1),
    'the reply to a commit is lost': onLink(ledger, () => ledger.loseReplyTo(/COMMIT/, /INSERT INTO orders/), 1),
  };
  for (const [name, proxy] of Object.entries({ ledger, gate, queue })) {
    faults[`the ${name} refuses`] = onLink(proxy, () => proxy.refuse());
    faults[`the ${name} resets`] = onLink(proxy, () => proxy.reset(), 1);
    faults[`the ${name} is delayed`] = onLink(proxy, () => proxy.delay(450), 1_000);
    faults[`the ${name} is black-holed`] = onLink(proxy, () => proxy.blackHole(), 1_500);
  }
  await new Run(world).check(faults);
});
