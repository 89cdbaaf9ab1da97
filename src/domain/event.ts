import type { Order, OrderStatus } from './order.ts';
import type { Sale } from './sale.ts';

export type OrderEventType = `order.${OrderStatus}` | 'order.refund_due';

/** The parts of an order that change. The rest is read from its row when sent, so events hold no personal data. */
export type OrderSnapshot = Pick<Order, 'status' | 'expiresAt' | 'payments' | 'version'>;

export type NewEvent =
  | { type: OrderEventType; saleId: string; orderId: string; snapshot: OrderSnapshot }
  | { type: 'sale.ended'; saleId: string; orderId: null; snapshot: Sale };

export const EVENT_STATES = ['pending', 'delivered', 'dead', 'rehearsal'] as const;
export type EventState = (typeof EVENT_STATES)[number];

export type StoredEvent = {
  sequence: number;
  createdAt: number;
  state: EventState;
  /** The next attempt of a pending event, and the last attempt of any other. */
  dueAt: number;
  attempts: number;
  failingSince: number | null;
  lastError: string | null;
} & (
  | { type: OrderEventType; snapshot: OrderSnapshot; order: Order }
  | { type: 'sale.ended'; snapshot: Sale; order: null }
);

export const EVENT_ID_PATTERN = /^evt_\d{1,15}_\d{1,15}$/;

/** The time keeps ids apart when a database is restored or made anew, and its sequence starts over. */
export function eventIdOf({ sequence, createdAt }: StoredEvent): string {
  return `evt_${sequence}_${createdAt}`;
}

export function parseEventId(id: string): [sequence: number, createdAt: number] {
  const [, sequence, createdAt] = id.split('_');
  return [Number(sequence), Number(createdAt)];
}

const RETRY_FIRST_MS = 250;
const RETRY_MAX_MS = 3_600_000;
const GIVE_UP_AFTER_MS = 3 * 24 * 3_600_000;

/** How long to wait after a failed attempt, or null to give up. `jitter` is between 0 and 1. */
export function retryDelayOf(
  { attempts, failingSince }: Pick<StoredEvent, 'attempts' | 'failingSince'>,
  now: number,
  jitter: number,
): number | null {
  if (now - (failingSince ?? now) >= GIVE_UP_AFTER_MS) return null;
  return Math.round((Math.min(RETRY_FIRST_MS * 2 ** attempts, RETRY_MAX_MS) * (1 + jitter)) / 2);
}

export function orderEvent(type: OrderEventType, order: Order): NewEvent {
  const { saleId, id, status, expiresAt, payments, version } = order;
  return { type, saleId, orderId: id, snapshot: { status, expiresAt, payments, version } };
}
