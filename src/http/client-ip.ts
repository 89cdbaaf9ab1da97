import type { IncomingMessage } from 'node:http';
import proxyAddr from 'proxy-addr';
import { normaliseIp } from '../domain/normalise.ts';

/** The nearest address that is not a trusted proxy's. All that lies beyond it in X-Forwarded-For could be forged. */
export function clientIpReader(trustedProxies: readonly string[]): (incoming: IncomingMessage) => string | null {
  const trust = proxyAddr.compile([...trustedProxies]);
  return (incoming) =>
    normaliseIp(proxyAddr(incoming, trust) ?? '') ?? normaliseIp(incoming.socket.remoteAddress ?? '');
}
