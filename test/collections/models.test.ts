import fc from 'fast-check';
import { bool, i32, struct, u8, u32 } from 'tilework';
import { arena, arrayList, hashMap, pool, queue, zOrderMap } from 'tilework/collections';
import { test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { compareWithModel } from './models.ts';

const Pair = struct({ a: i32, b: i32 });
type Pair = { a: number; b: number };
const small = fc.integer({ min: -3, max: 12 });
const NONE = -999;

function digest(hash: number, ...numbers: number[]): number {
  'use kernel';
  return numbers.reduce((sum, number) => (Math.imul(sum, 31) + number) | 0, hash);
}

function digestOf(pair: Readonly<Pair> | undefined): number {
  'use kernel';
  return pair ? digest(pair.a, pair.b) : NONE;
}

onEveryDevice((open) => {
  test('a queue does what an array does', async () =>
    compareWithModel(await open(), {
      schema: queue(Pair, 7),
      codes: [0, 0, 0, 0, 0, 1, 2, 2, 3, 4, 5, 6, 7],
      operands: small,
      apply: (items, { code, a, b }) => {
        'use kernel';
        const inside = a >= 0 && a < items.length;
        if (code === 0) return Number(items.tryPush({ a, b }));
        if (code === 1) return digestOf(items.pop());
        if (code === 2) return digestOf(items.shift());
        if (code === 3 && inside) items.at(a).b += b;
        if (code === 4 && inside) items.set(a, { a: b, b: a });
        if (code === 5) items.drop(a - 9);
        if (code === 6 && a === 0) items.clear();
        let hash = items.length;
        for (const item of items) hash = digest(hash, digestOf(item));
        return hash;
      },
      model: (items: Pair[] = []) => ({
        contents: () => items,
        apply({ code, a, b }) {
          if (code === 0) return Number(items.length < 7 && items.push({ a, b }) > 0);
          if (code === 1) return digestOf(items.pop());
          if (code === 2) return digestOf(items.shift());
          if (code === 3 && items[a]) items[a].b += b;
          if (code === 4 && items[a]) items[a] = { a: b, b: a };
          if (code === 5) items.splice(0, a - 9);
          if (code === 6 && a === 0) items.length = 0;
          return digest(items.length, ...items.map(digestOf));
        },
      }),
    }));

  test('a list does what an array does', async () =>
    compareWithModel(await open(), {
      schema: arrayList(u8, 6),
      codes: [0, 0, 0, 1, 2, 3],
      operands: fc.nat(255),
      apply: (items, { code, a, b }) => {
        'use kernel';
        if (code === 0 && items.length < 6) items.push(a);
        if (code === 1) return items.pop() ?? NONE;
        if (code === 2 && items.length > 0) items.set(a % items.length, b);
        let hash = 0;
        items.forEach((item, index) => {
          hash = digest(hash, item, index);
        });
        return hash;
      },
      model: (items: number[] = []) => ({
        contents: () => items,
        apply({ code, a, b }) {
          if (code === 0 && items.length < 6) items.push(a);
          if (code === 1) return items.pop() ?? NONE;
          if (code === 2 && items.length > 0) items[a % items.length] = b;
          return digest(0, ...items.flatMap((item, index) => [item, index]));
        },
      }),
    }));

  test('an arena does what an array does, and hands out zeros', async () =>
    compareWithModel(await open(), {
      schema: arena(Pair, 30),
      codes: [0, 0, 1, 1, 2, 3],
      operands: fc.nat(12),
      apply: (items, { code, a, b }) => {
        'use kernel';
        if (code === 0) return items.tryAllocate(a) ?? NONE;
        if (code === 1 && a < items.length) items.at(items.length - 1 - a).a += b;
        if (code === 2 && a < items.length) items.set(a, { a, b });
        if (code === 3 && a <= items.length) items.reset(a);
        return items.length;
      },
      model: (items: Pair[] = []) => ({
        contents: () => items,
        apply({ code, a, b }) {
          const block = Array.from({ length: a }, () => ({ a: 0, b: 0 }));
          if (code === 0) return items.length + a > 30 ? NONE : items.push(...block) - a;
          if (code === 1 && a < items.length) items[items.length - 1 - a].a += b;
          if (code === 2 && a < items.length) items[a] = { a, b };
          if (code === 3) items.splice(a);
          return items.length;
        },
      }),
    }));

  test('a pool knows its handles as a Map does, and reuses the slot that has been free the longest', async () =>
    compareWithModel(await open(), {
      schema: pool(Pair, 5),
      codes: [0, 0, 1, 2, 2, 2, 2, 3, 3, 4],
      operands: fc.integer({ min: -1, max: 5 }),
      apply: (items, { code, a, b }) => {
        'use kernel';
        const handle = { index: a, generation: b };
        if (code <= 1) {
          const made = code === 0 ? items.tryAllocate({ a, b }) : items.tryAllocate();
          return made ? digest(made.index, made.generation) : NONE;
        }
        if (code === 4 && a === 0) items.clear();
        if (!items.has(handle)) return -items.size | 0;
        items.get(handle).b++;
        const found = digestOf(items.get(handle));
        if (code === 2) items.free(handle);
        return found;
      },
      model() {
        const [live, free, uses] = [new Map<string, Pair>(), [0, 1, 2, 3, 4], [0, 0, 0, 0, 0]];
        const release = (key: string) => live.delete(key) && free.push(Number.parseInt(key, 10));
        const keys = () => [...live.keys()].sort();
        return {
          contents: () =>
            keys().map((key) => [{ index: +key.split(',')[0], generation: +key.split(',')[1] }, live.get(key)]),
          apply({ code, a, b }) {
            if (code <= 1) {
              const index = free.shift();
              if (index === undefined) return NONE;
              const generation = 2 * uses[index]++ + 1;
              live.set([index, generation].join(), code === 0 ? { a, b } : { a: 0, b: 0 });
              return digest(index, generation);
            }
            if (code === 4 && a === 0) keys().forEach(release);
            const item = live.get([a, b].join());
            if (!item) return -live.size | 0;
            item.b++;
            if (code === 2) release([a, b].join());
            return digestOf(item);
          },
        };
      },
    }));

  test('a hash map does what a Map does, with a struct for its key', async () =>
    compareWithModel(await open(), {
      schema: hashMap(struct({ low: u32, odd: bool, high: i32 }), Pair, 10),
      codes: [0, 0, 0, 1, 1, 2, 2, 3, 4, 5],
      operands: small,
      unordered: true,
      apply: (map, { code, a, b }) => {
        'use kernel';
        const key = { low: -(a & 2) >>> 0, odd: (a & 1) === 1, high: a >> 2 };
        if (code === 0) return Number(map.trySet(key, { a, b }));
        if (code === 1) {
          const entry = map.tryEntry(key);
          return entry ? (entry.value.b += b) : NONE;
        }
        if (code === 2) return Number(map.delete(key));
        if (code === 3) return map.has(key) ? digestOf(map.get(key)) : (map.get(key)?.a ?? NONE);
        if (code === 4 && a === 0) map.clear();
        let sum = map.size;
        map.forEach((value, { low, odd, high }) => {
          sum = (sum + digest(value.b, low | 0, Number(odd), high)) | 0;
          if (code === 5 && value.b === b) map.delete({ low, odd, high });
        });
        return sum;
      },
      model(map = new Map<number, Pair>()) {
        const keyOf = (a: number) => ({ low: -(a & 2) >>> 0, odd: (a & 1) === 1, high: a >> 2 });
        return {
          contents: () => Array.from(map, ([a, value]) => [keyOf(a), value]),
          apply({ code, a, b }) {
            const fits = map.has(a) || map.size < 10;
            if (code === 0) return Number(fits && map.set(a, { a, b }).size > 0);
            if (code === 1) return fits ? (map.set(a, map.get(a) ?? { a: 0, b: 0 }).get(a)!.b += b) : NONE;
            if (code === 2) return Number(map.delete(a));
            if (code === 3) return digestOf(map.get(a));
            if (code === 4 && a === 0) map.clear();
            let sum = map.size;
            for (const [key, value] of map) {
              const { low, odd, high } = keyOf(key);
              sum = (sum + digest(value.b, low | 0, Number(odd), high)) | 0;
              if (code === 5 && value.b === b) map.delete(key);
            }
            return sum;
          },
        };
      },
    }));

  test.for([2, 3] as const)('a Z-order map in %dD does what a sorted array does', async (dimensions) => {
    const cellOf = (n: number) => {
      'use kernel';
      return { x: (n & 7) - 3, y: ((n >> 3) & 7) - 4, z: dimensions === 3 ? (n >> 6) - 1 : 0 };
    };
    const coordinates = (n: number) => Object.values(cellOf(n)).slice(0, dimensions);
    const path = (n: number) => {
      const bits = coordinates(n).map((coordinate) => (coordinate + 8).toString(2).padStart(4, '0'));
      return [0, 1, 2, 3]
        .map((level) =>
          bits
            .map((text) => text[level])
            .reverse()
            .join(''),
        )
        .join('');
    };
    await compareWithModel(await open(), {
      schema: zOrderMap(dimensions as 3, i32, 40),
      codes: [0, 0, 0, 0, 0, 1, 2, 3, 4, 4],
      operands: fc.nat(dimensions === 3 ? 255 : 63),
      apply: (map, { code, a, b }) => {
        'use kernel';
        const [cell, other] = [cellOf(a), cellOf(b)];
        if (code === 0) return Number(map.tryInsert(cell, b));
        if (code === 1 && map.size < 40) map.set(cell, b);
        if (code === 2) return Number(map.delete(cell));
        if (code === 3) return digest(map.get(cell) ?? NONE, map.count(cell), Number(map.has(cell)));
        let hash = map.size;
        map.forEachIn({ x: cell.x - 2, y: cell.y - 2.5, z: cell.z - 1 }, other, (value, { x, y }) => {
          hash = digest(hash, value, x, y);
        });
        return hash;
      },
      model(entries: Pair[] = []) {
        const inOrder = () => entries.sort((p, q) => path(p.a).localeCompare(path(q.a)) || p.b - q.b);
        return {
          contents: () =>
            inOrder().map(({ a, b }) => [Object.fromEntries(Object.entries(cellOf(a)).slice(0, dimensions)), b]),
          apply({ code, a, b }) {
            const [here, others] = [
              inOrder().filter((entry) => entry.a === a),
              entries.filter((entry) => entry.a !== a),
            ];
            if (code === 0) return Number(entries.length < 40 && entries.push({ a, b }) > 0);
            if (code === 1 && entries.length < 40) entries = [...others, { a, b }];
            if (code === 2) entries = others;
            if (code === 2) return Number(here.length > 0);
            if (code === 3) return digest(here[0]?.b ?? NONE, here.length, Number(here.length > 0));
            const inside = (at: number, axis: number) =>
              at >= coordinates(a)[axis] - [2, 3, 1][axis] && at <= coordinates(b)[axis];
            const found = inOrder().filter((entry) => coordinates(entry.a).every(inside));
            return digest(entries.length, ...found.flatMap((entry) => [entry.b, ...coordinates(entry.a).slice(0, 2)]));
          },
        };
      },
    });
  });
});
