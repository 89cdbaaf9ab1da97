import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import pWaitFor from 'p-wait-for';
import { STOREFRONT_KEY } from '../rig/api.ts';
import { CONNECTIONS } from './load.ts';

/** Sends orders on a schedule, whether or not earlier ones are answered, which wrk cannot. Returns how many. */
export async function pacedLoad(url: string, path: string, perSecond: number, seconds: number): Promise<number> {
  const { hostname, port } = new URL(url);
  let [sent, answered] = [0, 0];
  const sockets = Array.from({ length: CONNECTIONS }, () =>
    connect({ host: hostname, port: Number(port), noDelay: true }).on('data', (chunk) => {
      answered += chunk.toString('latin1').split('HTTP/1.1 ').length - 1;
    }),
  );
  const head = `POST ${path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${STOREFRONT_KEY}\r\nIdempotency-Key: key\r\n`;
  const startedAt = performance.now();
  for (let elapsed = 0; elapsed < seconds; elapsed = (performance.now() - startedAt) / 1_000) {
    for (; sent < elapsed * perSecond; sent++) {
      const body = `{"buyerId":"buyer-${sent}"}`;
      sockets[sent % CONNECTIONS]?.write(`${head}Content-Length: ${body.length}\r\n\r\n${body}`);
    }
    await sleep(2);
  }
  await pWaitFor(() => answered === sent, { timeout: 30_000 });
  for (const socket of sockets) socket.destroy();
  return sent;
}
