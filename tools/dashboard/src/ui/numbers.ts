export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Unlike Math.max, these take any number of values. */
export const largest = (values: number[]) => values.reduce((a, b) => Math.max(a, b), -Infinity);
export const smallest = (values: number[]) => values.reduce((a, b) => Math.min(a, b), Infinity);

export const clamp = (value: number, least: number, most: number) => Math.min(most, Math.max(least, value));

export const range = (length: number) => Array.from({ length }, (_, index) => index);

export const unique = <T>(values: T[]) => [...new Set(values)];

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];

/** The map's entry, made if there is none. */
export function entry<K, V>(map: Map<K, V>, key: K, make: () => V) {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

export function groupBy<T, K>(values: T[], keyOf: (value: T) => K) {
  const groups = new Map<K, T[]>();
  for (const value of values) entry(groups, keyOf(value), () => []).push(value);
  return groups;
}

/** The first index from `low` on whose value is at least `bound`. */
export function firstAtLeast(sorted: ArrayLike<number>, bound: number, low = 0) {
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < bound) low = middle + 1;
    else high = middle;
  }
  return low;
}
