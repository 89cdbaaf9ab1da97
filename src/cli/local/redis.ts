import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRedis } from '../../lib/redis-client.ts';
import { freePort } from './free-port.ts';
import { majorVersionOf, obtain, type Program } from './programs.ts';
import { type LocalServer, startServer } from './server.ts';

export const REDIS: Program = {
  title: 'Redis (7.0 or later)',
  names: ['redis-server', 'valkey-server'],
  suits: (path: string): boolean => majorVersionOf(path) >= 7,
  packages: { conda: 'redis-server', apt: 'redis-server', brew: 'redis' },
  otherwise: ', or set REDIS_URL',
};

export interface RedisPlan {
  folder: string;
  password: string;
  port?: number;
  /** More lines for redis.conf. */
  settings?: string[];
  flags?: string[];
}

async function ping(url: string): Promise<void> {
  const client = createRedis(url, { lazyConnect: true, retryStrategy: (): null => null });
  const failed = new Promise((_resolve, reject) => client.on('error', reject));
  await Promise.race([client.connect(), failed]).finally(() => client.disconnect());
}

export async function startRedis({
  folder,
  password,
  port,
  settings = [],
  flags = [],
}: RedisPlan): Promise<LocalServer> {
  const command = obtain(REDIS);
  port ??= await freePort();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // In a file, since other users can read a command line.
  const lines = [
    `port ${port}`,
    'bind 127.0.0.1',
    `requirepass ${password}`,
    'appendonly yes',
    'appendfsync always',
    'save ""',
  ];
  const configuration = join(folder, 'redis.conf');
  writeFileSync(configuration, [...lines, ...settings, ''].join('\n'), { mode: 0o600 });
  const url = `redis://:${password}@127.0.0.1:${port}`;
  return startServer({
    title: 'Redis',
    url,
    command,
    args: [configuration, ...flags],
    options: { cwd: folder },
    logPath: `${folder}.log`,
    probe: () => ping(url),
  });
}
