import { expect, inject, test } from 'vitest';
import { PASSWORD } from '../../rig/servers.ts';
import { emptyWorld } from '../support/world.ts';

const { url, certificatePath } = inject('kafka').secure;
const SECURE = {
  QUEUE_URL: url,
  NODE_EXTRA_CA_CERTS: certificatePath,
  RUSHGATE_KAFKA_TLS: 'True',
  RUSHGATE_KAFKA_USERNAME: 'rushgate',
  RUSHGATE_KAFKA_PASSWORD: PASSWORD,
};

test('an order goes through TLS, with SASL by PLAIN and by SCRAM', async () => {
  const world = await emptyWorld(SECURE);
  const [door] = await Promise.all([world.serve(), world.consume({ RUSHGATE_KAFKA_SASL: 'SCRAM-SHA-512' })]);
  await expect.poll(async () => (await door.api.send('GET', '/readyz')).body.away).toEqual([]);
  expect((await (await door.api.createSale()).buy('ann')).status).toBe('held');
});

test.each([
  [{ RUSHGATE_KAFKA_PASSWORD: 'not-the-password' }, /authentication failed/i],
  [{ NODE_EXTRA_CA_CERTS: undefined }, /self.signed certificate/],
])('with %j the queue is away, and the log says why', async (settings, cause) => {
  const door = await (await emptyWorld({ ...SECURE, ...settings })).serve();
  await door.printed(cause);
  expect((await door.api.send('GET', '/readyz')).body.away).toContain('queue');
  expect(door.output).not.toContain('not-the-password');
});

test('a topic with too few partitions is refused, and so is --partitions', async () => {
  const world = await emptyWorld();
  await world.stores({ RUSHGATE_PARTITIONS: '2' });
  const [door, consumer] = [world.rushgate(['serve']), world.rushgate(['consume', '--partitions', '0'])];
  expect([await door.exited, door.output]).toEqual([1, expect.stringContaining('has 2 partitions')]);
  expect([await consumer.exited, consumer.output]).toEqual([1, expect.stringContaining('is for BullMQ')]);
});
