/**
 * A Z-order map keeps its entries sorted by the Morton codes of their cells, and then by value. A range query walks the
 * codes between those of the box's corners, and from an entry outside the box it skips the largest aligned cube that is.
 */

import { put, replace } from '../../compiler/collection-intrinsics.ts';
import type { CollectionSchema } from '../../data/collection.ts';
import {
  describe,
  f64,
  type HostValue,
  type ReadonlyValue,
  type Schema,
  schemaName,
  struct,
  type Value,
} from '../../data/schema.ts';
import {
  type Cell2,
  type Cell3,
  fromWideMorton2,
  fromWideMorton3,
  Morton,
  wideMorton2,
  wideMorton3,
} from '../morton.ts';
import { type Appended, appending, clear } from './appends.ts';
import { checkerOf, defineCollection, requirePair, requireParts } from './define.ts';
import { countOf, type Named, outOfRoom } from './room.ts';

type CellOf<D> = D extends 2 ? Cell2 : Cell3;

export interface ReadonlyZOrderMap<Cell, V> extends Iterable<[Cell, V]>, Named {
  readonly size: number;
  /** The first value in the cell. A struct is a reference. */
  get(cell: Cell): V | undefined;
  has(cell: Cell): boolean;
  /** How many values the cell has. */
  count(cell: Cell): number;
  /** In Z-order. */
  forEach(visit: (value: V, cell: Cell) => void): void;
  /** The entries in the box of cells from `min` to `max`, both included, in Z-order. */
  forEachIn(min: Cell, max: Cell, visit: (value: V, cell: Cell) => void): void;
}

export interface SharedZOrderMap<Cell, V extends Schema> extends Named {
  /** Adds a value to those of the cell. */
  insert(cell: Cell, value: ReadonlyValue<V>): void;
  /** Gives false, and changes nothing, if there is no room. */
  tryInsert(cell: Cell, value: ReadonlyValue<V>): boolean;
}

export interface ZOrderMap<Cell, V extends Schema> extends ReadonlyZOrderMap<Cell, Value<V>>, SharedZOrderMap<Cell, V> {
  /** Makes this the cell's only value. */
  set(cell: Cell, value: ReadonlyValue<V>): void;
  /** Takes out all the cell's values, and gives whether it had any. */
  delete(cell: Cell): boolean;
  clear(): void;
}

export type ZOrderMapSchema<D extends 2 | 3, V extends Schema> = CollectionSchema<{
  own: ZOrderMap<CellOf<D>, V>;
  reading: ReadonlyZOrderMap<CellOf<D>, ReadonlyValue<V>>;
  sharing: SharedZOrderMap<CellOf<D>, V>;
  contents: readonly [CellOf<D>, HostValue<V>];
}>;

type Self = Appended<{ code: Morton; value: unknown }>;
type Visit = (value: unknown, cell: Cell2) => void;

/**
 * A map from the cells of a grid to any number of values each. A point stands for the cell that its floor names.
 *
 * @example
 * const Grid = zOrderMap(3, i32, 100_000);
 * // in a kernel: grid[0].insert(positions[i].div(cellSize), i);
 */
