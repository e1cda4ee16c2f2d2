import { array, f32, i32, list, struct, u8, vec3 } from 'tilework';
import {
  BudgetError,
  byte,
  createTiles,
  fields,
  IPU_TILE_BYTES,
  local,
  reserve,
  scratch,
  vertex,
} from 'tilework/tiles';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';

const withState = vertex({ self: fields({ counts: array(i32, 25) }) }, () => {
  'use kernel';
});
const self = { counts: Array(25).fill(0) };

const grow = vertex({ values: local(i32), spare: scratch(u8), wanted: i32, extra: i32 }, (tile, args) => {
  'use kernel';
  reserve(args.values, args.wanted * tile);
  reserve(args.spare, args.extra);
  args.values[0] += 1;
});

onEveryDevice((open) => {
  test("a tile holds exactly an IPU's 624 KiB, and not a byte more", async () => {
    const tiles = createTiles(await open(), { count: 2, budget: IPU_TILE_BYTES });
    const memory = tiles.buffer('memory', byte, (tile) => 638_976 - 104 * (1 - tile));
    expect(() => tiles.buffer('flag', u8, 1)).toThrow(BudgetError);
    expect(() => tiles.scratch('spare', u8, 1)).toThrow("cannot make 'spare': tile 1 would hold 638977 bytes");
    expect(() => withState.over(tiles, { self })).toThrow(
      "cannot make 'self': tile 1 would hold 639076 bytes, and its budget is 638976\n      638976  memory\n         100  self",
    );
    const placed = withState.over(tiles.only([0]), { self });
    expect(() => withState.over(tiles.only([0]), { self })).toThrow(BudgetError);
    placed.dispose();
    memory.dispose();
    expect(tiles.report().tiles.map(({ bytes }) => bytes)).toEqual([0, 0]);
  });

  test("the report lists what uses each tile's memory", async () => {
    const tiles = createTiles(await open(), { count: 3, budget: 1000 });
    tiles.buffer('bodies', struct({ position: vec3, kind: u8 }), 10);
    const rows = tiles.only([2]).buffer('rows', list(f32), [[1, 2, 3], []]);
    tiles.scratch('spare', f32, 50);
    const report = tiles.report();
    expect(report.tiles[0]).toEqual({
      tile: 0,
      bytes: 330,
      uses: [
        { name: 'spare', bytes: 200 },
        { name: 'bodies', bytes: 130 },
      ],
    });
    expect(String(report).split('\n')).toEqual([
      'tiles 0 to 1: 330 bytes of 1000 (33.0%)',
      '         200  spare',
      '         130  bodies',
      'tile 2: 362 bytes of 1000 (36.2%)',
      '         200  spare',
      '         130  bodies',
      '          32  rows',
    ]);
    tiles.dispose();
    await expect(rows.tile(2).read()).rejects.toThrow('disposed');
  });

  test('reserve fills the budget, stops there, and leaves the device fit to go on', async () => {
    const device = await open();
    const tiles = createTiles(device, { count: 3, budget: 1000 });
    const [values, spare] = [tiles.buffer('values', i32, 1), tiles.scratch('spare', u8)];
    const run = (wanted, extra) => device.run(grow.over(tiles, { values, spare, wanted, extra }));
    await run(50, 0);
    const error = await run(126, 0).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(BudgetError);
    expect(error).toMatchObject({ tile: 2, needed: 1008, budget: 1000 });
    expect(error.message).toContain("cannot reserve 252 elements of 'values'");
    await run(100, 200);
    expect(tiles.report().tiles[2].bytes).toBe(1000);
    await expect(run(100, 201)).rejects.toThrow("cannot reserve 201 elements of 'spare': tile 2 would hold 1001 bytes");
    expect((await values.tile(2).read())[0]).toBe(2);
  });

  test('a buffer that the tiles do not count is refused', async () => {
    const device = await open();
    const tiles = createTiles(device, { count: 1, budget: 10 });
    const args = { values: device.tileBuffer(i32, [99]), spare: tiles.scratch('spare', u8), wanted: 0, extra: 0 };
    expect(() => grow.over(tiles, args)).toThrow("'values' was not made on these tiles");
    expect(() => createTiles(device, { count: 0 })).toThrow('count must be a whole number from 1');
    expect(() => tiles.buffer(i32, 1)).toThrow('takes a name first');
    expect(() => tiles.buffer('memory', byte, 2 ** 29)).toThrow(BudgetError);
    expect(() => tiles.buffer('values', i32, -1)).toThrow('the length of values on tile 0 must be a whole number');
  });
});
