import { execSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Program, RUSHGATE } from '../../rig/program.ts';
import { scratchFolder } from '../../rig/servers.ts';
import { isAlive } from '../../rig/usage.ts';

test('"rushgate dev" sells a unit by the lines it prints, keeps its data, and leaves no process behind', async () => {
  const folder = scratchFolder();
  const programs: Program[] = [];
  onTestFinished(async () => {
    await Promise.all(programs.map((program) => program.end('SIGINT')));
    rmSync(folder, { recursive: true });
  });
  const launch = () => programs[programs.push(new Program([RUSHGATE, 'dev'], folder, { PORT: '0' })) - 1];
  const start = async () => {
    const program = launch();
    const [, place, poll] = await program.printed(/(curl .*)\n[\s\S]*(curl .*)\n/);
    const redis = [...readFileSync(`${folder}/.rushgate/redis.log`, 'utf8').matchAll(/pid=(\d+)/g)].at(-1)[1];
    const postgres = readFileSync(`${folder}/.rushgate/postgres/data/postmaster.pid`, 'utf8');
    return { program, place, poll, servers: [redis, postgres].map((text) => Number.parseInt(text, 10)) };
  };
  const curl = (line: string) => JSON.parse(execSync(`${line} -s`, { encoding: 'utf8' }));

  const first = await start();
  const { id } = curl(first.place);
  expect(curl(first.poll.replace('ORDER_ID?wait=5', `${id}?wait=30`)).status).toBe('held');

  const twin = launch();
  expect([await twin.exited, twin.output]).toEqual([1, expect.stringContaining('postmaster.pid')]);

  expect(first.servers.filter(isAlive)).toHaveLength(2);
  expect(await first.program.end('SIGINT')).toBe(0);
  expect(first.servers.filter(isAlive)).toEqual([]);

  const second = await start();
  expect(curl(second.poll.replace('ORDER_ID', id)).status).toBe('held');
  await second.program.end('SIGKILL');
  await expect.poll(() => second.servers.filter(isAlive)).toEqual([]);
});
