import pMap from 'p-map';
import { expect, test } from 'vitest';
import { emptyWorld, expectBooks, outcomeOf, range } from '../support/world.ts';

test('a late payment and a stock cut leave alone the units that queued orders were promised', async () => {
  const world = await emptyWorld();
  const [door, consumer] = await Promise.all([world.serve(), world.consume()]);
  const sale = await door.api.createSale({ stock: 1, holdSeconds: 1 });
  const late = await sale.buy('ann');
  await expectBooks(sale, { available: 1 });
  await consumer.end('SIGTERM');

  const promised = await sale.place('bo');
  expect(outcomeOf(await sale.pay(late))).toBe('409 refund_due');
  expect(outcomeOf(await sale.adjustStock(-1))).toBe('409 stock_taken');
  await world.consume();
  expect((await sale.read(promised.body.id, 30)).body.reason).toBeNull();
});

test('holds that lapsed during downtime, more than a batch of them, all return', async () => {
  const world = await emptyWorld();
  const [door, consumer] = await Promise.all([world.serve(), world.consume()]);
  const sale = await door.api.createSale({ stock: 2_500 });
  await pMap(range(2_500), (buyer) => sale.place(`buyer-${buyer}`), { concurrency: 200 });
  await expectBooks(sale, { held: 2_500 });
  await consumer.end();
  await world.sql('UPDATE orders SET expires_at = now()');
  await world.consume();
  await expectBooks(sale, { held: 0, available: 2_500 });
});
