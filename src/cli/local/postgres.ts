import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  chownSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { SetupError } from '../../lib/errors.ts';
import { freePort } from './free-port.ts';
import { IS_ROOT, majorVersionOf, obtain, sibling } from './programs.ts';
import { type LocalServer, startServer } from './server.ts';

const VERSION_MIN = 14;

type User = { uid: number; gid: number } | undefined;

/** Postgres refuses to run as root. */
function serverUser(): User {
  if (!IS_ROOT) return undefined;
  const idOf = (flag: string, name: string): number =>
    Number.parseInt(spawnSync('id', [flag, name], { encoding: 'utf8' }).stdout, 10);
  const name = Number.isNaN(idOf('-u', 'postgres')) ? 'nobody' : 'postgres';
  return { uid: idOf('-u', name), gid: idOf('-g', name) };
}

/** Where `user` cannot reach the folder, as under /root, it becomes a link to one that it can. */
function makeFolder(folder: string, user: User): void {
  if (existsSync(folder)) return;
  mkdirSync(dirname(folder), { recursive: true });
  rmSync(folder, { force: true });
  const reachable = !user || spawnSync('test', ['-x', dirname(folder)], { cwd: '/', ...user }).status === 0;
  const real = reachable ? folder : join('/var/lib/rushgate', randomUUID());
  mkdirSync(real, { recursive: true });
  if (user) chownSync(real, user.uid, user.gid);
  if (reachable) return;
  symlinkSync(real, folder);
  console.error(`Postgres cannot run as root, nor reach ${folder} as another user. Its data goes to ${real}.`);
}

/** Under another name until it is whole, so that an interrupted start leaves nothing half made. */
function initialise(postgres: string, data: string, password: string, user: User): void {
  const [draft, passwordFile] = [`${data}.new`, `${data}.password`];
  rmSync(draft, { recursive: true, force: true });
  writeFileSync(passwordFile, password, { mode: 0o600 });
  if (user) chownSync(passwordFile, user.uid, user.gid);
  const args = [
    '-D',
    draft,
    '-U',
    'rushgate',
    '-A',
    'scram-sha-256',
    `--pwfile=${passwordFile}`,
    '-E',
    'UTF8',
    '--locale=C',
  ];
  const { status, stderr } = spawnSync(sibling(postgres, 'initdb'), args, { encoding: 'utf8', cwd: '/', ...user });
  rmSync(passwordFile);
  if (status !== 0) throw new SetupError(`Could not create a Postgres database in ${data}:\n${stderr}`);
  renameSync(draft, data);
}

export interface PostgresPlan {
  folder: string;
  password: string;
  port?: number;
  /** More of the server's settings, each as `name=value`. */
  settings?: string[];
}

export async function startPostgres({ folder, password, port, settings = [] }: PostgresPlan): Promise<LocalServer> {
  const user = serverUser();
  makeFolder(folder, user);
  const data = join(realpathSync(folder), 'data');
  // Data opens only with the major version that made it.
  const made = existsSync(data) ? Number(readFileSync(join(data, 'PG_VERSION'), 'utf8')) : undefined;
  const suits = (version: number): boolean => (made ? version === made : version >= VERSION_MIN);
  const postgres = obtain({
    title: made ? `PostgreSQL ${made}` : `PostgreSQL (${VERSION_MIN} or later)`,
    names: ['postgres'],
    suits: (path) => existsSync(sibling(path, 'initdb')) && suits(majorVersionOf(path, user)),
    packages: {
      conda: made ? `postgresql=${made}` : 'postgresql',
      apt: 'postgresql',
      brew: `postgresql@${made ?? 17}`,
    },
    otherwise: ', or set DATABASE_URL',
  });
  if (!made) initialise(postgres, data, password, user);

  port ??= await freePort();
  const url = `postgres://rushgate:${password}@127.0.0.1:${port}/postgres`;
  const all = [`port=${port}`, 'listen_addresses=127.0.0.1', 'unix_socket_directories=', ...settings];
  return startServer({
    title: 'Postgres',
    url,
    command: postgres,
    args: ['-D', data, ...all.flatMap((setting) => ['-c', setting])],
    options: { cwd: '/', env: { ...process.env, LC_ALL: 'C' }, ...user },
    logPath: `${folder}.log`,
    async probe(): Promise<void> {
      const client = new pg.Client(url);
      await client.connect();
      await client.end();
    },
  });
}
