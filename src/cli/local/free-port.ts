import { randomInt } from 'node:crypto';
import getPort from 'get-port';

/** From below the range of outgoing connections, one of which could take the port before the server binds it. */
export function freePort(): Promise<number> {
  return getPort({ host: '127.0.0.1', port: Array.from({ length: 50 }, () => randomInt(10_000, 32_000)) });
}
