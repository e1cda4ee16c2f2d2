/** An arena hands out *blocks* of consecutive items, each named by its offset, and takes them back all at once. */

import { fetchAdd, replace, wipe } from '../../compiler/collection-intrinsics.ts';
import type { CollectionSchema } from '../../data/collection.ts';
import {
  array,
  type HostValue,
  i32,
  type ReadonlyValue,
  type Schema,
  schemaName,
  type Value,
} from '../../data/schema.ts';
import { checkerOf, defineCollection, requireParts } from './define.ts';
import { checkedIndex, countOf, itemsOf, type Named, outOfRoom } from './room.ts';

export interface ReadonlyArena<T> extends Iterable<T>, Named {
  /** How many items are allocated, which is the offset of the next block. */
  readonly length: number;
  /** A struct is a reference. */
  at(offset: number): T;
}

export interface SharedArena<S extends Schema> extends Named {
  /** The offset of a block of `count` items, all zero. */
  allocate(count?: number): number;
  /** Gives `undefined`, and changes nothing, if there is no room. */
  tryAllocate(count?: number): number | undefined;
  at(offset: number): Value<S>;
  set(offset: number, item: ReadonlyValue<S>): void;
}

export interface Arena<S extends Schema> extends ReadonlyArena<Value<S>>, SharedArena<S> {
  /** Takes back all that was allocated since the arena had this length. */
  reset(length?: number): void;
}

export type ArenaSchema<S extends Schema> = CollectionSchema<{
  own: Arena<S>;
  reading: ReadonlyArena<ReadonlyValue<S>>;
  sharing: SharedArena<S>;
  contents: HostValue<S>;
}>;

interface Self extends Named {
  used: number;
  /** While it is shared: how many items workers have asked for, and how many they have been given. */
  asked: number;
  granted: number;
  items: unknown[];
}

/**
 * Memory to allocate from, in place of `new`.
 *
 * @example
 * const Nodes = arena(struct({ value: real, next: i32 }), 1000);
 */
export function arena<S extends Schema>(item: S, capacity: number): ArenaSchema<S> {
  requireParts('arena', { item }, capacity);
  const checked = checkerOf(item);
  const take = (self: Self, count: number): number | undefined => {
    'use kernel';
    const offset = self.used;
    if (count > capacity - offset) return undefined;
    self.used = offset + count;
    return offset;
  };
  // Refused requests can wrap `asked`. Offsets come from a counter that they never reach, so blocks cannot overlap.
  const takeShared = (self: Self, count: number): number | undefined => {
    'use kernel';
    const room = capacity - self.used - count;
    if (self.asked > room || fetchAdd(self, 'asked', count) > room) return undefined;
    const before = fetchAdd(self, 'granted', count);
    return before >= 0 && before <= room ? self.used + before : undefined;
  };
  const allocating = (from: typeof take) => ({
    allocate: (self: Self, count = 1): number => {
      'use kernel';
      return (
        from(self, checkedCount(self, count)) ??
        outOfRoom(self, capacity, Math.max(self.used + self.asked + count, capacity + 1))
      );
    },
    tryAllocate: (self: Self, count = 1): number | undefined => {
      'use kernel';
      return from(self, checkedCount(self, count));
    },
    at,
    set,
  });
  const commit = (self: Self): void => {
    'use kernel';
    self.used = Math.min(self.used + self.granted, capacity);
    self.asked = 0;
    self.granted = 0;
  };
  const alone = allocating(take);
  return defineCollection({
    name: `arena(${schemaName(item)}, ${capacity})`,
    capacity,
    fields: { used: i32, asked: i32, granted: i32, items: array(item, capacity) },
    getters: { length: countOf },
    methods: { ...alone, reset },
    sharedMethods: allocating(takeShared),
    settling: { phases: [{ parts: 1, run: commit }] },
    list: (self: Self) => itemsOf(self, at),
    add: (self, entry, name) => set(self, alone.allocate(self), checked(entry, name)),
  });
}

function checkedCount(self: Self, count: number): number {
  'use kernel';
  if (count < 0 || (count | 0) !== count) throw new Error(`cannot allocate ${count} items from ${self}`);
  return count | 0;
}

function at(self: Self, offset: number): unknown {
  'use kernel';
  return self.items[checkedIndex(self, offset, self.used + self.granted)];
}

function set(self: Self, offset: number, value: unknown): void {
  'use kernel';
  replace(self.items, checkedIndex(self, offset, self.used + self.granted), value);
}

function reset(self: Self, length = 0): void {
  'use kernel';
  const { used } = self;
  if (!(length >= 0 && length <= used)) throw new Error(`cannot reset ${self} to ${length} items: it holds ${used}`);
  for (let offset = length; offset < used; offset++) wipe(self.items, offset);
  self.used = length;
}
