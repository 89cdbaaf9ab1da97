import { Socket } from 'node:net';
import { PrismaPg } from '@prisma/adapter-pg';
import { codeOf, messageOf, StoreError } from '../lib/errors.ts';
import { Prisma, PrismaClient } from './generated/client.ts';

export const APPLICATION_NAME = 'rushgate';
const STATEMENT_MAX_MS = 5_000;
/** How long a frozen process can keep a sale's row lock between two statements. */
export const IDLE_IN_TRANSACTION_MAX_MS = 4_000;
/** No statement runs this long, so the link is dead. Destroying the socket also keeps it out of the pool. */
const SILENCE_MAX_MS = STATEMENT_MAX_MS + 1_000;
export const TRANSACTION_MAX_MS = 10_000;
const CONNECT_MAX_MS = 2_000;
const POOL_SIZE = 10;

/** Classes of SQLSTATE that blame the data: data exception, constraint violation, limit exceeded, raised by a trigger. */
const DATA_FAULT = /^(22|23|54|P0)/;

export class LedgerError extends StoreError {
  constructor(
    message: string,
    readonly sqlState: string | undefined,
  ) {
    super('postgres', message);
  }

  /** Sending the same data again would fail again. */
  get blamesData(): boolean {
    return DATA_FAULT.test(this.sqlState ?? '');
  }
}

interface DriverFailure {
  originalCode?: string;
  originalMessage?: string;
  kind?: string;
}

function toLedgerError(error: unknown): LedgerError {
  const { meta, cause } = error as { meta?: { driverAdapterError?: { cause: DriverFailure } }; cause?: DriverFailure };
  const failure = meta?.driverAdapterError?.cause ?? cause;
  const sqlState = failure?.originalCode;
  // Postgres quotes the offending value in these messages.
  if (sqlState?.startsWith('22')) return new LedgerError(`a value was refused (SQLSTATE ${sqlState})`, sqlState);
  if (sqlState === '42P01') return new LedgerError('the database is not migrated: run "rushgate migrate"', sqlState);
  const lastLine = messageOf(error).trim().split('\n').at(-1);
  return new LedgerError(failure?.originalMessage ?? lastLine ?? codeOf(error) ?? 'failed', sqlState);
}

function watchedSocket(): Socket {
  const socket = new Socket();
  return socket.setTimeout(SILENCE_MAX_MS, () => socket.destroy(new Error(`no answer for ${SILENCE_MAX_MS} ms`)));
}

/** A connection or an open transaction. Every failure is a `LedgerError`. */
export type Db = Prisma.TransactionClient;

export interface Ledger {
  db: Db;
  transaction<Value>(work: (db: Db) => Promise<Value>): Promise<Value>;
  close(): Promise<void>;
}

export function connectLedger(url: string): Ledger {
  const adapter = new PrismaPg({
    connectionString: url,
    application_name: APPLICATION_NAME,
    max: POOL_SIZE,
    connectionTimeoutMillis: CONNECT_MAX_MS,
    idleTimeoutMillis: SILENCE_MAX_MS - 2_000,
    statement_timeout: STATEMENT_MAX_MS,
    idle_in_transaction_session_timeout: IDLE_IN_TRANSACTION_MAX_MS,
    // A sale grows to a million rows faster than the planner's statistics follow. With stale ones it would sort a
    // whole sale to return one page, or scan a whole table to join one batch, where an index has the answer.
    options: '-c enable_sort=off -c enable_hashjoin=off -c enable_mergejoin=off -c jit=off -c TimeZone=UTC',
    stream: watchedSocket,
  });
  const client = new PrismaClient({ adapter }).$extends({
    query: {
      $allOperations: ({ args, query }): Promise<unknown> =>
        query(args).catch((error: unknown) => Promise.reject(toLedgerError(error))),
    },
  }) as unknown as PrismaClient;

  return {
    db: client,
    async transaction<Value>(work: (db: Db) => Promise<Value>): Promise<Value> {
      let thrownByWork: unknown;
      const watched = (db: Db): Promise<Value> =>
        work(db).catch((error: unknown) => {
          thrownByWork = error;
          throw error;
        });
      try {
        return await client.$transaction(watched, { maxWait: CONNECT_MAX_MS + 500, timeout: TRANSACTION_MAX_MS });
      } catch (error) {
        throw thrownByWork ?? toLedgerError(error);
      }
    },
    close: (): Promise<void> => client.$disconnect(),
  };
}

export const { sql, join, empty } = Prisma;
export type Sql = Prisma.Sql;
