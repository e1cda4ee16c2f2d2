/**
 * Appending by many workers, for a list, a queue or a Z-order map. Each takes a *ticket*, which gives it a place past
 * the last item. Settling sorts those items by their contents, so their order does not depend on the tickets.
 */

import { fetchAdd, put, replace, wipe } from '../../compiler/collection-intrinsics.ts';
import { type Elements, input, scatter } from '../../data/access.ts';
import type { DeviceBuffer, Store } from '../../data/buffer.ts';
import { layoutOf } from '../../data/layout.ts';
import { array, i32, type Schema } from '../../data/schema.ts';
import { deviceOf } from '../../devices/device.ts';
import { type Program, sequence } from '../../program/program.ts';
import { radixSort } from '../steps/radix-sort.ts';
import { comparerOf } from './contents.ts';
import type { Instances } from './instances.ts';
import { type Named, reporterOf } from './room.ts';
import type { Settling } from './settle.ts';

export interface Appended<Item = unknown> extends Named {
  used: number;
  tickets: number;
  /** Whether a worker that did not test for room found none. Then none of the launch's items are kept. */
  refused: number;
  needed: number;
  /** One more than the capacity. The last is a spare, for an item on its way. */
  items: Item[];
}

interface Options<Self> {
  /** Where in `items` the one at an index lies. */
  readonly slotOf: (self: Self, index: number) => number;
  /** Whether the new items are sorted in among the old. */
  readonly merges: boolean;
}

/** A few long collections of small items are each sorted by all threads. Any others are each sorted by one. */
const RADIX = { leastCapacity: 1024, mostInstances: 16, mostScalars: 32 };

export function appending<Self extends Appended>(item: Schema, capacity: number, { slotOf, merges }: Options<Self>) {
  const compare = comparerOf(item);
  const unsorted = (self: Self): { from: number; to: number } => {
    'use kernel';
    const { used, tickets, refused } = self;
    const to = Math.min(used + tickets, capacity);
    return { from: refused || tickets === 0 ? to : merges ? 0 : used, to };
  };
  /** Moves the item at `index` back, by steps of `gap`, to its place among those from `from` on. */
  const sink = (self: Self, from: number, index: number, gap: number): void => {
    'use kernel';
    put(self.items, capacity, self.items[slotOf(self, index)]);
    let at = index;
    for (; at - gap >= from && compare(self.items[capacity], self.items[slotOf(self, at - gap)]) < 0; at -= gap)
      replace(self.items, slotOf(self, at), self.items[slotOf(self, at - gap)]);
    replace(self.items, slotOf(self, at), self.items[capacity]);
    wipe(self.items, capacity);
  };
  const shellSort = (self: Self): void => {
    'use kernel';
    const { from, to } = unsorted(self);
    for (let gap = to - from; gap > 1; ) {
      gap = Math.floor((3 * gap) / 8) | 1;
      for (let index = from + gap; index < to; index++) sink(self, from, index, gap);
    }
  };
  const lift = (self: Self, k: number, { '(keys)': keys, '(count)': count }: Lifted): void => {
    'use kernel';
    const { from, to } = unsorted(self);
    if (k === 0) count[0] = to - from;
    for (let at = k * LIFT; at < Math.min(k * LIFT + LIFT, to - from); at++)
      keys[at] = self.items[slotOf(self, from + at)];
  };
  const lower = (self: Self, k: number, { '(keys)': keys }: Lifted): void => {
    'use kernel';
    const { from, to } = unsorted(self);
    for (let at = k * LIFT; at < Math.min(k * LIFT + LIFT, to - from); at++)
      put(self.items, slotOf(self, from + at), keys[at]);
  };
  const sorts = new WeakMap<Store, { args: Record<keyof Lifted, DeviceBuffer>; sort: Program }>();
  const scalars = layoutOf(item, 'mixed').columns.reduce((sum, { width }) => sum + width, 0);
  const sort = (instances: Instances): Program => {
    const { buffer, count = Infinity } = instances;
    if (capacity < RADIX.leastCapacity || count > RADIX.mostInstances || scalars > RADIX.mostScalars)
      return instances.launch(shellSort, 1);
    const device = deviceOf(buffer);
    const begin = () => {
      const args = { '(keys)': device.buffer(item, capacity), '(count)': device.buffer(i32, 1) };
      return { args, sort: radixSort(args['(keys)'], { count: args['(count)'] }) };
    };
    const { args, sort } = sorts.get(buffer.store) ?? begin();
    sorts.set(buffer.store, { args, sort });
    const parts = Math.ceil(capacity / LIFT);
    const each = Array.from({ length: count }, (_, only) => [
      instances.launch(lift, parts, { only, args, parameters: { '(keys)': scatter(item), '(count)': scatter(i32) } }),
      sort,
      instances.launch(lower, parts, { only, args, parameters: { '(keys)': input(item) } }),
    ]);
    return sequence(...each.flat());
  };
  const commit = (self: Self): void => {
    'use kernel';
    const wanted = self.used + self.tickets;
    self.needed = self.refused ? wanted : 0;
    if (!self.refused) self.used = Math.min(wanted, capacity);
    self.tickets = 0;
    self.refused = 0;
  };
  const tryAppend = (self: Self, value: unknown): boolean => {
    'use kernel';
    const index = self.used + fetchAdd(self as Appended, 'tickets', 1);
    if (index < capacity) put(self.items, slotOf(self, index), value);
    return index < capacity;
  };
  const append = (self: Self, value: unknown): void => {
    'use kernel';
    if (!tryAppend(self, value)) self.refused = 1;
  };
  const settling: Settling<Self> = { sort, phases: [{ parts: 1, run: commit }], report: reporterOf(capacity) };
  const fields = { used: i32, tickets: i32, refused: i32, needed: i32, items: array(item, capacity + 1) };
  return { fields, settling, tryAppend, append, sink };
}

/** How many items one part copies to or from the radix sort's keys. */
const LIFT = 16;

/** No parameter of a user's is likely to have these names. */
interface Lifted {
  readonly '(keys)': Elements<unknown>;
  readonly '(count)': Elements<number>;
}

export function clear(self: Appended): void {
  'use kernel';
  self.used = 0;
}
