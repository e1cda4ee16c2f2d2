import fc from 'fast-check';
import { array, bool, f32, i32, input, KernelError, list, repeat, struct, u8, u16, u32, vec3 } from 'tilework';
import {
  createTiles,
  fields,
  forLanes,
  local,
  localInput,
  multiVertex,
  shared,
  sumLanes,
  vertex,
} from 'tilework/tiles';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { range, readTiles } from './arrays.ts';

const Pair = struct({ a: f32, b: i32 });
const nothing = () => {
  'use kernel';
};

onEveryDevice((open) => {
  const count = vertex({ self: fields({ runs: u32, limit: u32 }) }, (_tile, { self }) => {
    'use kernel';
    if (++self.runs > self.limit) return false;
  });

  test("fields start from each tile's values and last between runs", async () => {
    const tiles = createTiles(await open(), { count: 3 });
    const each = count.over(tiles, { self: (tile) => ({ runs: 10 * tile, limit: 99 }) });
    const listed = count.over(tiles, { self: range(3, (tile) => ({ runs: tile, limit: 99 })) });
    const again = count.over(3, { self: each.fields.self });
    for (const program of [repeat(3, each), listed, again]) await tiles.device.run(program);
    const runsOf = async (program) => (await readTiles(program.fields.self)).map(([{ runs }]) => runs);
    expect([await runsOf(each), await runsOf(listed)]).toEqual([
      [4, 14, 24],
      [1, 2, 3],
    ]);
  });

  test('a vertex that returns false stops the run and names its tile', async () => {
    const tiles = createTiles(await open(), { count: 5 });
    const program = count.over(tiles, { self: (tile) => ({ runs: 0, limit: tile < 3 ? 99 : 4 }) });
    const error = await tiles.device.run(repeat(50, program)).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(KernelError);
    expect([error.file, error.reason]).toEqual(['test/tiles/fields.test.ts', 'the vertex returned false on tile 3']);
    expect((await program.fields.self.tile(0).read())[0].runs).toBe(5);
  });

  test('structs, fixed arrays and lists serve as inputs and as fields', async () => {
    const parameters = {
      simple: bool,
      complex: Pair,
      table: list(list(u16)),
      pairs: localInput(Pair),
      listOfLists: localInput(list(bool)),
      deep: localInput(list(list(f32))),
      self: fields({ initial: u32, someArray: array(u32, 100), something: Pair, rows: list(list(Pair)) }),
    };
    const everything = vertex(parameters, (tile, { simple, complex, table, pairs, listOfLists, deep, self }) => {
      'use kernel';
      forLanes(100, (k) => {
        self.someArray[k] += self.initial;
      });
      self.something = simple ? { a: complex.a, b: table[tile][1] } : { a: 0, b: 0 };
      for (const row of self.rows) for (const pair of row) pair.b += listOfLists[1][2] ? pairs[0].b : 0;
      self.rows[1][0] = { a: deep[1][0][2], b: deep[0].length };
      return true;
    });
    const tiles = createTiles(await open(), { count: 2 });
    const pair = (b) => ({ a: 0, b });
    const program = everything.over(tiles, {
      simple: true,
      complex: { a: 1.5, b: 2 },
      table: [[1, 2], new Uint16Array([3, 4, 5])],
      pairs: tiles.buffer('pairs', Pair, (tile) => [pair(10 + tile)]),
      listOfLists: tiles.buffer('listOfLists', list(bool), [[], [false, false, true]]),
      deep: tiles.buffer('deep', list(list(f32)), (tile) => [range(tile, () => []), [[1, 2, 3.5]]]),
      self: (tile) => ({
        initial: tile + 1,
        someArray: range(100),
        something: pair(0),
        rows: [range(2 * tile, pair), [pair(0)]],
      }),
    });
    await tiles.device.run(program);
    expect((await readTiles(program.fields.self)).flat()).toEqual(
      range(2, (tile) => ({
        initial: tile + 1,
        someArray: range(100, (k) => k + tile + 1),
        something: { a: 1.5, b: 2 + 2 * tile },
        rows: [range(2 * tile, (k) => pair(k + 11)), [{ a: 3.5, b: tile }]],
      })),
    );
  });

  test('jagged lists five deep are read and written as JavaScript arrays are', async () => {
    const Branch = struct({ tag: u8, leaves: list(list(i32)), place: vec3 });
    const Tree = list(list(Branch));
    function grow(trees, tile) {
      'use kernel';
      for (const tree of trees) {
        for (const branches of tree) {
          forLanes(branches.length, (k) => {
            const branch = branches[k];
            for (const leaves of branch.leaves) if (leaves.length > 1) leaves[1] += branch.tag;
            if (branch.leaves.length > 2 && branch.leaves[2].length > 0) branch.tag = branch.leaves[2][0] & 255;
          });
          for (const branch of branches) {
            for (const leaves of branch.leaves) {
              forLanes(leaves.length, (k) => {
                leaves[k] = 2 * leaves[k] + tile;
              });
              branch.place = branch.place.add(sumLanes(leaves.length, 0, (k) => leaves[k]));
            }
          }
        }
      }
    }
    const some = (item, maxLength = 3) => fc.array(item, { maxLength, size: 'max' });
    const branch = fc.record({
      tag: fc.nat(255),
      leaves: some(some(fc.nat(999), 20), 4),
      place: fc.constant(vec3(1, 2, 3)),
    });
    const forests = fc.sample(some(some(some(branch, 20))), { seed: 3, numRuns: 8 });
    const tiles = createTiles(await open(), { count: 8 });
    const trees = tiles.buffer('trees', Tree, (tile) => forests[tile]);
    const step = vertex({ trees: local(Tree) }, (tile, { trees }) => {
      'use kernel';
      grow(trees, tile);
    });
    await tiles.device.run(step.over(tiles, { trees }));
    forests.forEach(grow);
    expect(forests.flat(3).length).toBeGreaterThan(50);
    expect(await readTiles(trees)).toEqual(forests);
  });

  test("workers share lists, whose indices are checked against each one's length", async () => {
    const add = multiVertex({ rows: shared(list(i32)), column: i32 }, ({ worker }, { rows, column }) => {
      'use kernel';
      for (const row of rows) row[column] += worker;
    });
    const tiles = createTiles(await open(), { count: 1 });
    const rows = tiles.buffer('rows', list(i32), [[0, 0, 0], [1]]);
    await tiles.device.run(add.over(tiles, { rows, column: 0 }));
    expect(await readTiles(rows)).toEqual([[[15, 0, 0], [16]]]);
    await expect(tiles.device.run(add.over(tiles, { rows, column: 2 }))).rejects.toThrow(
      /index 2 is out of range for row, which has length 1[^]*This was on tile 0\./,
    );
    await rows.tile(0).write([[7], [1, 2, 3, 4]]);
    await tiles.device.run(add.over(tiles, { rows, column: 0 }, { workers: 2 }));
    expect(await readTiles(rows)).toEqual([[[8], [2, 2, 3, 4]]]);
    expect(() => rows.tile(0).write([range(9), []])).toThrow(
      'these lists take 56 bytes, and the buffer was made with 40',
    );
  });

  test.each([
    [
      'new',
      (_tile, { self }) => {
        'use kernel';
        self.buffer = new Float32Array(10000).length;
      },
    ],
    [
      'a new Map',
      (_tile, { self }) => {
        'use kernel';
        self.buffer = new Map().size;
      },
    ],
    [
      'a pointer',
      (_tile, { self }) => {
        'use kernel';
        self.buffer = self.items;
      },
    ],
    [
      'a new list',
      (_tile, { self }) => {
        'use kernel';
        self.items = [1, 2];
      },
    ],
  ])('%s is refused with a word on the arena', async (_, body) => {
    const tiles = createTiles(await open(), { count: 1 });
    const program = vertex({ self: fields({ buffer: u32, items: list(u32) }) }, body).over(tiles, {
      self: { buffer: 0, items: [] },
    });
    await expect(tiles.device.run(program)).rejects.toThrow(
      /fields\.test\.ts[^]*an arena from 'tilework\/collections'/,
    );
  });

  test('bad values are refused by name, and leave nothing behind', async () => {
    const tiles = createTiles(await open(), { count: 2 });
    const two = vertex({ self: fields(Pair), rows: list(list(u8)) }, nothing);
    const self = { a: 1, b: 2 };
    expect(() => two.over(tiles, { self, rows: [[1], [2, 256]] })).toThrow(
      'the argument rows[1][1] must be a whole number',
    );
    expect(() => two.over(tiles, { self: (tile) => ({ a: 1, b: tile / 2 }), rows: [] })).toThrow(
      "tile 1's self.b must be a whole",
    );
    expect(() => two.over(tiles, { self: [self], rows: [] })).toThrow(
      "'self' has 1 initial values, and there are 2 tiles",
    );
    expect(() => two.over(tiles, { self })).toThrow("the argument 'rows' is missing");
    expect(() => two.over(2, { self, rows: [] })).toThrow("'self' needs memory on a device");
    expect(() => tiles.buffer('rows', list(u8), [[1], 2])).toThrow("tile 0's rows[1] must be an array, not 2");
    expect(tiles.report().tiles[0].uses).toEqual([]);
    expect(() => two.over(tiles, { self: tiles.buffer('self', Pair, (tile) => 1 - tile), rows: [] })).toThrow(
      'is empty on tile 1',
    );
  });
});

test.each([
  [() => fields({ buffer: Float32Array }), /no pointers.*arena/],
  [() => fields(u32), 'write fields({ value: u32 })'],
  [() => vertex({ rows: input(list(f32)) }, nothing), 'use local, localInput, shared or fields'],
])('a declaration that cannot work is refused (%#)', (action, message) => {
  expect(action).toThrow(message);
});
