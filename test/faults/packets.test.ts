import { expect, test } from 'vitest';
import { sum } from '../../rig/usage.ts';
import { countOf, emptyWorld, expectBooks, inSeconds, outcomeOf, range } from '../support/world.ts';

test('1,000 claim 100 yuan at once, the consumer is killed between commit and acknowledgement, and the shares make 10,000 fen', async () => {
  const world = await emptyWorld();
  const ledger = await world.proxy(world.databaseUrl);
  const [door, consumer] = await Promise.all([world.serve(), world.consume({ DATABASE_URL: ledger.url })]);
  const sale = await door.api.createSale({ currency: 'CNY', packet: { amount: 10_000, shares: 600, split: 'random' } });
  const killed = ledger.loseReplyTo(/COMMIT/, /INSERT INTO orders/).then(() => consumer.end());
  const replies = await Promise.all(range(1_000).map((buyer) => sale.place(`buyer-${buyer}`)));
  expect(countOf(replies.map(outcomeOf))).toEqual({ 202: 600, '409 sold_out': 400 });
  await killed;
  const drawn = await sale.orders();
  expect(drawn.length).toBeGreaterThan(0);

  await world.consume();
  await expectBooks(sale, { confirmed: 600 });
  const orders = await sale.orders();
  expect(orders.slice(0, drawn.length)).toEqual(drawn);
  const amounts = orders.map(({ amount }) => amount);
  expect(sum(amounts)).toBe(10_000);
  expect(new Set(amounts).size).toBeGreaterThan(10);
  expect((await door.api.listAll(`${sale.path}/ranking`)).map(({ amount }) => amount)).toEqual(
    amounts.sort((a, b) => b - a),
  );
});

test('a packet reports its remainder once, and only after the claims that were queued at its end', async () => {
  const world = await emptyWorld();
  // This consumer does all the chores, and writes nothing for the sale below.
  const [door] = await Promise.all([world.serve(), world.consume({}, ['--partitions', '0'])]);
  const sale = await door.api.createSale({ id: 'drop', packet: { amount: 90, shares: 3, split: 'equal' } });
  const { body } = await sale.place('ann');
  await sale.edit({ endsAt: inSeconds(-2) });
  await door.api.createSale({ id: 'later', endsAt: inSeconds(-1) });
  const ends = async () =>
    (await door.api.listAll('/v1/events')).filter(({ type }) => type === 'sale.ended').map(({ data }) => data);
  await expect.poll(ends).toMatchObject([{ id: 'later' }]);
  expect((await sale.read(body.id)).body).toMatchObject({ status: 'queued', amount: null });

  await world.consume();
  await expect.poll(ends).toMatchObject([{ id: 'later' }, { id: 'drop', packet: { remaining: 60 } }]);
  expect(outcomeOf(await sale.edit({ endsAt: inSeconds(60) }))).toBe('409 wrong_state');
});
