import type { Order } from '../order.ts';
import { Refusal } from '../refusal.ts';

/** The order as a command left it, null from a command on the sale itself, or why nothing was done. */
export type Result = Order | Refusal | null;

/**
 * The answer of a command that takes units without passing the gate, while `queued` is unknown. The caller fetches it
 * and decides again. If the gate cannot tell, this is the final answer.
 */
export const NEEDS_GATE = new Refusal(
  'unavailable',
  'This needs Redis, which is away or still loading the sale. Try again.',
);
