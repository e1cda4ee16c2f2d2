/** Sorts, for a vertex to call on arrays of its own. Each works on the range from `from` up to `to`. */

import { forLanes, maxLanes } from '../compiler/intrinsics.ts';
import type { Elements } from '../data/access.ts';
import { i32, real, struct, type Value } from '../data/schema.ts';
import { exclusiveScan } from './scan.ts';

/** What is sorted in place of a record: by `key`, and then by `id`. `index` says where the record is. */
export const SortItem = struct({ key: real, id: i32, index: i32, bin: i32 });

type Item = Value<typeof SortItem>;

/** Working memory, each array as long as the items. */
export interface SortSpace {
  readonly spare: Elements<Item>;
  readonly bins: Elements<number>;
}

/**
 * Sorts by key and id, so the result does not depend on the order before. It takes linear time where the keys are
 * spread evenly: a counting sort brings each item near its place, and a Shell sort takes it the rest of the way.
 */
export function sortByKey(items: Elements<Item>, from: number, to: number, space: SortSpace): void {
  'use kernel';
  const count = to - from;
  const { least, greatest } = maxLanes(count, { least: -Infinity, greatest: -Infinity }, (k) => {
    const { key } = items[from + k];
    return { least: -key, greatest: key };
  });
  const scale = count / (greatest + least);
  forLanes(count, (k) => {
    const place = (items[from + k].key + least) * scale;
    items[from + k].bin = Math.min(place > 0 && place < Infinity ? place | 0 : 0, count - 1);
  });
  const fullest = sortByBin(items, from, to, count, space);
  for (let gap = Math.max(1, fullest >> 3); gap > 1; gap = Math.floor((4 * gap) / 9))
    insertWithGap(items, from, to, gap | 1);
  insertWithGap(items, from, to, 1);
}

/** A stable counting sort by `bin`, which is below `binCount`. Gives the size of the fullest bin. */
export function sortByBin(
  items: Elements<Item>,
  from: number,
  to: number,
  binCount: number,
  { spare, bins }: SortSpace,
): number {
  'use kernel';
  forLanes(binCount, (bin) => {
    bins[bin] = 0;
  });
  forLanes(to - from, (k) => {
    spare[k] = items[from + k];
  });
  for (let k = 0; k < to - from; k++) bins[spare[k].bin]++;
  const fullest = maxLanes(binCount, 0, (bin) => bins[bin]);
  exclusiveScan(bins, binCount, from);
  for (let k = 0; k < to - from; k++) items[bins[spare[k].bin]++] = spare[k];
  return fullest;
}

function insertWithGap(items: Elements<Item>, from: number, to: number, gap: number): void {
  'use kernel';
  const precedes = (a: Item, b: Item): boolean => a.key <= b.key && (a.key < b.key || a.id < b.id);
  for (let next = from + gap; next < to; next++) {
    if (!precedes(items[next], items[next - gap])) continue;
    const item = { ...items[next] };
    let at = next;
    do {
      items[at] = items[at - gap];
      at -= gap;
    } while (at - gap >= from && precedes(item, items[at - gap]));
    items[at] = item;
  }
}
