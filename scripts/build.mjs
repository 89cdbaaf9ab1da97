// Generates the Prisma client, compiles, and puts the files that the code reads beside it.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync, writeFileSync } from 'node:fs';

// Generating needs no schema engine, but Prisma downloads one from outside npm unless this names a file.
const env = { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' };

// Standard output stays empty, because `npm pack` prints its result there.
const stdio = ['ignore', process.stderr, process.stderr];

rmSync('dist', { recursive: true, force: true });
execFileSync('node_modules/.bin/prisma', ['generate', '--no-hints'], { env, stdio });
execFileSync('node_modules/.bin/tsc', [], { stdio });
for (const path of ['src/gate/scripts', 'prisma/migrations', 'package.json']) {
  cpSync(path, `dist/${path}`, { recursive: true });
}
chmodSync('dist/src/cli/main.js', 0o755);
writeFileSync('dist/.built', '');
