import { hash } from 'node:crypto';

export class Random {
  private draws = 0;

  constructor(private readonly seed: string) {}

  below(count: number) {
    return hash('sha256', `${this.seed} ${this.draws++}`, 'buffer').readUIntBE(0, 6) % count;
  }

  pick<Value>(values: Value[]) {
    return values[this.below(values.length)];
  }

  shuffle<Value>(values: Value[]) {
    const left = [...values];
    return values.map(() => left.splice(this.below(left.length), 1)[0]);
  }
}
