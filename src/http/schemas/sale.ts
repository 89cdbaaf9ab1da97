import { z } from 'zod';
import { HOLD_SECONDS_MAX, ITEMS_PER_SALE_MAX, STOCK_MAX } from '../../domain/bounds.ts';
import { mergeLimits } from '../../domain/commands/lifecycle.ts';
import type { NewSale } from '../../domain/sale.ts';
import { amount, currency, integer, list, noSkuTwice, sku, text, time } from './fields.ts';
import { saleId } from './params.ts';

const limit = integer(1, STOCK_MAX).nullish();

export const salePatch = z
  .strictObject({
    title: text(500).nullish(),
    startsAt: time.nullish().describe('Absent or null: open now'),
    endsAt: time.nullish(),
    paused: z.boolean().optional(),
    limits: z.strictObject({ perBuyer: limit }).nullish().describe('Units in live orders. Null removes a limit'),
  })
  .meta({ id: 'SalePatch' });

const item = z.strictObject({ sku, stock: integer(0, STOCK_MAX), price: amount });

export const newSale = z
  .strictObject({
    id: saleId,
    currency,
    items: list(item, 1, ITEMS_PER_SALE_MAX).superRefine(noSkuTwice),
    holdSeconds: integer(1, HOLD_SECONDS_MAX).nullable().default(900).describe('Null: no payment step'),
    ...salePatch.shape,
  })
  .transform(
    ({ id, items, limits, ...terms }): NewSale => ({
      id,
      items,
      terms: { title: null, startsAt: null, endsAt: null, paused: false, ...terms, limits: mergeLimits({}, limits) },
    }),
  )
  .meta({ id: 'NewSale' });

export const stockChange = z.strictObject({ sku, delta: integer(-STOCK_MAX, STOCK_MAX) });
