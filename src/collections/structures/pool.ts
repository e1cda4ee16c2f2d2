/**
 * A pool hands out single items and takes them back in any order. A slot's *generation* goes up by one at each, so it is
 * odd while the slot is in use, and a *handle* is stale once it no longer matches. Free slots wait in a ring of twice the
 * capacity, so that sharing workers can take from its front and add to its back at once.
 */

import { fetchAdd, put, replace, wipe } from '../../compiler/collection-intrinsics.ts';
import type { CollectionSchema } from '../../data/collection.ts';
import {
  array,
  type HostValue,
  i32,
  type ReadonlyValue,
  type Schema,
  schemaName,
  struct,
  type Value,
} from '../../data/schema.ts';
import { checkerOf, defineCollection, requireParts } from './define.ts';
import { countOf, type Named, outOfRoom } from './room.ts';

/** One of zeros is never in use, so it serves as null. */
export const Handle = struct({ index: i32, generation: i32 });
export type Handle = ReadonlyValue<typeof Handle>;

export interface ReadonlyPool<T> extends Iterable<[Handle, T]>, Named {
  readonly size: number;
  /** Whether the handle is still good. Any other use of a stale one stops the run. */
  has(handle: Handle): boolean;
  /** A struct is a reference. */
  get(handle: Handle): T;
}

export interface SharedPool<S extends Schema> extends Named {
  /** With no item, it holds zeros. */
  allocate(item?: ReadonlyValue<S>): Handle;
  /** Gives `undefined`, and changes nothing, if there is no room. */
  tryAllocate(item?: ReadonlyValue<S>): Handle | undefined;
  free(handle: Handle): void;
  get(handle: Handle): Value<S>;
  set(handle: Handle, item: ReadonlyValue<S>): void;
}

export interface Pool<S extends Schema> extends ReadonlyPool<Value<S>>, SharedPool<S> {
  /** Frees every item, which makes every handle stale. */
  clear(): void;
}

export type PoolSchema<S extends Schema> = CollectionSchema<{
  own: Pool<S>;
  reading: ReadonlyPool<ReadonlyValue<S>>;
  sharing: SharedPool<S>;
  contents: HostValue<S>;
}>;

interface Self extends Named {
  used: number;
  head: number;
  /** While it is shared: how many items workers have asked for, and how many they have freed. */
  asked: number;
  freed: number;
  /** Each entry is a slot less its own position, so that zeros list every slot in order. */
  ring: number[];
  generations: number[];
  items: unknown[];
}

/**
 * Items that are allocated and freed one by one.
 *
 * @example
 * const Nodes = pool(struct({ value: real, left: Handle, right: Handle }), 1000);
 */
export function pool<S extends Schema>(item: S, capacity: number): PoolSchema<S> {
  requireParts('pool', { item }, capacity);
  const checked = checkerOf(item);
  const positionOf = (self: Self, place: number): number => {
    'use kernel';
    const position = self.head + place;
    return position < 2 * capacity ? position : position - 2 * capacity;
  };
  const has = (self: Self, { index, generation }: Handle): boolean => {
    'use kernel';
    return index >= 0 && index < capacity && (generation & 1) === 1 && self.generations[index] === generation;
  };
  const slotOf = (self: Self, handle: Handle): number => {
    'use kernel';
    if (!has(self, handle)) stale(self, handle);
    return handle.index;
  };
  const commit = (self: Self, taken: number, freed: number): void => {
    'use kernel';
    self.head = positionOf(self, taken);
    self.used += taken - freed;
  };
  const using = (shared: boolean) => {
    const tryAllocate = (self: Self, value?: unknown): Handle | undefined => {
      'use kernel';
      const ticket = shared ? fetchAdd(self, 'asked', 1) : 0;
      if (ticket >= capacity - self.used) return undefined;
      const position = positionOf(self, ticket);
      const index = self.ring[position] + position;
      const generation = (self.generations[index] + 1) | 0;
      self.generations[index] = generation;
      if (value === undefined) wipe(self.items, index);
      else put(self.items, index, value);
      if (!shared) commit(self, 1, 0);
      return { index, generation };
    };
    return {
      allocate: (self: Self, value?: unknown): Handle => {
        'use kernel';
        return tryAllocate(self, value) ?? outOfRoom(self, capacity, capacity + 1);
      },
      tryAllocate,
      free: (self: Self, handle: Handle): void => {
        'use kernel';
        const [index, { generation }] = [slotOf(self, handle), handle];
        if (!shared) self.generations[index] = (generation + 1) | 0;
        else if (fetchAdd(self.generations, index, 1) !== generation) {
          // Another worker has freed it since the check.
          fetchAdd(self.generations, index, -1);
          stale(self, handle);
        }
        const position = positionOf(self, capacity - self.used + (shared ? fetchAdd(self, 'freed', 1) : 0));
        self.ring[position] = index - position;
        if (!shared) commit(self, 0, 1);
      },
      get: (self: Self, handle: Handle): unknown => {
        'use kernel';
        return self.items[slotOf(self, handle)];
      },
      set: (self: Self, handle: Handle, value: unknown): void => {
        'use kernel';
        replace(self.items, slotOf(self, handle), value);
      },
    };
  };
  const alone = Object.freeze(using(false));
  const clear = (self: Self): void => {
    'use kernel';
    for (let index = 0; index < capacity; index++) {
      const generation = self.generations[index];
      if (generation & 1) alone.free(self, { index, generation });
    }
  };
  const commitShared = (self: Self): void => {
    'use kernel';
    commit(self, Math.min(self.asked, capacity - self.used), self.freed);
    self.asked = 0;
    self.freed = 0;
  };
  return defineCollection({
    name: `pool(${schemaName(item)}, ${capacity})`,
    capacity,
    fields: {
      used: i32,
      head: i32,
      asked: i32,
      freed: i32,
      ring: array(i32, 2 * capacity),
      generations: array(i32, capacity),
      items: array(item, capacity),
    },
    getters: { size: countOf },
    methods: { ...alone, has, clear },
    sharedMethods: using(true),
    settling: { phases: [{ parts: 1, run: commitShared }] },
    list: ({ generations, items }: Self) =>
      generations.flatMap((generation, index) => (generation & 1 ? [[{ index, generation }, items[index]]] : [])),
    add: (self, entry, name) => void alone.allocate(self, checked(entry, name)),
  });
}

function stale(self: Self, { index, generation }: Handle): never {
  'use kernel';
  throw new Error(`the handle { index: ${index}, generation: ${generation} } is stale: ${self} holds no such item`);
}
