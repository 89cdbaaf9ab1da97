// Node 20 has neither Map.groupBy nor a way to cut an array into pieces.

export function groupBy<Value, Key>(values: Iterable<Value>, keyOf: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

/** Cuts `values` into runs that weigh at most `weightMax`, or hold a single heavier value. */
export function chunk<Value>(
  values: Iterable<Value>,
  weightMax: number,
  weigh: (value: Value) => number = (): number => 1,
): Value[][] {
  const chunks: Value[][] = [];
  let last: Value[] = [];
  let weight = Number.POSITIVE_INFINITY;
  for (const value of values) {
    const added = weigh(value);
    if (weight + added > weightMax) {
      last = [];
      chunks.push(last);
      weight = 0;
    }
    last.push(value);
    weight += added;
  }
  return chunks;
}
