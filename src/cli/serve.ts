import { openFrontDoor } from '../app/front-door.ts';
import { Health } from '../app/health.ts';
import { SettledSignals } from '../gate/settled.ts';
import { createApp } from '../http/app.ts';
import { Guard } from '../http/auth.ts';
import { listen } from '../http/listen.ts';
import type { Readiness } from '../http/probes.ts';
import type { Log } from '../lib/log.ts';
import { Spool } from '../spool/spool.ts';
import type { Lifetime } from './lifetime.ts';
import { openStores } from './open-stores.ts';
import type { ServeSettings } from './settings.ts';

/** Starts the front door, and returns its URL. */
export async function serve(lifetime: Lifetime, settings: ServeSettings, log: Log): Promise<string> {
  const stores = await openStores(lifetime, settings, log);
  const signals = new SettledSignals(settings.REDIS_URL, log);
  lifetime.defer(() => signals.close());
  const spool = new Spool(settings.RUSHGATE_SPOOL_DIR, settings.RUSHGATE_SPOOL_BYTES_MAX);
  lifetime.defer(() => spool.close());
  const health = new Health(stores, spool);
  lifetime.defer((await health.start(lifetime.fail)).stop);

  const spoolMode = settings.RUSHGATE_SPOOL;
  const door = openFrontDoor({ stores, signals, spool, spoolMode, queuedMax: settings.RUSHGATE_QUEUED_MAX });
  lifetime.defer(door.stop);

  function readiness(): Readiness {
    const { away } = health;
    const canPublish = !away.has('spool') || (spoolMode === 'fallback' && !away.has('queue'));
    return { ready: !lifetime.signal.aborted && !away.has('redis') && canPublish, away: [...away] };
  }
  const guard = new Guard({ adminKeys: settings.RUSHGATE_ADMIN_KEY, storefrontKeys: settings.RUSHGATE_STOREFRONT_KEY });
  const app = createApp({ door, guard, closing: lifetime.signal }, readiness);
  const { url, stop } = await listen(app.fetch, settings.HOST, settings.PORT);
  lifetime.defer(stop);
  log.info({ url }, 'serving');
  return url;
}
