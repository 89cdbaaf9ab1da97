import { createClient, type Refusal } from '../../src/client/index.ts';
import { refusalOf, type Sending } from '../../src/client/transport.ts';

/** In session storage, so that it goes when the tab does. */
const KEY_NAME = 'rushgate-admin-key';

export class Refused extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.errors?.map(({ field, message }) => `${field}: ${message}`).join('\n') ?? refusal.detail);
  }
}

export function storedKey(): string | null {
  return sessionStorage.getItem(KEY_NAME);
}

export function storeKey(key: string | null): void {
  if (key === null) sessionStorage.removeItem(KEY_NAME);
  else sessionStorage.setItem(KEY_NAME, key);
  dispatchEvent(new Event('keychange'));
}

export async function call<Value>(
  method: string,
  path: string,
  sending?: Sending,
  token = storedKey() ?? '',
): Promise<Value> {
  const result = await createClient({ url: location.origin, token }).request<Value>(method, path, sending);
  if (result.ok) return result.value;
  if (result.refusal.code === 'unauthorized' && token === storedKey()) storeKey(null);
  throw new Refused(result.refusal);
}

/** A link could not carry the key. */
export async function download(path: string, name: string): Promise<void> {
  const response = await fetch(path, { headers: { authorization: `Bearer ${storedKey()}` } });
  if (!response.ok) throw new Refused(await refusalOf(response));
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
