import {
  array,
  copy,
  type Device,
  i32,
  input,
  kernel,
  output,
  random,
  real,
  sequence,
  struct,
  vec2,
  vec3,
} from 'tilework';
import { forEachWithin, nearest, Octree, octree, Quadtree, quadtree } from 'tilework/collections';
import { copyBetweenTiles, createTiles, local, localInput, vertex } from 'tilework/tiles';
import { expect, test } from 'vitest';
import { hilbertCode } from '#src/collections/octree/hilbert';
import { onEveryDevice } from '../support/devices.ts';

const K = 3;
const Row = array(i32, K);

/** `mix` depends on the order of the visits. */
const Found = struct({ nearest: Row, count: i32, sum: i32, mix: i32 });

const SPACES = {
  3: { vector: vec3, Tree: Octree, over: octree },
  // A quadtree is typed here as an octree, so that the tests are written once.
  2: { vector: vec2 as never, Tree: Quadtree as never, over: quadtree as never },
};

const probing = ({ vector, Tree }: (typeof SPACES)[3]) =>
  kernel({ tree: input(Tree), probes: input(vector), radius: real, found: output(Found) }, (i, args) => {
    'use kernel';
    let [count, sum, mix] = [0, 0, 0];
    forEachWithin(args.tree, args.probes[i], args.radius, (index) => {
      [count, sum, mix] = [count + 1, sum + index, (Math.imul(mix, 31) + index) | 0];
    });
    args.found[i] = { nearest: nearest(args.tree, args.probes[i], K).map(({ index }) => index), count, sum, mix };
  });

const PROBES = { 2: probing(SPACES[2]), 3: probing(SPACES[3]) };

/** Whole numbers below 2¹⁰, so every device has the exact distances, and many are tied. */
const onGrid = (count: number, dimensions: number, seed: number, size: number): number[][] =>
  Array.from({ length: count }, (_, k) =>
    Array.from({ length: dimensions }, (_, axis) => Math.floor(size * random(seed, k, axis))),
  );

function bruteForce(points: number[][], probe: number[], radius: number, without = -1) {
  const ranked = points
    .map((point, index) => ({ index, square: point.reduce((sum, part, axis) => sum + (part - probe[axis]) ** 2, 0) }))
    .filter(({ index, square }) => Number.isFinite(square) && index !== without)
    .sort((a, b) => a.square - b.square);
  const within = ranked.filter(({ square }) => square <= radius ** 2);
  return {
    nearest: Array.from({ length: K }, (_, rank) => ranked[rank]?.index ?? -1),
    count: within.length,
    sum: within.reduce((sum, { index }) => sum + index, 0),
  };
}

async function query(device: Device, points: number[][], probes: number[][], radius: number) {
  const dimensions = probes[0].length as 2 | 3;
  const { vector, over } = SPACES[dimensions] as (typeof SPACES)[3];
  const flat = (list: number[][]) => device.buffer(vector, Float64Array.from(list.flat()));
  const tree = over(flat(points));
  const [found, rows] = [device.buffer(Found, probes.length), device.buffer(Row, points.length)];
  // The queries read a copy, which has moved in memory.
  const moved = device.buffer(tree.buffer.schema, tree.buffer.length);
  const probe = PROBES[dimensions].over(probes.length, { tree: moved, probes: flat(probes), radius, found });
  await device.run(sequence(tree.build, copy(tree.buffer, moved), probe, tree.neighbours(rows)));
  const entries = await tree.buffer.read();
  tree.dispose();
  return { found: await found.read(), rows: await rows.read(), entries };
}

/** Checks the first `checked` points' own neighbours too. */
async function expectBruteForce(device: Device, points: number[][], probes: number[][], radius: number, checked = 300) {
  const { found, rows, entries } = await query(device, points, probes, radius);
  expect(found).toMatchObject(probes.map((probe) => bruteForce(points, probe, radius)));
  expect(rows.slice(0, checked)).toEqual(
    points.slice(0, checked).map((point, k) => bruteForce(points, point, 0, k).nearest),
  );
  return entries;
}

