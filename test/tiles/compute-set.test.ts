import { atomic, i32, input, list, repeat, scatter, sequence, struct, sum, u8, vec3 } from 'tilework';
import {
  byte,
  computeSet,
  copyBetweenTiles,
  createTiles,
  fields,
  incoming,
  local,
  localInput,
  multiVertex,
  reserve,
  shared,
  vertex,
} from 'tilework/tiles';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { range, readTiles } from './arrays.ts';

const append = vertex({ values: local(i32), value: i32 }, (tile, { values, value }) => {
  'use kernel';
  reserve(values, 3);
  values[2] += value + tile;
});
const gather = multiVertex({ values: shared(i32), weights: localInput(i32) }, ({ worker }, { values, weights }) => {
  'use kernel';
  values[0] += weights[0] * worker;
  return weights[0] >= 0;
});
const using = (access) =>
  vertex({ data: access }, () => {
    'use kernel';
  });

onEveryDevice((open, kind) => {
  test('vertices and multi-vertices run on their own tiles, and may read the same memory', async () => {
    const weigh = vertex({ weights: localInput(i32), total: sum(i32) }, (_tile, { weights, total }) => {
      'use kernel';
      total.add(weights[0]);
    });
    const device = await open();
    const tiles = createTiles(device, { count: 6 });
    const [values, weights] = [tiles.buffer('values', i32, 1), tiles.buffer('weights', i32, (tile) => [tile])];
    const total = device.buffer(i32, 1);
    const set = computeSet(
      gather.over(
        tiles.only((tile) => tile % 2 === 1),
        { values, weights },
        { workers: 4 },
      ),
      append.over(tiles.only([4, 0]), { values, value: 100 }),
      weigh.over(tiles, { weights, total }),
    );
    await device.run(repeat(2, set));
    const found = (await readTiles(values)).map((some) => some.slice(0, 3));
    expect(found).toEqual([[0, 0, 200], [12], [0], [36], [0, 0, 208], [60]]);
    expect([...(await total.read())]).toEqual([15]);
    await weights.tile(3).write([-1]);
    await expect(device.run(set)).rejects.toThrow('worker 0 returned false on tile 3');
  });

  test('a set may have a vertex for each tile, each with its own arguments', async () => {
    const tiles = createTiles(await open(), { count: 16 });
    const values = tiles.buffer('values', i32, 3);
    await tiles.device.run(
      computeSet(...range(16, (tile) => append.over(tiles.only([tile]), { values, value: tile * tile }))),
    );
    expect(await readTiles(values)).toEqual(range(16, (tile) => [0, 0, tile * tile + tile]));
  });

  if (kind === 'wasm' || kind === 'native')
    test("a set's vertices run at the same time", async () => {
      const meet = vertex({ arrived: atomic(i32) }, (_tile, { arrived }) => {
        'use kernel';
        arrived[0] += 1;
        while ((arrived[0] += 0) < 2);
      });
      const device = await open();
      const arrived = device.buffer(i32, 1);
      await device.run(computeSet(meet.over(1, { arrived }), meet.over(1, { arrived })), {
        signal: AbortSignal.timeout(20_000),
      });
      expect([...(await arrived.read())]).toEqual([2]);
    });

  test('a copy follows its routes, within a buffer too', async () => {
    const Body = struct({ position: vec3, kind: u8 });
    const body = (k) => ({ position: vec3(k, 0, -k), kind: k });
    const tiles = createTiles(await open(), { count: 3 });
    const model = range(3, (tile) => range(50, (k) => body(50 * tile + k)));
    const bodies = tiles.buffer('bodies', Body, (tile) => model[tile]);
    const inbox = tiles.buffer('inbox', Body, 50);
    const halos = range(3, (tile) => ({ from: tile, to: (tile + 1) % 3, start: 31, at: 1, count: 19 }));
    await tiles.device.run(
      sequence(
        copyBetweenTiles(bodies, bodies, halos),
        copyBetweenTiles(bodies, inbox, [
          { from: 2, to: 0 },
          { from: 2, to: 1 },
        ]),
      ),
    );
    for (const { from, to } of halos) model[to].splice(1, 19, ...model[from].slice(31));
    expect(await readTiles(bodies)).toEqual(model);
    expect(await readTiles(inbox)).toEqual([model[2], model[2], Array(50).fill({ position: vec3(0, 0, 0), kind: 0 })]);
  });

  test('raw bytes move in any range, and lists move whole', async () => {
    const tiles = createTiles(await open(), { count: 2 });
    const memory = tiles.buffer('memory', byte, (tile) => range(19, (k) => 100 * tile + k));
    const rows = tiles.buffer('rows', list(i32), (tile) => (tile === 0 ? [[], [1, 2, 3]] : [range(9), [4]]));
    await tiles.device.run(
      sequence(
        copyBetweenTiles(memory, memory, [{ from: 0, to: 1, start: 4, at: 8, count: 8 }]),
        copyBetweenTiles(memory, memory, [{ from: 1, to: 0, start: 14, at: 1 }]),
        copyBetweenTiles(rows, rows, [{ from: 0, to: 1 }]),
      ),
    );
    expect(await readTiles(memory)).toEqual([
      [0, 10, 11, 116, 117, 118, ...range(13, (k) => 6 + k)],
      [...range(8, (k) => 100 + k), ...range(8, (k) => 4 + k), 116, 117, 118],
    ]);
    expect(await readTiles(rows)).toEqual(Array(2).fill([[], [1, 2, 3]]));
    expect(() => copyBetweenTiles(rows, rows, [{ from: 1, to: 0 }])).toThrow(
      'lists of 64 bytes, and tile 0 has room for 32',
    );
    expect(() => copyBetweenTiles(rows, rows, [{ from: 0, to: 1, count: 1 }])).toThrow('moves only whole');
  });
});

