import type { Ban } from '../ban.ts';
import type { Draft } from '../draft.ts';
import { invalid, type Refusal } from '../refusal.ts';
import { ARCHIVED } from './lifecycle.ts';

export interface SetBan extends Ban {
  kind: 'ban';
}

export interface LiftBan {
  kind: 'lift';
  target: string;
}

/** A ban is lifted by ending it in the past, so that its row can still tell a gate which is behind. */
export function changeBan(draft: Draft, command: SetBan | LiftBan): Refusal | null {
  if (draft.sale.archived) return ARCHIVED;
  const until = command.kind === 'ban' ? command.until : 0;
  if (command.kind === 'ban' && until <= draft.now)
    return invalid({ field: 'expiresAt', message: 'must be in the future' });
  draft.revise({ kind: command.kind, detail: {} });
  draft.bans.set(command.target, { target: command.target, until, version: draft.sale.version });
  return null;
}
