// How the operator commands find a `rushgate dev` that runs in the same folder.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { messageOf, SetupError } from '../../lib/errors.ts';

const PATH = '.rushgate/running.json';

export interface Access {
  url: string;
  adminKey: string;
}

/** Returns the function that takes the note away. */
export function noteRunning(access: Access): () => void {
  writeFileSync(PATH, JSON.stringify(access), { mode: 0o600 });
  return (): void => rmSync(PATH, { force: true });
}

export function findRunning(): Access | undefined {
  try {
    return existsSync(PATH) ? JSON.parse(readFileSync(PATH, 'utf8')) : undefined;
  } catch (error) {
    throw new SetupError(`Could not read ${PATH}: ${messageOf(error)}. Set RUSHGATE_URL and RUSHGATE_ADMIN_KEY.`);
  }
}
