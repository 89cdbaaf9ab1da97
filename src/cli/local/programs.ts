// Finds a server's program on this machine, or installs it with a package manager that is here.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { SetupError } from '../../lib/errors.ts';

export const IS_ROOT = process.getuid?.() === 0;

/** Under root it lies outside the home folder, which the user that runs Postgres cannot enter. */
export const CACHE = IS_ROOT
  ? '/var/cache/rushgate'
  : join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'rushgate');

export interface Program {
  title: string;
  /** Any of them will do. */
  names: string[];
  /** Whether the one at this path will do. */
  suits(path: string): boolean;
  packages: { conda?: string; apt: string; brew: string };
  otherwise: string;
}

function subfolders(parent: string, pattern: RegExp): string[] {
  const names = existsSync(parent) ? readdirSync(parent).filter((name) => pattern.test(name)) : [];
  return names
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .reverse()
    .map((name) => join(parent, name, 'bin'));
}

function* candidates(names: readonly string[]): Generator<string> {
  const folders = [
    ...(process.env.PATH ?? '').split(delimiter),
    ...subfolders(CACHE, /./),
    // Debian, Red Hat and Homebrew all keep Postgres off the PATH.
    ...subfolders('/usr/lib/postgresql', /^\d/),
    ...subfolders('/usr', /^pgsql-/),
    ...['/opt/homebrew/opt', '/usr/local/opt'].flatMap((parent) => subfolders(parent, /^(postgresql|redis|valkey)/)),
  ];
  for (const folder of folders) yield* names.map((name) => join(folder, name)).filter(existsSync);
}

function find({ names, suits }: Program): string | undefined {
  for (const path of candidates(names)) if (suits(path)) return path;
  return undefined;
}

/** The ways to install a program, each a list of commands. Those that need no root come first. */
function installers({ names: [name = ''], packages }: Program): string[][][] {
  const sudo = IS_ROOT ? [] : ['sudo'];
  const create = ['create', '-y', '-q', '-p', join(CACHE, name), '--override-channels', '-c', 'conda-forge'];
  const withConda = (manager: string): string[][] => (packages.conda ? [[manager, ...create, packages.conda]] : []);
  const ways = {
    micromamba: withConda('micromamba'),
    mamba: withConda('mamba'),
    conda: withConda('conda'),
    'apt-get': [
      [...sudo, 'apt-get', 'update', '-q'],
      [...sudo, 'apt-get', 'install', '-y', '-q', packages.apt],
    ],
    brew: [['brew', 'install', packages.brew]],
  };
  return Object.entries(ways).flatMap(([manager, commands]) =>
    commands.length === 0 || candidates([manager]).next().done ? [] : [commands],
  );
}

function succeeds([command = '', ...args]: string[]): boolean {
  console.error(`  $ ${command} ${args.join(' ')}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  return spawnSync(command, args, { stdio: ['inherit', process.stderr, process.stderr], env }).status === 0;
}

export function obtain(program: Program): string {
  let path = find(program);
  for (const commands of path ? [] : installers(program)) {
    console.error(`${program.title} was not found on this machine. Installing it:`);
    path = commands.every(succeeds) ? find(program) : undefined;
    if (path) break;
  }
  if (path) return path;
  const { title, packages, otherwise } = program;
  const names = Object.entries(packages).map(([manager, name]) => `${manager}: ${name}`);
  throw new SetupError(
    `${title} was not found and could not be installed. Install it (${names.join('; ')})${otherwise}.`,
  );
}

/** The first number that a program gives for its version, or NaN if it does not run. */
export function majorVersionOf(path: string, user?: { uid: number; gid: number }): number {
  const { stdout } = spawnSync(path, ['--version'], { encoding: 'utf8', cwd: '/', ...user });
  return Number(/\d+/.exec(stdout ?? '')?.[0]);
}

/** A program that is installed beside another, which may have been found through a link. */
export function sibling(path: string, name: string): string {
  return join(realpathSync(path), '..', name);
}