onEveryDevice(
  (open) => {
    test('a set that could race, or that reaches into another tile, is refused when it is made', async () => {
      const device = await open();
      const tiles = createTiles(device, { count: 4 });
      const [data, plain] = [tiles.buffer('data', i32, 1), device.buffer(i32, 1)];
      const on = (chosen, access, buffer = data) => using(access).over(tiles.only(chosen), { data: buffer });
      const state = using(fields({ count: i32 })).over(tiles, { data: { count: 0 } });
      const refusals = [
        [
          [on([0, 2], local(i32)), on([1, 2], local(i32))],
          'vertices 1 and 2 of this compute set could both write the same memory on tile 2',
        ],
        [
          [on([0], localInput(i32)), on([0], localInput(i32)), on([0], shared(i32))],
          'vertices 1 and 3 of this compute set could write and read',
        ],
        [[on([3], shared(i32)), on([3], shared(i32))], 'could both write'],
        [[on([1], input(i32), data.tile(1)), on([1], local(i32))], 'could write and read the same memory on tile 1'],
        [[on([0], sum(i32), plain), on([1], sum(i32), plain)], 'could both write the same memory:'],
        [[on([0], atomic(i32), plain), on([1], input(i32), plain)], 'could write and read'],
        [[state, state], 'could both write'],
        [[on([0, 1], scatter(i32), plain)], "could write the same element of 'data' from tiles 0 and 1"],
        [[on([0], incoming(i32))], 'vertex 1 of this compute set reaches into other tiles'],
        [[on([0], input(i32), data.tile(2))], "it runs on tile 0, and 'data' lies on tile 2"],
        [[state, using(i32).over(3, { data: 1 })], 'must be on the same tiles, not on 4 and 3'],
        [[sequence(state)], 'argument 1 of computeSet must be a vertex on its tiles'],
      ];
      for (const [vertices, message] of refusals) expect(() => computeSet(...(vertices as never[]))).toThrow(message);
      expect(() => tiles.only([4])).toThrow('cannot choose tile 4');
    });

    test('a copy that could race, or that leaves its arrays, is refused when it is made', async () => {
      const tiles = createTiles(await open(), { count: 2 });
      const [a, b] = [tiles.buffer('a', i32, 10), tiles.buffer('b', i32, 10)];
      const refusals = [
        [b, [{ from: 0, to: 2 }], 'route 0 writes tile 2, and the buffer has 2 tiles'],
        [b, [{ from: 0, to: 1, at: 1 }], 'route 0 writes 10 elements from 1 on, and tile 1 has 10'],
        [b, [{ from: 0, to: 1, start: 11 }], 'route 0 reads 0 elements from 11 on'],
        [
          b,
          [
            { from: 0, to: 1, at: 4, count: 2 },
            { from: 1, to: 1, count: 5 },
          ],
          'route 1 writes element 4 on tile 1, which route 0 writes too',
        ],
        [
          a,
          [
            { from: 0, to: 1 },
            { from: 1, to: 0 },
          ],
          'route 1 writes element 0 on tile 0, which route 0 reads',
        ],
        [b, [{ from: 0, to: 1, length: 1 }], "there is no option '0.length'"],
        [tiles.buffer('c', u8, 10), [], 'cannot copy a buffer of i32 into one of u8'],
        [b.tile(0), [], 'takes two tile buffers'],
      ];
      for (const [target, routes, message] of refusals)
        expect(() => copyBetweenTiles(a, target, routes)).toThrow(message);
    });
  },
  ['js'],
);
