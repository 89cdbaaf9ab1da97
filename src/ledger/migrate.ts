// Prisma's own migrator needs an engine that is downloaded from outside npm. This applies the same files and keeps the
// same record, so either can follow the other.
import { hash, randomUUID } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import pg from 'pg';
import { messageOf, SetupError } from '../lib/errors.ts';

const MIGRATIONS = new URL('../../prisma/migrations/', import.meta.url);
/** The advisory lock that Prisma takes. */
const LOCK = 72_707_369;

const CREATE_RECORD = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

async function applyMissing(client: pg.Client): Promise<string[]> {
  await client.query('SELECT pg_advisory_lock($1)', [LOCK]);
  await client.query(CREATE_RECORD);
  const { rows } = await client.query<{ migration_name: string; checksum: string }>(
    'SELECT migration_name, checksum FROM _prisma_migrations WHERE finished_at IS NOT NULL',
  );
  const checksums = new Map(rows.map((row) => [row.migration_name, row.checksum]));
  const folders = (await readdir(MIGRATIONS, { withFileTypes: true })).filter((entry) => entry.isDirectory());

  const applied: string[] = [];
  for (const name of folders.map((folder) => folder.name).sort()) {
    const script = await readFile(new URL(`${name}/migration.sql`, MIGRATIONS), 'utf8');
    const checksum = hash('sha256', script);
    if (checksums.get(name) === checksum) continue;
    if (checksums.has(name)) throw new Error(`migration ${name} differs from the one that was applied`);
    await client.query('BEGIN');
    await client.query(script);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, clock_timestamp(), 1)`,
      [randomUUID(), checksum, name],
    );
    await client.query('COMMIT');
    applied.push(name);
  }
  return applied;
}

/** Brings the database up to date, and returns the names of the migrations that this took. */
export async function migrate(url: string): Promise<string[]> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  try {
    await client.connect();
    return await applyMissing(client);
  } catch (error) {
    throw new SetupError(`Could not migrate the database at DATABASE_URL: ${messageOf(error)}`);
  } finally {
    await client.end();
  }
}
