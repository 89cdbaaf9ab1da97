import pTimeout from 'p-timeout';
import { DeadlineError } from './errors.ts';

/** Stops waiting for `work` after `deadlineMs`. The work itself goes on. */
export function within<Value>(deadlineMs: number, what: string, work: Promise<Value>): Promise<Value> {
  return pTimeout(work, {
    milliseconds: deadlineMs,
    fallback: (): never => {
      throw new DeadlineError(`${what} took over ${deadlineMs} ms`);
    },
  });
}
