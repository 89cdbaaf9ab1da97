import { expect } from 'vitest';
import { callRedis, PASSWORD, sentinelServer } from '../../rig/servers.ts';
import type { World } from './world.ts';

const portOf = (url: string) => new URL(url).port;

/** Puts the world's Redis under a sentinel, with a replica, and points Rushgate at the sentinel. */
export async function startSentinel(world: World) {
  const replication = [`masterauth ${PASSWORD}`, 'repl-diskless-sync-delay 0'];
  let [master, replica] = [world.redis, await world.addRedis('replica', replication)];
  for (const line of replication) await callRedis(master.url, 'CONFIG', 'SET', ...line.split(' '));
  const follow = async (port: string | number) => {
    await callRedis(replica.url, 'CONFIG', 'SET', 'masterauth', PASSWORD);
    await callRedis(replica.url, 'REPLICAOF', '127.0.0.1', port);
    await expect.poll(() => callRedis(replica.url, 'INFO', 'replication')).toContain('master_link_status:up');
  };
  await follow(portOf(master.url));
  const sentinel = await sentinelServer(`${world.folder}/sentinel`, [
    `sentinel monitor gate 127.0.0.1 ${portOf(master.url)} 1`,
    `sentinel auth-pass gate ${PASSWORD}`,
    'sentinel down-after-milliseconds gate 2000',
    'sentinel failover-timeout gate 3000',
  ]);
  world.defer(() => sentinel.stop());
  // The first sentinel in the list is one that is down.
  const absent = await world.proxy(sentinel.url);
  absent.refuse();
  world.settings.REDIS_URL = `redis+sentinel://:${PASSWORD}@127.0.0.1:${absent.port},127.0.0.1:${portOf(sentinel.url)}/gate?sentinelPassword=${PASSWORD}`;

  return {
    /** Cuts the replica off, lets `writes` happen, and kills the master. Resolves with whether writes were lost. */
    async failOver(writes: () => Promise<unknown>) {
      const offsetOf = async ({ url }) =>
        Number(/master_repl_offset:(\d+)/.exec(await callRedis(url, 'INFO', 'replication'))[1]);
      await expect
        .poll(async () => JSON.stringify(await callRedis(sentinel.url, 'SENTINEL', 'REPLICAS', 'gate')))
        .toMatch(/master-link-status\W+ok/);
      await callRedis(replica.url, 'CONFIG', 'SET', 'masterauth', 'wrong');
      await callRedis(master.url, 'CLIENT', 'KILL', 'TYPE', 'replica');
      await writes();
      const lost = (await offsetOf(master)) - (await offsetOf(replica));
      await master.kill();
      await expect
        .poll(() => callRedis(sentinel.url, 'SENTINEL', 'GET-MASTER-ADDR-BY-NAME', 'gate'))
        .toContain(portOf(replica.url));

      [master, replica] = [replica, master];
      await replica.start();
      await follow(portOf(master.url));
      return lost > 0;
    },
  };
}
