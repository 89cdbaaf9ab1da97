import { type Log, report } from '../lib/log.ts';
import { RedisLink } from '../lib/redis.ts';
import { SETTLED_CHANNEL } from './connect.ts';

/** Wakes those who wait for an order to leave the queue. A signal can be lost, so callers also look again. */
export class SettledSignals {
  private readonly link: RedisLink;
  private readonly listeners = new Map<string, Set<() => void>>();

  constructor(url: string, log: Log) {
    this.link = new RedisLink('redis', url, log);
    this.link.client.on('ready', () => {
      this.link
        .call((client) => client.subscribe(SETTLED_CHANNEL))
        .catch((error: unknown) => report(log, 'subscribing failed', error));
    });
    this.link.client.on('message', (_channel: string, ids: string) => {
      if (this.listeners.size === 0) return;
      for (const id of ids.split(' ')) for (const wake of this.listeners.get(id) ?? []) wake();
    });
  }

  /** Returns the function that ends the subscription. */
  on(orderId: string, wake: () => void): () => void {
    const listeners = this.listeners.get(orderId) ?? new Set();
    this.listeners.set(orderId, listeners.add(wake));
    return (): void => {
      listeners.delete(wake);
      if (listeners.size === 0) this.listeners.delete(orderId);
    };
  }

  close(): void {
    this.link.close();
  }
}
