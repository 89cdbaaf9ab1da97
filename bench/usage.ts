// What processes have used, from Linux's /proc.
import { readFileSync } from 'node:fs';

const TICK_MICROSECONDS = 10_000;

function readUnlessGone(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (error instanceof Error && /ENOENT|ESRCH/.test(error.message)) return '';
    throw error;
  }
}

/** Of a process and its children, living and ended. */
export function cpuMicrosecondsOf(pid: number): number {
  const ticks = readUnlessGone(`/proc/${pid}/stat`).split(') ').at(-1)?.split(' ').slice(11, 15) ?? [];
  const children = readUnlessGone(`/proc/${pid}/task/${pid}/children`).match(/\d+/g) ?? [];
  return sum(ticks.map(Number)) * TICK_MICROSECONDS + sum(children.map((child) => cpuMicrosecondsOf(Number(child))));
}

export function peakMegabytesOf(pid: number): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1_024;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
