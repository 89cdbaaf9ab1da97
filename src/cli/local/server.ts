import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, SetupError } from '../../lib/errors.ts';

const READY_MAX_MS = 120_000;
const PROBE_EVERY_MS = 25;

export interface LocalServer {
  url: string;
  pid: number;
  /** Resolves only if the server ends without being asked to. */
  crashed: Promise<SetupError>;
  stop(): Promise<void>;
}

export interface ServerPlan {
  title: string;
  url: string;
  command: string;
  args: string[];
  options: SpawnOptions;
  logPath: string;
  /** Rejects until the server takes work. */
  probe(): Promise<unknown>;
}

/** Runs a server for as long as this process lives, even if it is killed. */
export async function startServer({
  title,
  url,
  command,
  args,
  options,
  logPath,
  probe,
}: ServerPlan): Promise<LocalServer> {
  const log = openSync(logPath, 'a', 0o600);
  // In a process group of its own, or Ctrl-C would stop it before the orders in hand are stored.
  const child = spawn(command, args, { ...options, detached: true, stdio: ['ignore', log, log] });
  closeSync(log);
  await once(child, 'spawn');
  const pid = child.pid as number;
  // Its input ends when this process does.
  const watchdog = spawn('sh', ['-c', `read _; kill -CONT ${pid}; kill -INT ${pid}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const exited = once(child, 'exit').then(() => watchdog.kill('SIGKILL'));

  let stopping = false;
  let crash: SetupError | undefined;
  const crashed = new Promise<SetupError>((resolve) => {
    child.once('exit', () => {
      if (stopping) return;
      const lastLines = readFileSync(logPath, 'utf8').trim().split('\n').slice(-3).join('\n');
      crash = new SetupError(`${title} has stopped. The end of ${logPath}:\n${lastLines}`);
      resolve(crash);
    });
  });
  async function stop(): Promise<void> {
    stopping = true;
    child.kill('SIGCONT');
    child.kill('SIGINT');
    await exited;
  }

  for (const until = performance.now() + READY_MAX_MS; !crash; await sleep(PROBE_EVERY_MS)) {
    try {
      await probe();
      return { url, pid, crashed, stop };
    } catch (error) {
      if (performance.now() < until) continue;
      await stop();
      throw new SetupError(`${title} did not start (${messageOf(error)}). See ${logPath}.`);
    }
  }
  throw crash;
}
