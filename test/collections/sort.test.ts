import fc from 'fast-check';
import { i32 } from 'tilework';
import { local, vertex } from 'tilework/tiles';
import { expect, test } from 'vitest';
import { exclusiveScan } from '#src/collections/scan';
import { SortItem, sortByBin, sortByKey } from '#src/collections/sort';
import { onEveryDevice } from '../support/devices.ts';

const Space = { items: local(SortItem), spare: local(SortItem), bins: local(i32), from: i32, to: i32 };
const BINS = 7;

const byKey = vertex(Space, (_, tile) => {
  'use kernel';
  sortByKey(tile.items, tile.from, tile.to, tile);
});
const byBin = vertex(Space, (_, tile) => {
  'use kernel';
  sortByBin(tile.items, tile.from, tile.to, BINS, tile);
});
const scan = vertex({ numbers: local(i32), count: i32, first: i32 }, (_, { numbers, count, first }) => {
  'use kernel';
  const total = exclusiveScan(numbers, count, first);
  numbers[count] = total;
});

const many = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 150, size: 'max' });
const keyLists = fc.oneof(
  many(fc.float({ noNaN: true })),
  many(fc.integer({ min: -1000, max: 1000 })),
  many(fc.constantFrom(-1, -0, 0, 1, 2 ** 100)),
  many(fc.constant(3)),
);
const margin = fc.nat(5);

onEveryDevice((open, kind) => {
  /** Sorts all but `skip` items at each end, and gives the indices in their new order. */
  async function sorted(sort: typeof byKey, contents: Record<'key' | 'id' | 'index' | 'bin', number>[], skip: number) {
    const device = await open();
    const [items, spare] = [0, 1].map(() => device.tileBuffer(SortItem, [contents.length]));
    const bins = device.tileBuffer(i32, [Math.max(BINS, contents.length)]);
    await items.tile(0).write(contents);
    await device.run(sort.over(1, { items, spare, bins, from: skip, to: contents.length - skip }));
    return items.tile(0).read();
  }
  const within = <T>(list: T[], skip: number, compare: (a: T, b: T) => number) => [
    ...list.slice(0, skip),
    ...list.slice(skip, list.length - skip).sort(compare),
    ...list.slice(list.length - skip),
  ];
  const indices = (items: { index: number }[]) => items.map(({ index }) => index);

  test('sorts a range by key and then id, as Array.prototype.sort does', async () => {
    const property = fc.asyncProperty(keyLists, margin, async (drawn, most) => {
      // A GPU may take a subnormal number for 0.
      const keys = drawn.map((key) => (kind === 'webgpu' && Math.abs(key) < 2 ** -126 ? 0 : key));
      const skip = Math.min(most, keys.length >> 1);
      const items = keys.map((key, index) => ({ key, id: (index * 37) % 151, index, bin: 0 }));
      const expected = within(items, skip, (a, b) => (a.key === b.key ? a.id - b.id : a.key - b.key));
      expect(indices(await sorted(byKey, items, skip))).toEqual(indices(expected));
    });
    await fc.assert(property, { seed: 1, numRuns: 80, examples: [[[], 0]] });
  });

  test('keeps the order within each bin', async () => {
    const property = fc.asyncProperty(many(fc.nat(BINS - 1)), margin, async (bins, most) => {
      const skip = Math.min(most, bins.length >> 1);
      const items = bins.map((bin, index) => ({ key: 0, id: -index | 0, index, bin }));
      expect(await sorted(byBin, items, skip)).toEqual(within(items, skip, (a, b) => a.bin - b.bin));
    });
    await fc.assert(property, { seed: 2, numRuns: 30 });
  });

  test('a scan gives each number the sum of those before it', async () => {
    const device = await open();
    const property = fc.asyncProperty(many(fc.integer({ min: -99, max: 99 })), margin, async (list, first) => {
      const numbers = device.tileBuffer(i32, [list.length + 1]);
      await numbers.tile(0).write(list);
      await device.run(scan.over(1, { numbers, count: list.length, first }));
      const sums = [...list, 0].map((_, k) => list.slice(0, k).reduce((a, b) => a + b, first));
      expect([...(await numbers.tile(0).read())]).toEqual(sums);
    });
    await fc.assert(property, { seed: 3, numRuns: 30, examples: [[[], 4]] });
  });
});
