// What the console and the operator commands read, beside sales and orders.
import { z } from 'zod';
import { type GateItem, unitsLeft } from './sale.ts';
import { saleView } from './views.ts';

const units = z.int();

const stockView = z
  .object({
    sku: z.string(),
    stock: units,
    available: units,
    queued: units,
    held: units,
    confirmed: units,
    writtenOff: units,
  })
  .meta({ id: 'Stock', description: 'stock = available + queued + held + confirmed + writtenOff' });
export type StockView = z.infer<typeof stockView>;

export function viewStock(item: GateItem): StockView {
  const { sku, stock, queued, held, confirmed, writtenOff } = item;
  return { sku, stock, available: unitsLeft(item, queued), queued, held, confirmed, writtenOff };
}

export const auditView = z
  .object({
    balanced: z.boolean(),
    items: z.array(stockView),
    findings: z.array(z.string()).describe('What disagrees'),
  })
  .meta({ id: 'Audit' });
export type AuditView = z.infer<typeof auditView>;

const trafficView = z.object({
  spoolBytes: z.int().describe("Of the fullest front door's spool"),
  seconds: z.array(
    z.object({
      at: z.iso.datetime(),
      answers: z.record(z.string(), z.int()).describe('To order requests, over all front doors: "ok", or a code'),
    }),
  ),
});
export type TrafficView = z.infer<typeof trafficView>;

export const activityView = z
  .object({
    sale: saleView,
    items: z.array(stockView),
    oldestQueuedMs: z.int().nullable(),
    traffic: trafficView.nullable().describe('Null while Redis is away. Queued units are then unknown, and shown as 0'),
  })
  .meta({ id: 'Activity' });
export type ActivityView = z.infer<typeof activityView>;

export const banView = z
  .object({
    id: z.string(),
    buyerId: z.string().optional(),
    ip: z.string().optional().describe('An IPv4 address, or an IPv6 /64'),
    expiresAt: z.iso.datetime().nullable(),
    automatic: z.boolean(),
  })
  .meta({ id: 'Ban' });
export type BanView = z.infer<typeof banView>;

export const deadLetterView = z
  .object({
    id: z.int(),
    saleId: z.string().nullable(),
    orderId: z.string().nullable(),
    cause: z.string(),
    content: z.string().nullable().describe("The message or reservation. Null once its buyer's data is erased"),
    createdAt: z.iso.datetime(),
  })
  .meta({ id: 'DeadLetter' });
export type DeadLetterView = z.infer<typeof deadLetterView>;
