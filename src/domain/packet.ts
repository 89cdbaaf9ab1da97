/** A sum that is split among the first claimants. */
export interface Packet {
  amount: number;
  shares: number;
  split: (typeof SPLITS)[number];
}

export const SPLITS = ['random', 'equal'] as const;
/** A packet is a sale of this one item, so it goes the way of any order. */
export const SHARE_SKU = 'share';
export const PACKET_OPEN_MS = 24 * 3_600_000;

/** A whole number from 0 up to, and not including, `bound`, each as likely as any other. */
export type Random = (bound: number) => number;

/** Rounds up as often as the remainder deserves, so that the mean is the exact quotient. */
function divideFairly(dividend: number, divisor: number, random: Random): number {
  const remainder = dividend % divisor;
  return (dividend - remainder) / divisor + (random(divisor) < remainder ? 1 : 0);
}

/** The next share. Its mean is `remaining / sharesLeft` exactly, so coming early or late gains nothing. */
export function drawShare(split: Packet['split'], remaining: number, sharesLeft: number, random: Random): number {
  if (split === 'equal' || sharesLeft === 1) return divideFairly(remaining, sharesLeft, random);
  // One unit is set aside for each claimant, and luck shares out the rest.
  const spare = remaining - sharesLeft;
  return 1 + random(divideFairly(2 * spare, sharesLeft, random) + 1);
}
