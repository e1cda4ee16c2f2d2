/** A list and a queue. They are one ring of items, whose start moves only in a queue. */

import { copyOf, put, replace } from '../../compiler/collection-intrinsics.ts';
import type { CollectionSchema, Members } from '../../data/collection.ts';
import {
  type Fields,
  type HostValue,
  i32,
  type ReadonlyValue,
  type Schema,
  schemaName,
  type Value,
} from '../../data/schema.ts';
import { type Appended, appending, clear } from './appends.ts';
import { checkerOf, defineCollection, requireParts } from './define.ts';
import { checkedIndex, countOf, itemsOf, type Named, outOfRoom } from './room.ts';

export interface ReadonlySequence<T> extends Iterable<T>, Named {
  readonly length: number;
  /** Counts from 0 at the oldest. A struct is a reference. */
  at(index: number): T;
  forEach(visit: (item: T, index: number) => void): void;
}

export interface SharedSequence<S extends Schema> extends Named {
  push(item: ReadonlyValue<S>): void;
  /** Gives false, and changes nothing, if there is no room. */
  tryPush(item: ReadonlyValue<S>): boolean;
}

export interface ArrayList<S extends Schema> extends ReadonlySequence<Value<S>>, SharedSequence<S> {
  set(index: number, item: ReadonlyValue<S>): void;
  /** Takes out the newest. */
  pop(): Value<S> | undefined;
  clear(): void;
}

export interface Queue<S extends Schema> extends ArrayList<S> {
  /** Takes out the oldest. */
  shift(): Value<S> | undefined;
  /** Takes out the `count` oldest, or all if there are fewer. */
  drop(count: number): void;
}

interface SequenceFaces<S extends Schema, Own> {
  own: Own;
  reading: ReadonlySequence<ReadonlyValue<S>>;
  sharing: SharedSequence<S>;
  contents: HostValue<S>;
}

export type ArrayListSchema<S extends Schema> = CollectionSchema<SequenceFaces<S, ArrayList<S>>>;
export type QueueSchema<S extends Schema> = CollectionSchema<SequenceFaces<S, Queue<S>>>;

type Ring = Appended & { head: number };

/**
 * A list that grows and shrinks at its end.
 *
 * @example
 * const Hits = arrayList(struct({ ray: i32, distance: real }), 4096);
 */
export function arrayList<S extends Schema>(item: S, capacity: number): ArrayListSchema<S> {
  const slotOf = (_: Ring, index: number): number => {
    'use kernel';
    return index;
  };
  return sequenceOf('arrayList', item, capacity, slotOf, {}, {}) as ArrayListSchema<S>;
}

/** A list that can also be emptied from its start, and reuses that room. */
export function queue<S extends Schema>(item: S, capacity: number): QueueSchema<S> {
  const slotOf = (self: Ring, index: number): number => {
    'use kernel';
    const slot = self.head + index;
    return slot < capacity ? slot : slot - capacity;
  };
  const drop = (self: Ring, count: number): void => {
    'use kernel';
    const dropped = Math.max(0, Math.min(count, self.used)) | 0;
    self.head = slotOf(self, dropped);
    self.used -= dropped;
  };
  const shift = (self: Ring): unknown => {
    'use kernel';
    if (self.used === 0) return undefined;
    const oldest = copyOf(self.items[self.head]);
    drop(self, 1);
    return oldest;
  };
  return sequenceOf('queue', item, capacity, slotOf, { head: i32 }, { shift, drop }) as QueueSchema<S>;
}

function sequenceOf(
  maker: string,
  item: Schema,
  capacity: number,
  slotOf: (self: Ring, index: number) => number,
  moreFields: Fields,
  moreMethods: Members,
): CollectionSchema {
  requireParts(maker, { item }, capacity);
  const { fields, settling, append, tryAppend } = appending(item, capacity, { slotOf, merges: false });
  const checked = checkerOf(item);
  const at = (self: Ring, index: number): unknown => {
    'use kernel';
    return self.items[slotOf(self, checkedIndex(self, index, self.used))];
  };
  const tryPush = (self: Ring, value: unknown): boolean => {
    'use kernel';
    const { used } = self;
    if (used >= capacity) return false;
    put(self.items, slotOf(self, used), value);
    self.used = used + 1;
    return true;
  };
  const push = (self: Ring, value: unknown): void => {
    'use kernel';
    if (!tryPush(self, value)) outOfRoom(self, capacity, self.used + 1);
  };
  return defineCollection({
    name: `${maker}(${schemaName(item)}, ${capacity})`,
    capacity,
    fields: { ...moreFields, ...fields },
    getters: { length: countOf },
    methods: {
      at,
      set: (self: Ring, index: number, value: unknown): void => {
        'use kernel';
        replace(self.items, slotOf(self, checkedIndex(self, index, self.used)), value);
      },
      push,
      tryPush,
      pop: (self: Ring): unknown => {
        'use kernel';
        return self.used > 0 ? copyOf(self.items[slotOf(self, --self.used)]) : undefined;
      },
      ...moreMethods,
      clear,
      forEach: (self: Ring, visit: (item: unknown, index: number) => void): void => {
        'use kernel';
        const { used } = self;
        for (let index = 0; index < used && index < self.used; index++) visit(self.items[slotOf(self, index)], index);
      },
    },
    sharedMethods: { push: append, tryPush: tryAppend },
    settling,
    list: (self) => itemsOf(self, at),
    add: (self, entry, name) => push(self, checked(entry, name)),
  });
}
