// Where a sale's gates lie on a Redis Cluster. A gate's id is its keys' hash tag, so changing this is a format change.
import slotOf from 'cluster-key-slot';

const SLOTS = 16_384;

/** One of a sale's gates. An unsharded sale has only the first. */
export interface Shard {
  saleId: string;
  gateId: string;
  index: number;
  count: number;
}

/** A hash tag that begins with `prefix` and falls into these slots. */
export function tagBetween(prefix: string, firstSlot: number, lastSlot: number): string {
  for (let salt = 0; ; salt++) {
    const slot = slotOf(`${prefix}:${salt}`);
    if (slot >= firstSlot && slot <= lastSlot) return `${prefix}:${salt}`;
  }
}

/**
 * Puts one shard into each of `count` equal runs of slots, which is how a cluster deals its slots to its masters.
 * The first has the sale's own id, so that it can be found before the count is known.
 */
export function shardsOf(saleId: string, count: number): Shard[] {
  const width = SLOTS / count;
  return Array.from({ length: count }, (_, index) => {
    if (index === 0) return { saleId, gateId: saleId, index, count };
    const from = ((Math.floor(slotOf(saleId) / width) + index) % count) * width;
    return { saleId, gateId: tagBetween(`${saleId}:${index}`, from + width / 4, from + (width * 3) / 4), index, count };
  });
}

export function saleIdOf(gateId: string): string {
  return gateId.split(':', 1)[0] as string;
}
