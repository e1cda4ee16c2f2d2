import {
  array,
  atomic,
  type Device,
  f32,
  i32,
  input,
  kernel,
  output,
  randomBits,
  repeat,
  sequence,
  struct,
  sum,
  u32,
  vec3,
} from 'tilework';
import { arena, arrayList, Handle, hashMap, pool, queue, saveBytes, zOrderMap } from 'tilework/collections';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { sorted } from './models.ts';

const indices = (length: number) => Array.from({ length }, (_, k) => k);
const draw = (seed: number, length: number, below: number) =>
  indices(length).map((k) => randomBits(seed, k, 0) % below);

const Cell = struct({ x: i32, y: i32 });
const Stats = struct({ count: u32, greatest: i32 });

onEveryDevice((open, kind) => {
  const many = { js: 1500, wasm: 40_000, native: 40_000, webgpu: 3000 }[kind];
  const only = async <T>(buffer: { read(): Promise<T[]> }) => (await buffer.read())[0];

  test('workers that update a hash map leave what a Map would hold, in an order that depends on the keys alone', async () => {
    const Table = hashMap(Cell, Stats, 1300);
    const tally = kernel({ codes: input(i32), table: atomic(Table) }, (i, { codes, table }) => {
      'use kernel';
      const { value } = table[0].entry({ x: (codes[i] % 36) - 9, y: Math.floor(codes[i] / 36) });
      value.count++;
      value.greatest = Math.max(value.greatest, i);
    });
    const total = kernel({ table: input(Table), count: sum(u32) }, (bucket, { table, count }) => {
      'use kernel';
      table[0].forEachIn(bucket, (stats) => count.add(stats.count));
    });
    const list = draw(1, many, 1296);
    const model = new Map<number, { count: number; greatest: number }>();
    for (const [i, code] of list.entries()) model.set(code, { count: 2 + (model.get(code)?.count ?? 0), greatest: i });
    const expected = Array.from(
      model,
      ([code, stats]) => [{ x: (code % 36) - 9, y: Math.floor(code / 36) }, stats] as const,
    );
    const device = await open();
    const [table, count] = [device.buffer(Table, 1), device.buffer(u32, 1)];
    const counting = repeat(2, tally.over(many, { codes: device.buffer(i32, list), table }));
    await device.run(sequence(counting, total.over(Table.buckets, { table, count })));
    const found = await only(table);
    expect(sorted(found)).toEqual(sorted(expected));
    expect([...found]).toEqual([...Table.create(expected.reverse())]);
    const visited: unknown[] = [];
    found.forEach((stats, cell) => visited.push([cell, stats]));
    expect(visited).toEqual([...found]);
    expect([found.size, await count.read()]).toEqual([model.size, Uint32Array.of(2 * many)]);
  });

  const Numbers = hashMap(u32, i32, 680);
  const setAll = kernel({ keys: input(u32), add: i32, map: atomic(Numbers) }, (i, { keys, add, map }) => {
    'use kernel';
    map[0].set(keys[i], keys[i] + add * (add > 0 ? 1 : i));
  });
  const deleteAll = kernel({ keys: input(u32), map: atomic(Numbers) }, (i, { keys, map }) => {
    'use kernel';
    map[0].delete(keys[i]);
  });

  test('workers set and delete keys, launch after launch, as a Map does', async () => {
    const device = await open();
    const [map, model] = [device.buffer(Numbers, [new Map([[0, -5]])]), new Map([[0, -5]])];
    for (let round = 1; round <= 6; round++) {
      const [added, deleted] = [draw(round, many, 680), draw(-round >>> 0, 100 * round, 800)];
      const [keys, gone] = [device.buffer(u32, added), device.buffer(u32, deleted)];
      await device.run(
        sequence(setAll.over(many, { keys, add: round, map }), deleteAll.over(gone.length, { keys: gone, map })),
      );
      for (const key of added) model.set(key, key + round);
      for (const key of deleted) model.delete(key);
      const found = await only(map);
      expect([found.size, new Map(found)]).toEqual([model.size, model]);
      expect(indices(800).map((key) => found.get(key))).toEqual(indices(800).map((key) => model.get(key)));
    }
  });

  test('what would depend on timing stops the run, and the map can go on', async () => {
    const device = await open();
    const [map, keys] = [device.buffer(Numbers, 1), device.buffer(u32, Array(300).fill(7))];
    // First in an empty map, and then in one that has the key.
    for (const count of [2, 300]) {
      await expect(device.run(setAll.over(count, { keys, add: -1, map }))).rejects.toThrow(
        'workers set one key of map[0] to different values',
      );
    }
    const both = kernel({ map: atomic(Numbers) }, (i, { map }) => {
      'use kernel';
      if (i === 0) map[0].delete(1);
      else map[0].entry(7).value++;
    });
    await expect(device.run(both.over(300, { map }))).rejects.toThrow('only one of set, entry and delete');
    await device.run(setAll.over(300, { keys, add: 1, map }));
    const found = await only(map);
    expect([found.size, ...found]).toEqual([1, [7, 8]]);
  });

  test('workers may all give a key the same floats', async () => {
    const Centres = hashMap(i32, vec3, 5);
    const set = kernel({ centres: atomic(Centres) }, (i, { centres }) => {
      'use kernel';
      centres[0].trySet(i % 5, vec3(i % 5, 0.1, 0));
    });
    const device = await open();
    const centres = device.buffer(Centres, 1);
    await device.run(set.over(many, { centres }));
    expect(new Map(await only(centres))).toEqual(
      new Map(indices(5).map((key) => [key, vec3(key, Math.fround(0.1), 0)])),
    );
  });

  test('a hash map that overflows says what it needs, and keeps what it had', async () => {
    const device = await open();
    for (const [count, needed] of [
      [700, /needs at least 701\n/],
      [many, /needs at least \d+/],
    ] as const) {
      const map = device.buffer(Numbers, [[[99_999, 3]]]);
      const error = await device
        .run(setAll.over(count, { keys: device.buffer(u32, indices(count)), add: 1, map }))
        .catch((error) => error);
      expect(error.message).toMatch(/^.*sharing.test.ts:\d+:\d+: map\[0\] is full: it has room for 680, and needs/);
      expect(error.message).toMatch(needed);
      const larger = device.buffer(hashMap(u32, i32, 2000), await map.read());
      expect((await only(larger)).get(99_999)).toBe(3);
    }
  });

  test('workers that test for room fill a hash map exactly, however often each key comes', async () => {
    const tryAll = kernel({ keys: input(u32), map: atomic(Numbers), kept: output(i32) }, (i, { keys, map, kept }) => {
      'use kernel';
      const entry = map[0].tryEntry(keys[i]);
      if (entry) entry.value++;
      kept[i] = entry ? 1 : 0;
    });
    const device = await open();
    for (const distinct of [680, 1400]) {
      const list = indices(many).map((k) => Math.floor((k * distinct) / many));
      const [map, kept] = [device.buffer(Numbers, 1), device.buffer(i32, many)];
      await device.run(tryAll.over(many, { keys: device.buffer(u32, list), map, kept }));
      const [found, flags, model] = [await only(map), await kept.read(), new Map<number, number>()];
      for (const key of list.filter((_, k) => flags[k])) model.set(key, 1 + (model.get(key) ?? 0));
      expect([found.size, new Map(found)]).toEqual([680, model]);
      expect(list.filter((key, k) => !flags[k] && found.has(key))).toEqual([]);
    }
  });

  const Hit = struct({ distance: f32, ray: i32 });
  const distances = draw(2, many, 50).map((number) => number / 4 - 5);
  const hits = indices(many).map((ray) => ({ distance: distances[ray], ray }));
  const byContents = (list: typeof hits) => list.toSorted((a, b) => a.distance - b.distance || a.ray - b.ray);

  test.for([
    { name: 'one long queue', count: 1 },
    { name: 'many short queues', count: 50 },
  ])(
    'what workers push to $name follows the old items, sorted, with the same bytes on any threads',
    async ({ count }) => {
      const Hits = queue(Hit, many / count + 2);
      const Cells = struct({ pair: array(struct({ hits: Hits }), count > 1 ? 2 : 1) });
      const push = kernel({ distances: input(f32), cells: atomic(Cells) }, (ray, { distances, cells }) => {
        'use kernel';
        cells[(ray % count) >> 1].pair[(ray % count) & 1].hits.push({ distance: distances[ray], ray });
      });
      const old = Hits.create(hits.slice(0, 5));
      old.drop(3);
      const build = async (device: Device) => {
        const cells = device.buffer(
          Cells,
          Array(Math.ceil(count / 2)).fill({ pair: Array(Math.min(count, 2)).fill({ hits: old }) }),
        );
        await device.run(push.over(many, { distances: device.buffer(f32, distances), cells }));
        return cells;
      };
      const cells = await build(await open());
      expect((await cells.read()).flatMap(({ pair }) => pair.map(({ hits }) => [...hits]))).toEqual(
        indices(count).map((cell) => [...old, ...byContents(hits.filter(({ ray }) => ray % count === cell))]),
      );
      if (kind !== 'wasm') return;
      expect(Buffer.compare(await saveBytes(await build(await open({ threads: 3 }))), await saveBytes(cells))).toBe(0);
    },
  );

  test('lists that overflow say exactly what the first needs and stay as they were, unless the workers test for room', async () => {
    const Short = arrayList(i32, 10);
    const push = kernel({ lists: atomic(Short), testing: i32, kept: sum(i32) }, (i, { lists, testing, kept }) => {
      'use kernel';
      if (testing) kept.add(Number(lists[1].tryPush(i)));
      else lists[i < 3 ? 0 : 1 + (i & 1)].push(i);
    });
    const device = await open();
    const [lists, kept] = [device.buffer(Short, [[], [-1], [-2]]), device.buffer(i32, 1)];
    await expect(device.run(push.over(503, { lists, testing: 0, kept }))).rejects.toThrow(
      'lists[1] is full: it has room for 10, and needs at least 251\n',
    );
    expect((await lists.read()).map((list) => [...list])).toEqual([[0, 1, 2], [-1], [-2]]);
    await device.run(push.over(503, { lists, testing: 1, kept }));
    expect([new Set((await lists.read())[1]).size, ...(await kept.read())]).toEqual([10, 9]);
  });

  test('workers build lists inside a hash map', async () => {
    const Groups = hashMap(i32, arrayList(i32, 40), 10);
    const group = kernel({ groups: atomic(Groups) }, (i, { groups }) => {
      'use kernel';
      groups[0].entry(i % 10).value.push(400 - i);
    });
    const device = await open();
    const groups = device.buffer(Groups, 1);
    await device.run(group.over(400, { groups }));
    const found = await only(groups);
    expect(indices(10).map((key) => [...found.get(key)!])).toEqual(
      indices(10).map((key) => indices(40).map((k) => 10 * k + 10 - key)),
    );
  });

  test('workers get blocks of an arena that do not overlap', async () => {
    const Points = arena(vec3, many * 1.5);
    const fill = kernel({ points: atomic(Points), offsets: output(i32) }, (i, { points, offsets }) => {
      'use kernel';
      const offset = points[0].allocate(i & 3);
      for (let k = 0; k < (i & 3); k++) points[0].set(offset + k, points[0].at(offset + k).add(vec3(i, k, 0)));
      offsets[i] = offset;
    });
    const device = await open();
    const [points, offsets] = [device.buffer(Points, 1), device.buffer(i32, many)];
    await device.run(fill.over(many, { points, offsets }));
    const [found, starts] = [await only(points), await offsets.read()];
    expect(indices(many).flatMap((i) => indices(i & 3).map((k) => found.at(starts[i] + k)))).toEqual(
      indices(many).flatMap((i) => indices(i & 3).map((k) => vec3(i, k, 0))),
    );
    await expect(device.run(fill.over(2, { points, offsets }))).rejects.toThrow(
      `points[0] is full: it has room for ${1.5 * many}, and needs at least ${1.5 * many + 1}`,
    );
    expect((await only(points)).length).toBe(1.5 * many);
  });

  test('workers allocate from a pool and free to it at once, and a second free is caught', async () => {
    const Items = pool(i32, 2 * many);
    const renew = kernel(
      { items: atomic(Items), old: input(Handle), made: output(Handle) },
      (i, { items, old, made }) => {
        'use kernel';
        made[i] = items[0].allocate(old[i].generation === 0 ? i : items[0].get(old[i]) + 1);
        if (old[i].generation !== 0) items[0].free(old[i]);
      },
    );
    const device = await open();
    const [items, a, b] = [device.buffer(Items, 1), device.buffer(Handle, many), device.buffer(Handle, many)];
    const [forth, back] = [renew.over(many, { items, old: a, made: b }), renew.over(many, { items, old: b, made: a })];
    await device.run(repeat(3, sequence(forth, back)));
    const found = await only(items);
    expect((await a.read()).map((handle) => found.get(handle))).toEqual(indices(many).map((i) => i + 5));
    expect([found.size, (await b.read()).some((handle) => found.has(handle))]).toEqual([many, false]);
    await expect(device.run(back)).rejects.toThrow(
      /the handle { index: \d+, generation: \d+ } is stale: items\[0\] holds/,
    );
  });

  test('workers fill a Z-order map, whose range queries find what a search of all points finds', async () => {
    const Grid = zOrderMap(3, i32, many);
    const insert = kernel({ points: input(vec3), first: i32, grid: atomic(Grid) }, (i, { points, first, grid }) => {
      'use kernel';
      grid[0].insert(points[first + i], first + i);
    });
    const query = kernel({ points: input(vec3), grid: input(Grid), sums: output(i32) }, (i, { points, grid, sums }) => {
      'use kernel';
      let total = 0;
      grid[0].forEachIn(points[i].sub(vec3(1, 2, 4)), points[i].add(3), (j) => {
        total += j;
      });
      sums[i] = total;
    });
    const flat = Float32Array.from(draw(3, 3 * many, 120), (number) => number / 4 - 13);
    const device = await open();
    const [points, grid, sums] = [device.buffer(vec3, flat), device.buffer(Grid, 1), device.buffer(i32, 50)];
    const halves = [many / 2, 0].map((first) => insert.over(many / 2, { points, first, grid }));
    await device.run(sequence(...halves, query.over(50, { points, grid, sums })));
    const near = (i: number, j: number) =>
      [1, 2, 4].every((below, axis) => {
        const apart = Math.floor(flat[3 * j + axis]) - Math.floor(flat[3 * i + axis]);
        return apart >= -below && apart <= 3;
      });
    expect([...(await sums.read())]).toEqual(
      indices(50).map((i) => indices(many).reduce((total, j) => total + (near(i, j) ? j : 0), 0)),
    );
  });
});
