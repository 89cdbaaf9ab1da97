import { type JWTPayload, SignJWT } from 'jose';

export const JWT_SECRET = 'a-jwt-secret-for-loopback-only-0123';

/** What a shop would give its buyer. */
export function tokenOf(sub: string, claims: JWTPayload = {}, secret = JWT_SECRET): Promise<string> {
  const exp = Math.floor(Date.now() / 1_000) + 7_200;
  return new SignJWT({ sub, exp, ...claims }).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.from(secret));
}
