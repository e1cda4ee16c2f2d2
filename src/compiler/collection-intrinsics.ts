/**
 * What the methods of collections are made of. These bodies say what each means, and run on the host and on the `js`
 * device. They name a place as `holder[key]`, and work whatever access its buffer has.
 */

/** Adds in one step, and gives what was there before. */
export function fetchAdd<K extends string | number>(holder: Record<K, number>, key: K, amount: number): number {
  const before = holder[key];
  holder[key] = before + amount;
  return before;
}

/** In one step, stores a word in place of 0. Gives what was there before. */
export function fillIfZero<K extends string | number>(holder: Record<K, number>, key: K, word: number): number {
  const before = holder[key];
  if (before === 0) holder[key] = word;
  return before;
}

/** Assigns a copy to a place that nothing refers to, so that references to its neighbours stay good. */
export function put<K extends string | number, T>(holder: Record<K, T>, key: K, value: T): void {
  holder[key] = copyOf(value);
}

/** As `put`, where something may refer to the place. A kernel that uses such a reference afterwards is refused. */
export function replace<K extends string | number, T>(holder: Record<K, T>, key: K, value: T): void {
  put(holder, key, value);
}

/** Sets every number there to 0. */
export function wipe<K extends string | number>(holder: Record<K, unknown>, key: K): void {
  holder[key] = mapScalars(holder[key], (scalar) => (typeof scalar === 'boolean' ? false : 0));
}

/** A copy that refers to no buffer. */
export function copyOf<T>(value: T): T {
  return mapScalars(value, (scalar) => scalar) as T;
}

function mapScalars(value: unknown, map: (scalar: unknown) => unknown): unknown {
  if (typeof value !== 'object' || value === null) return map(value);
  if (Array.isArray(value) || ArrayBuffer.isView(value))
    return Array.from(value as unknown[], (item) => mapScalars(item, map));
  const parts = Object.entries(value).map(([name, part]) => [name, mapScalars(part, map)]);
  return Object.assign(Object.create(Object.getPrototypeOf(value)), Object.fromEntries(parts));
}