export function zOrderMap<D extends 2 | 3, V extends Schema>(
  dimensions: D,
  value: V,
  capacity: number,
): ZOrderMapSchema<D, V> {
  if (dimensions !== 2 && dimensions !== 3)
    throw new RangeError(`zOrderMap has 2 or 3 dimensions, not ${describe(dimensions)}`);
  requireParts('zOrderMap', { value }, capacity);
  const { reach, axes, holds, placeOf, cellOf, encode, decode } = gridOf(dimensions);
  const slotOf = (_: Self, index: number): number => {
    'use kernel';
    return index;
  };
  const appends = appending(struct({ code: Morton, value }), capacity, { slotOf, merges: true });
  const { append, tryAppend, sink } = appends;
  const [checkedCell, checkedValue] = [
    checkerOf(struct(Object.fromEntries(axes.map((axis) => [axis, f64])))),
    checkerOf(value),
  ];

  const entryOf = (self: Self, cell: Cell2, value: unknown): Self['items'][number] => {
    'use kernel';
    if (!holds(cell)) throw new Error(`a cell of ${self} must have coordinates from ${-reach} to ${reach - 1}`);
    return { code: encode(placeOf(cell)), value };
  };
  /** The indices of a cell's entries. */
  const runOf = (self: Self, cell: Cell2): { from: number; to: number } => {
    'use kernel';
    const code = encode(placeOf(cell));
    const from = seek(self, 0, code, false);
    return { from, to: holds(cell) ? seek(self, from, code, true) : from };
  };
  const tryInsert = (self: Self, cell: Cell2, value: unknown): boolean => {
    'use kernel';
    const [entry, { used }] = [entryOf(self, cell, value), self];
    if (used >= capacity) return false;
    put(self.items, used, entry);
    sink(self, 0, used, 1);
    self.used = used + 1;
    return true;
  };
  const insert = (self: Self, cell: Cell2, value: unknown): void => {
    'use kernel';
    if (!tryInsert(self, cell, value)) outOfRoom(self, capacity, self.used + 1);
  };
  const cut = (self: Self, from: number, to: number): void => {
    'use kernel';
    if (to === from) return;
    for (let index = to; index < self.used; index++) self.items[index - (to - from)] = self.items[index];
    self.used -= to - from;
  };
  const forEach = (self: Self, visit: Visit): void => {
    'use kernel';
    for (let index = 0; index < self.used; )
      index = visitCell(self, index, cellOf(decode(self.items[index].code)), visit);
  };
  const forEachIn = (self: Self, min: Cell2, max: Cell2, visit: Visit): void => {
    'use kernel';
    const [low, high] = [placeOf(min), placeOf(max)];
    const meets = (axis: keyof Cell2): boolean => min[axis] < reach && max[axis] >= -reach;
    if (!axes.every(meets) || low.some((least, axis) => least > high[axis])) return;
    const end = encode(high);
    let index = seek(self, 0, encode(low), false);
    while (index < self.used && precedes(self.items[index].code, end, true)) {
      const place = decode(self.items[index].code);
      const apart = place.reduce((bits, at, axis) => bits | (at ^ Math.max(low[axis], Math.min(at, high[axis]))), 0);
      if (apart === 0) index = visitCell(self, index, cellOf(place), visit);
      else {
        const within = (1 << (31 - Math.clz32(apart))) - 1;
        index = seek(self, index + 1, encode(place.map((at) => at | within)), true);
      }
    }
  };
  const count = (self: Self, cell: Cell2): number => {
    'use kernel';
    const { from, to } = runOf(self, cell);
    return to - from;
  };

  return defineCollection({
    name: `zOrderMap(${dimensions}, ${schemaName(value)}, ${capacity})`,
    capacity,
    fields: appends.fields,
    getters: { size: countOf },
    methods: {
      get: (self: Self, cell: Cell2): unknown => {
        'use kernel';
        const { from, to } = runOf(self, cell);
        return from < to ? self.items[from].value : undefined;
      },
      has: (self: Self, cell: Cell2): boolean => {
        'use kernel';
        return count(self, cell) > 0;
      },
      count,
      insert,
      tryInsert,
      set: (self: Self, cell: Cell2, value: unknown): void => {
        'use kernel';
        const { from, to } = runOf(self, cell);
        if (from === to) return insert(self, cell, value);
        replace(self.items[from], 'value', value);
        cut(self, from + 1, to);
      },
      delete: (self: Self, cell: Cell2): boolean => {
        'use kernel';
        const { from, to } = runOf(self, cell);
        cut(self, from, to);
        return from < to;
      },
      clear,
      forEach,
      forEachIn,
    },
    sharedMethods: {
      insert: (self: Self, cell: Cell2, value: unknown): void => {
        'use kernel';
        append(self, entryOf(self, cell, value));
      },
      tryInsert: (self: Self, cell: Cell2, value: unknown): boolean => {
        'use kernel';
        return tryAppend(self, entryOf(self, cell, value));
      },
    },
    settling: appends.settling,
    list: (self) => self.items.slice(0, self.used).map(({ code, value }) => [cellOf(decode(code)), value]),
    add(self, pair, name) {
      const [cell, value] = requirePair(pair, name);
      insert(
        self,
        checkedCell(cell, () => `the cell in ${name()}`) as Cell2,
        checkedValue(value, () => `the value in ${name()}`),
      );
    },
  });
}

/** A *place* is a cell's coordinates plus `reach`, so that none is negative. */
function gridOf(dimensions: 2 | 3) {
  const reach = dimensions === 2 ? 2 ** 29 : 2 ** 20;
  const axes = Object.freeze(['x', 'y', 'z'].slice(0, dimensions)) as readonly (keyof Cell2)[];
  return {
    reach,
    axes,
    holds: (cell: Cell2): boolean => {
      'use kernel';
      return axes.every((axis) => cell[axis] >= -reach && cell[axis] < reach);
    },
    /** That of the nearest cell that the grid holds. */
    placeOf: (cell: Cell2): number[] => {
      'use kernel';
      return axes.map(
        (axis) => Math.min(Math.floor(Math.max(-reach, Math.min(cell[axis], reach))) | 0, reach - 1) + reach,
      );
    },
    cellOf: (place: readonly number[]): Cell2 | Cell3 => {
      'use kernel';
      const [x, y] = [place[0] - reach, place[1] - reach];
      return dimensions === 2 ? { x, y } : { x, y, z: place[2] - reach };
    },
    encode: (place: readonly number[]): Morton => {
      'use kernel';
      return dimensions === 2 ? wideMorton2(place[0], place[1]) : wideMorton3(place[0], place[1], place[2]);
    },
    decode: (code: Morton): number[] => {
      'use kernel';
      const cell = dimensions === 2 ? fromWideMorton2(code) : fromWideMorton3(code);
      return axes.map((axis) => cell[axis] | 0);
    },
  };
}

/** Visits the cell whose entries start at `first`, and gives the index after them. A visit may insert and delete. */
function visitCell(self: Self, first: number, cell: Cell2, visit: Visit): number {
  'use kernel';
  const { high, low } = self.items[first].code;
  const isHere = (index: number): boolean =>
    index >= 0 && index < self.used && self.items[index].code.high === high && self.items[index].code.low === low;
  let [from, seen] = [first, 0];
  do {
    visit(self.items[from + seen++].value, cell);
    if (!isHere(from) || isHere(from - 1)) from = seek(self, 0, { high, low }, false);
  } while (isHere(from + seen));
  return isHere(from + seen - 1) ? from + seen : seek(self, from, { high, low }, true);
}

function precedes(a: Morton, b: Morton, orEquals: boolean): boolean {
  'use kernel';
  return a.high < b.high || (a.high === b.high && (orEquals ? a.low <= b.low : a.low < b.low));
}

/** The first index from `from` on whose code is at least `code`, or with `past`, greater. Steps double, and then halve. */
function seek(self: Self, from: number, code: Morton, past: boolean): number {
  'use kernel';
  let [low, high, step] = [from, self.used, from === 0 ? self.used : 1];
  while (low < high) {
    const probe = Math.min(low + step - 1, (low + high) >> 1);
    if (precedes(self.items[probe].code, code, past)) [low, step] = [probe + 1, Math.min(2 * step, high)];
    else high = probe;
  }
  return low;
}
