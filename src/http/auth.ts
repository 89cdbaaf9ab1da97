import { hash, timingSafeEqual } from 'node:crypto';
import { Refusal } from '../domain/refusal.ts';

export type Role = 'admin' | 'storefront' | 'anonymous';

export interface Caller {
  role: Role;
}

/** Several keys per role, so that one can be replaced while the other is still in use. */
export interface Credentials {
  adminKeys: readonly string[];
  storefrontKeys: readonly string[];
}

export const ADMIN: readonly Role[] = ['admin'];
export const SHOP: readonly Role[] = ['admin', 'storefront'];
export const ANYONE: readonly Role[] = [...SHOP, 'anonymous'];

const ANONYMOUS: Caller = { role: 'anonymous' };
const NO_CREDENTIALS = new Refusal('unauthorized', 'This needs an "Authorization: Bearer …" header.');
const BAD_CREDENTIALS = new Refusal('unauthorized', 'The Authorization header holds no valid key.');

/** Digests are all of one length, so comparing them shows nothing of a key, not even how long it is. */
function digestOf(key: string): Buffer {
  return hash('sha256', key, 'buffer');
}

export class Guard {
  private readonly keys: { digest: Buffer; caller: Caller }[];

  constructor({ adminKeys, storefrontKeys }: Credentials) {
    this.keys = [
      ...adminKeys.map((key) => ({ digest: digestOf(key), caller: { role: 'admin' } as const })),
      ...storefrontKeys.map((key) => ({ digest: digestOf(key), caller: { role: 'storefront' } as const })),
    ];
  }

  admit(authorization: string | undefined, roles: readonly Role[]): Caller | Refusal {
    const caller = authorization === undefined ? ANONYMOUS : this.identify(authorization);
    if (caller instanceof Refusal || roles.includes(caller.role)) return caller;
    if (caller === ANONYMOUS) return NO_CREDENTIALS;
    return new Refusal('forbidden', `This is open to: ${roles.join(', ')}. You called as ${caller.role}.`);
  }

  private identify(authorization: string): Caller | Refusal {
    const secret = /^bearer +(\S+)$/i.exec(authorization)?.[1];
    if (secret === undefined) return NO_CREDENTIALS;
    const digest = digestOf(secret);
    return this.keys.find((key) => timingSafeEqual(key.digest, digest))?.caller ?? BAD_CREDENTIALS;
  }
}
