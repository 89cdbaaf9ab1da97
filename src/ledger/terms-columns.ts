import type { Terms } from '../domain/sale.ts';
import { Prisma } from './generated/client.ts';

function date(millis: number | null): Date | null {
  return millis === null ? null : new Date(millis);
}

export function termsColumns(terms: Terms): Omit<Prisma.SaleCreateManyInput, 'id'> {
  return {
    ...terms,
    startsAt: date(terms.startsAt),
    endsAt: date(terms.endsAt),
    limits: { ...terms.limits },
    rateLimits: terms.rateLimits.map((rateLimit) => ({ ...rateLimit })),
    packet: terms.packet ? { ...terms.packet } : Prisma.DbNull,
    autoBan: terms.autoBan ? { ...terms.autoBan } : Prisma.DbNull,
  };
}
