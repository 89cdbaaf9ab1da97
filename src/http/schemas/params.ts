import { z } from 'zod';
import { EVENT_ID_PATTERN } from '../../domain/event.ts';
import { ORDER_ID_PATTERN } from '../../domain/identity.ts';
import { SALE_ID_PATTERN } from '../../domain/sale.ts';
import { buyerId, isStorable } from './fields.ts';

export const KEY_LENGTH_MAX = 255;

export const saleId = z.string().trim().regex(SALE_ID_PATTERN, 'must be 1 to 64 letters, digits, "-" or "_"');

/** What may stand for each name in a route's path. Nothing else reaches a store. */
export const PARAMS: Readonly<Record<string, z.ZodType<string>>> = {
  sale: saleId,
  order: z.string().trim().toLowerCase().regex(ORDER_ID_PATTERN),
  buyer: buyerId,
  ban: z
    .string()
    .max(2_000)
    .transform((id) => Buffer.from(id, 'base64url').toString())
    .refine(isStorable),
  event: z.string().trim().regex(EVENT_ID_PATTERN),
};
