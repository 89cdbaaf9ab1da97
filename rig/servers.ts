import { chmodSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pWaitFor from 'p-wait-for';
import { freePort } from '../src/cli/local/free-port.ts';
import { startPostgres } from '../src/cli/local/postgres.ts';
import { startRedis } from '../src/cli/local/redis.ts';
import type { LocalServer } from '../src/cli/local/server.ts';
import { createRedis } from '../src/lib/redis-client.ts';
import { childrenOf, isAlive } from './usage.ts';

export const PASSWORD = 'password-for-loopback-only';

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'rushgate-'));
  // Under root, Postgres runs as another user.
  chmodSync(folder, 0o711);
  return folder;
}

/** A server that keeps its port and its data when it is killed and started again. */
export class Server {
  url = '';
  private running: LocalServer | undefined;
  private port: number | undefined;

  constructor(
    readonly folder: string,
    private readonly launch: (port: number) => Promise<LocalServer>,
  ) {}

  get pid(): number {
    if (!this.running) throw new Error(`The server in ${this.folder} is not running`);
    return this.running.pid;
  }

  async start(): Promise<this> {
    this.port ??= await freePort();
    this.running = await this.launch(this.port);
    this.url = this.running.url;
    return this;
  }

  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    // Postgres does not start while a child of the killed one still has its shared memory.
    const children = signal === 'SIGKILL' ? childrenOf(this.pid) : [];
    process.kill(this.pid, signal);
    await this.running?.crashed;
    await pWaitFor(() => children.every((pid) => !isAlive(pid)));
    this.running = undefined;
  }

  async stop(): Promise<void> {
    await this.running?.stop();
    this.running = undefined;
  }
}

export function postgresServer(folder: string, settings?: string[]): Promise<Server> {
  return new Server(folder, (port) => startPostgres({ folder, password: PASSWORD, port, settings })).start();
}

export function redisServer(folder: string, settings?: string[]): Promise<Server> {
  return new Server(folder, (port) => startRedis({ folder, password: PASSWORD, port, settings })).start();
}

export function sentinelServer(folder: string, settings: string[]): Promise<Server> {
  return new Server(folder, (port) =>
    startRedis({ folder, password: PASSWORD, port, settings, flags: ['--sentinel'] }),
  ).start();
}

/** One command, on a connection of its own. */
export async function callRedis<Reply = unknown>(
  url: string,
  command: string,
  ...args: (string | number)[]
): Promise<Reply> {
  const client = createRedis(url, { lazyConnect: true, socketTimeout: undefined, retryStrategy: (): null => null });
  const failed = new Promise<never>((_resolve, reject) => client.on('error', reject));
  const replied = client.connect().then(() => client.call(command, ...args) as Promise<Reply>);
  return Promise.race([replied, failed]).finally(() => client.disconnect());
}