onEveryDevice((open, kind) => {
  const count = kind === 'js' ? 250 : 2500;

  test.each([2, 3])('queries in %i dimensions give what brute force does', async (dimensions) => {
    const [device, size] = [await open(), dimensions === 2 ? 100 : 24];
    const probes = onGrid(40, dimensions, 9, 2 * size).map((probe) => probe.map((part) => part - size / 2));
    for (const length of [0, 1, 2, 17, 37, count])
      await expectBruteForce(device, onGrid(length, dimensions, length, size), probes, 9);
  });

  test('coincident points, and points that are not finite', async () => {
    const points = onGrid(count, 3, 1, 30).map((point, k) => {
      if (k % 7 === 3) return point.with(k % 3, [Number.NaN, Infinity, -Infinity, Number.NaN][k % 4]);
      return k % 2 ? [5, 5, 5] : point;
    });
    await expectBruteForce(await open(), points, [[5, 5, 5], [0, 0, 0], ...onGrid(20, 3, 2, 30)], 4);
  });

  test('far escapers leave the rest as well sorted as they were', async () => {
    const [device, cloud, probes] = [await open(), onGrid(count, 3, 3, 1000), onGrid(20, 3, 4, 1000)];
    const leafEdges = ({ entries }: Awaited<ReturnType<typeof query>>): number => {
      const leaves = entries.filter(({ from, to, down }) => down === 0 && to > from);
      return leaves.map(({ low, high }) => high.sub(low).sum()).sort((a, b) => a - b)[leaves.length >> 1];
    };
    const points = [...cloud, [3e38, -3e38, 0], [0, 1e15, 1e15]];
    await expectBruteForce(device, points, probes, 150, 100);
    const [alone, crowded] = [await query(device, cloud, probes, 0), await query(device, points, probes, 0)];
    expect(leafEdges(crowded)).toBeLessThan(1.3 * leafEdges(alone));
  });

  test('points that each lie twice as far as the last need no more room', async () => {
    const points = Array.from({ length: 200 }, (_, k) => [0, 0, 0].with(k % 3, 2 ** Math.floor(k / 20) + (k % 20)));
    await expectBruteForce(await open(), points, onGrid(10, 3, 5, 64), 20);
  });

  test('a build takes the points and the count as they are when it runs', async () => {
    const device = await open();
    const [points, count] = [device.buffer(vec3, 100), device.buffer(i32, [100])];
    const [tree, rows] = [octree(points, { count }), device.buffer(Row, 100)];
    await device.run(tree.build);
    await points.write(Float32Array.of(9, 0, 0, 1, 0, 0, 7, 0, 0));
    await count.write([3]);
    await device.run(sequence(tree.build, tree.neighbours(rows)));
    expect((await rows.read()).slice(0, 3).flat()).toEqual([2, 1, -1, 2, 0, -1, 0, 1, -1]);
  });
});

onEveryDevice(
  (open) => {
    test('the tree and the order of the visits are the same for any threads', async () => {
      const [points, probes] = [onGrid(70_000, 3, 6, 100), onGrid(50, 3, 7, 100)];
      const results = [1, 3].map(async (threads) => {
        const { found, rows } = await query(await open({ threads }), points, probes, 10);
        return JSON.stringify([found, rows]);
      });
      expect((await results[0]) === (await results[1])).toBe(true);
    });

    test("a tree of one tile's points is copied to another, whose vertex queries it", async () => {
      const [device, cloud] = [await open(), onGrid(200, 3, 10, 50)];
      const tiles = createTiles(device, { count: 2 });
      const tree = octree(tiles.buffer('points', vec3, Float64Array.from(cloud.flat())).tile(0));
      const [trees, rows] = [tiles.buffer('trees', Octree, tree.buffer.length), tiles.buffer('rows', Row, 1)];
      const ask = vertex({ trees: localInput(Octree), rows: local(Row) }, (_, { trees, rows }) => {
        'use kernel';
        rows[0] = nearest(trees, vec3(9, 9, 9), K).map(({ index }) => index);
      });
      const search = ask.over(tiles, { trees, rows });
      await device.run(search);
      expect(await rows.tile(1).read()).toEqual([[-1, -1, -1]]);
      const send = copyBetweenTiles(trees, trees, [{ from: 0, to: 1 }]);
      await device.run(sequence(tree.build, copy(tree.buffer, trees.tile(0)), send, search));
      expect(await rows.tile(1).read()).toEqual([bruteForce(cloud, [9, 9, 9], 0).nearest]);
    });

    test('it works in f64', async () => {
      const far = (list: number[][]) => list.map((point) => point.map((part) => 1e12 + part));
      await expectBruteForce(
        await open({ precision: 'f64' }),
        far(onGrid(900, 3, 8, 50)),
        far(onGrid(20, 3, 9, 50)),
        9,
      );
    });

    test('wrong buffers are refused', async () => {
      const device = await open();
      expect(() => octree(device.buffer(vec2, 4) as never)).toThrow("octree's points must hold vec3, not vec2");
      const tree = octree(device.buffer(vec3, 4));
      expect(() => tree.neighbours(device.buffer(Row, 3))).toThrow('must have a length of at least 4, not 3');
      expect(() => tree.neighbours(device.buffer(i32, 4) as never)).toThrow('must each be array(i32, k)');
    });
  },
  ['wasm'],
);

test.each([2, 3])('the curve takes one step at a time in %i dimensions', (dimensions) => {
  const cells = Array.from({ length: 8 ** dimensions }, (_, k) =>
    Array.from({ length: dimensions }, (_, axis) => 0x15a38 + ((k >> (3 * axis)) & 7)),
  );
  const curve = cells.map((cell) => ({ cell, ...hilbertCode(cell) })).sort((a, b) => a.high - b.high || a.low - b.low);
  const steps = curve
    .slice(1)
    .map(({ cell }, k) => Math.hypot(...cell.map((part, axis) => part - curve[k].cell[axis])));
  expect(new Set(steps)).toEqual(new Set([1]));
});
