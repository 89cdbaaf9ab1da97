import { isSupportedCountry } from 'libphonenumber-js';
import { z } from 'zod';
import {
  HOLD_SECONDS_MAX,
  ITEMS_PER_SALE_MAX,
  RATE_LIMITS_MAX,
  RATE_MAX,
  STOCK_MAX,
  WINDOW_SECONDS_MAX,
} from '../../domain/bounds.ts';
import { mergeLimits } from '../../domain/commands/lifecycle.ts';
import { DEFAULT_TERMS, type NewSale, RATE_ALGORITHMS, RATE_SCOPES } from '../../domain/sale.ts';
import { amount, currency, integer, list, noSkuTwice, sku, text, time, word } from './fields.ts';
import { saleId } from './params.ts';

const limit = integer(1, STOCK_MAX).nullish();

const seconds = integer(1, WINDOW_SECONDS_MAX);

const rateLimit = z.strictObject({
  per: word(RATE_SCOPES),
  algorithm: word(RATE_ALGORITHMS),
  limit: integer(1, RATE_MAX),
  windowSeconds: seconds,
});
const autoBan = z.strictObject({ after: integer(1, RATE_MAX), withinSeconds: seconds, forSeconds: seconds });
const country = z
  .string()
  .trim()
  .toUpperCase()
  .refine((code) => isSupportedCountry(code), 'must be an ISO 3166 code, such as US or GB');

export const salePatch = z
  .strictObject({
    title: text(500).nullish(),
    startsAt: time.nullish().describe('Absent or null: open now'),
    endsAt: time.nullish(),
    paused: z.boolean().optional(),
    limits: z
      .strictObject({ perBuyer: limit, perAddress: limit, perPhone: limit })
      .nullish()
      .describe('Units in live orders. Null removes a limit'),
    rateLimits: list(rateLimit, 0, RATE_LIMITS_MAX)
      .nullable()
      .transform((all) => all ?? [])
      .optional(),
    autoBan: autoBan.nullish().describe('Bans a buyer or IP address that is rate-limited this often'),
    challenge: z.boolean().optional().describe('Whether an order needs a pass'),
  })
  .meta({ id: 'SalePatch' });

const item = z.strictObject({ sku, stock: integer(0, STOCK_MAX), price: amount });

export const newSale = z
  .strictObject({
    id: saleId,
    currency,
    items: list(item, 1, ITEMS_PER_SALE_MAX).superRefine(noSkuTwice),
    holdSeconds: integer(1, HOLD_SECONDS_MAX).nullish().describe('900 if absent. Null: no payment step'),
    phoneCountry: country.nullish().describe('For phones without a country code'),
    ...salePatch.shape,
  })
  .transform(
    ({ id, items, limits, ...terms }): NewSale => ({
      id,
      items,
      terms: { ...DEFAULT_TERMS, ...terms, limits: mergeLimits({}, limits) },
    }),
  )
  .meta({ id: 'NewSale' });

export const stockChange = z.strictObject({ sku, delta: integer(-STOCK_MAX, STOCK_MAX) });
