import { hash } from 'node:crypto';

/** Fixes the order and length of the faults and what each buyer tries. How they interleave is up to the machine. */
export const SEED = process.env.CHAOS_SEED ?? '1';

export class Random {
  private draws = 0;

  constructor(private readonly name: string) {}

  below(count: number) {
    return hash('sha256', `${SEED} ${this.name} ${this.draws++}`, 'buffer').readUInt32BE() % count;
  }

  pick<Value>(values: Value[]) {
    return values[this.below(values.length)];
  }

  shuffle<Value>(values: Value[]) {
    const left = [...values];
    return values.map(() => left.splice(this.below(left.length), 1)[0]);
  }
}
