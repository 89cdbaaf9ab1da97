import type { Ban } from '../domain/ban.ts';
import { Refusal } from '../domain/refusal.ts';
import { liftAutoBan, listAutoBans } from '../gate/auto-bans.ts';
import type { Shard } from '../gate/placement.ts';
import { isBanned, listBans } from '../ledger/bans.ts';
import type { Page, PageRequest } from '../ledger/page.ts';
import { readSale } from '../ledger/read-sales.ts';
import type { Commands } from './commands.ts';
import type { Stores } from './stores.ts';

export interface ListedBan extends Ban {
  automatic: boolean;
}

/** `m` and a version among the manual bans, or `a` and an offset among the automatic ones, which follow them. */
export const BAN_CURSOR_PATTERN = /^[ma]\d{1,15}$/;

async function gatesOf({ ledger, gate }: Stores, saleId: string): Promise<Shard[]> {
  return gate.shardsOf(saleId, (await readSale(ledger.db, saleId))?.terms.shards);
}

export async function listAllBans(
  stores: Stores,
  saleId: string,
  { limit, cursor = 'm0' }: PageRequest<string>,
): Promise<Page<ListedBan, string>> {
  const { ledger, gate } = stores;
  const position = Number(cursor.slice(1));
  const inManual = cursor.startsWith('m');
  const manual = inManual ? await listBans(ledger.db, saleId, { limit, cursor: position }) : { rows: [], next: null };
  const rows: ListedBan[] = manual.rows.map((ban) => ({ ...ban, automatic: false }));
  if (manual.next !== null) return { rows, next: `m${manual.next}` };

  const [offset, room] = [inManual ? 0 : position, limit - rows.length];
  const automatic = await listAutoBans(gate, await gatesOf(stores, saleId), offset, room + 1);
  rows.push(...automatic.slice(0, room).map((ban) => ({ ...ban, automatic: true })));
  return { rows, next: automatic.length > room ? `a${offset + room}` : null };
}

export async function liftBan(
  stores: Stores,
  commands: Commands,
  saleId: string,
  target: string,
): Promise<Refusal | null> {
  const shards = await gatesOf(stores, saleId);
  const found = await Promise.all([
    isBanned(stores.ledger.db, saleId, target),
    liftAutoBan(stores.gate, shards, target),
  ]);
  if (!found.includes(true)) return new Refusal('not_found', 'This sale has no such ban.');
  return commands.onSale(saleId, { kind: 'lift', target });
}
