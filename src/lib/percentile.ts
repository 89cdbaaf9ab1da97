/** By nearest rank. */
export function percentile(values: ArrayLike<number>, percent: number): number {
  return Float64Array.from(values).sort()[Math.ceil((values.length * percent) / 100) - 1] ?? 0;
}
