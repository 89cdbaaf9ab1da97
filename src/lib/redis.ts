import { Redis, type RedisOptions } from 'ioredis';
import { messageOf, SetupError, type Store, StoreError, UnreachableError } from './errors.ts';
import { addressesOf, splitHosts } from './host-list.ts';
import { type Log, report } from './log.ts';

/** A link that stays silent this long while a reply is due is dead, whatever TCP thinks. */
const SILENCE_MAX_MS = 3_000;
const RECONNECT_MS = 200;

type Options = RedisOptions & { replyMapping?: 'legacy' };

/** From `redis+sentinel://user:password@host:port,host:port/master/db?sentinelPassword=…`. */
function sentinelOptionsOf(url: string): Options {
  const { protocol, username, password, pathname, searchParams } = new URL(splitHosts(url)[0] as string);
  const [, name = '', db = '0'] = pathname.split('/');
  const tls = protocol.startsWith('rediss') ? {} : undefined;
  return {
    sentinels: addressesOf(url, 26_379),
    name: decodeURIComponent(name),
    db: Number(db),
    username: decodeURIComponent(username),
    password: decodeURIComponent(password),
    sentinelUsername: searchParams.get('sentinelUsername') ?? undefined,
    sentinelPassword: searchParams.get('sentinelPassword') ?? undefined,
    tls,
    sentinelTLS: tls,
    enableTLSForSentinelMode: tls !== undefined,
    sentinelCommandTimeout: 1_000,
    // Leaves a master that was replaced while it still answers.
    failoverDetector: true,
  };
}

/** A client that fails at once while Redis is away, and never sends a command twice. */
export function createRedis(url: string, overrides: RedisOptions = {}): Redis {
  const retryStrategy = overrides.retryStrategy ?? ((): number => RECONNECT_MS);
  const options = {
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    connectTimeout: SILENCE_MAX_MS,
    socketTimeout: SILENCE_MAX_MS,
    disconnectTimeout: 100,
    keepAlive: 5_000,
    retryStrategy,
    sentinelRetryStrategy: retryStrategy,
    // After a failover the old master is a replica; connecting again finds the new one.
    reconnectOnError: (error: Error): boolean => error.message.includes('READONLY'),
    ...overrides,
  } as Options;
  return /^\w+\+sentinel:/.test(url) ? new Redis({ ...sentinelOptionsOf(url), ...options }) : new Redis(url, options);
}

/** A lasting connection whose every failure is a `StoreError`. */
export class RedisLink {
  readonly client: Redis;
  /** Rises with each new connection: the server at the other end may have restarted or been replaced. */
  connections = 0;
  /** Resolves when the first attempt to connect has ended, either way. */
  readonly attempted: Promise<void>;
  private lastError = 'not connected yet';
  private warnedOfAof = false;

  constructor(
    private readonly store: Store,
    url: string,
    private readonly log: Log,
  ) {
    this.client = createRedis(url);
    this.client.on('ready', () => {
      this.connections += 1;
      this.lastError = 'the connection was lost';
    });
    this.client.on('error', (error: Error) => {
      this.lastError = messageOf(error);
      report(log, 'connection failed', new StoreError(store, this.lastError));
    });
    this.attempted = new Promise((resolve) =>
      this.client
        .once('ready', resolve)
        .once('close', resolve)
        .once('error', () => resolve()),
    );
  }

  async call<Reply>(send: (client: Redis) => Promise<Reply>): Promise<Reply> {
    if (this.client.status !== 'ready') throw new UnreachableError(this.store, this.lastError);
    try {
      return await send(this.client);
    } catch (error) {
      const lost = error instanceof Error && error.name === 'MaxRetriesPerRequestError';
      throw new StoreError(this.store, lost ? 'the connection was lost' : messageOf(error));
    }
  }

  /** Throws `SetupError` for a server that must not be used. Reads INFO, since hosted Redis often forbids CONFIG. */
  async check(): Promise<void> {
    await this.attempted;
    const info = await this.call((client) => client.info());
    const field = (name: string): string | undefined => new RegExp(`^${name}:(.*?)\\r?$`, 'm').exec(info)?.[1];
    const name = this.store === 'queue' ? "The queue's Redis" : 'Redis';
    if (Number.parseInt(field('redis_version') ?? '', 10) < 7) {
      throw new SetupError(`${name} is version ${field('redis_version')}. Rushgate needs 7.0 or later, or Valkey.`);
    }
    const policy = field('maxmemory_policy') ?? 'noeviction';
    if (policy !== 'noeviction') {
      throw new SetupError(`${name} may evict orders: its maxmemory-policy is ${policy}. Set it to noeviction.`);
    }
    if (field('aof_enabled') === '0' && !this.warnedOfAof) {
      this.warnedOfAof = true;
      this.log.warn(`${name} runs without AOF, so a restart loses the orders still queued. Set appendonly to yes.`);
    }
  }

  close(): void {
    this.client.disconnect();
  }
}
