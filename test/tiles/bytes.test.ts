import { array, f32, f64, i32, KernelError, struct, u8, u16, u32, vec3 } from 'tilework';
import {
  byte,
  createTiles,
  fields,
  forLanes,
  local,
  localInput,
  multiVertex,
  reinterpret,
  shared,
  sizeOf,
  vertex,
} from 'tilework/tiles';
import { expect, test } from 'vitest';
import { onEveryDevice, precisionsOf } from '../support/devices.ts';
import { range, readTiles } from './arrays.ts';
import { partsOf, randomStructs, TileData } from './schemas.ts';

const noise = (length, seed) => Uint8Array.from({ length }, (_, k) => (k * 37 + seed * 11) % 61);

/** Touches every kind of scalar, in lanes and out of them. The host runs it too. */
function advance(data, tile) {
  'use kernel';
  forLanes(data.numParticles, (k) => {
    const particle = data.particles[k];
    if (particle.alive) particle.position = particle.position.add(data.local.max);
    particle.alive = k % 3 === 0;
    particle.kind += 200;
    particle.cell += 3000 * k;
    particle.charge += 2 ** -40;
  });
  data.particles[tile] = data.particles[--data.numParticles];
  data.myRank = data.particles[tile].cell;
}

onEveryDevice((open, kind) => {
  const step = vertex({ memory: local(byte) }, (tile, { memory }) => {
    'use kernel';
    advance(reinterpret(memory, TileData), tile);
  });

  test.each(precisionsOf(kind))('in %s precision, a vertex changes the bytes as the host does', async (precision) => {
    const tiles = createTiles(await open({ precision }), { count: 3 });
    const blocks = range(3, (tile) => noise(sizeOf(TileData, precision) + tile, tile));
    const views = blocks.map((block) => reinterpret(block, TileData, 0, precision));
    for (const [tile, data] of views.entries()) {
      data.numParticles = 21 - tile;
      data.local.max = vec3(1, 2, tile);
      for (let k = 0; k < 21; k++)
        data.particles[k] = { kind: k, position: vec3(k, -k, 0.5), alive: k % 2 === 0, cell: k, charge: k, mass: 2 };
    }
    const memory = tiles.buffer('memory', byte, (tile) => blocks[tile]);
    await tiles.device.run(step.over(tiles, { memory }));
    views.forEach(advance);
    expect(views[0].particles[1].charge).toBe(1 + 2 ** -40);
    for (const [tile, block] of blocks.entries()) expect(await memory.tile(tile).read()).toEqual(block);
  });

  test('a vertex finds each number of random structs where the host does', async () => {
    const Whole = struct(Object.fromEntries(randomStructs(2, 6).entries()));
    const paths = partsOf(Whole).flatMap(({ path, scalar }) => (scalar ? [Object.freeze(path)] : []));
    Object.freeze(paths);
    const numbersIn = (whole) => {
      'use kernel';
      return paths.map((path) => Number(path.reduce((part, key) => part[key], whole)));
    };
    const read = vertex({ memory: localInput(byte), found: local(f32) }, (_tile, { memory, found }) => {
      'use kernel';
      numbersIn(reinterpret(memory, Whole, 8)).forEach((number, k) => {
        found[k] = number;
      });
    });
    const tiles = createTiles(await open(), { count: 1 });
    const block = noise(8 + sizeOf(Whole), 1).map((bits) => bits | 0x40);
    const [memory, found] = [tiles.buffer('memory', byte, block), tiles.buffer('found', f32, paths.length)];
    await tiles.device.run(read.over(tiles, { memory, found }));
    expect(paths.length).toBeGreaterThan(30);
    expect(await readTiles(found)).toEqual([numbersIn(reinterpret(block, Whole, 8)).map(Math.fround)]);
  });

  test('views of the same bytes see each other', async () => {
    const Words = struct({ words: array(u32, 2), tail: array(u8, 8) });
    const [Single, Halves] = [array(f32, 2), array(u16, 4)];
    const pun = vertex({ memory: local(byte), found: local(i32), at: i32 }, (_tile, { memory, found, at }) => {
      'use kernel';
      const { words, tail } = reinterpret(memory, Words);
      reinterpret(memory, Single)[at] = 1;
      found[0] = words[at];
      memory[at] = 9;
      found[1] = words[at];
      words[at] = 0x01020304;
      found[2] = memory[at];
      found[3] = reinterpret(memory, Halves)[at + 1];
      reinterpret(tail, Single)[1] = -2;
      found[4] = reinterpret(memory, i32, 12);
    });
    const tiles = createTiles(await open(), { count: 1 });
    const [memory, found] = [tiles.buffer('memory', byte, 16), tiles.buffer('found', i32, 5)];
    await tiles.device.run(pun.over(tiles, { memory, found, at: 0 }));
    expect(await readTiles(found)).toEqual([[0x3f800000, 0x3f800009, 4, 0x0102, 0xc0000000 | 0]]);
  });

  test('raw bytes may be a field, at whatever alignment it has', async () => {
    const Count = struct({ tag: u8, count: u16 });
    const stamp = vertex({ self: fields({ at: u8, room: array(byte, 20) }) }, (_tile, { self }) => {
      'use kernel';
      reinterpret(self.room, Count, self.at).count = 2;
    });
    const tiles = createTiles(await open(), { count: 1 });
    const run = async (at) => {
      const program = stamp.over(tiles, { self: { at, room: new Uint8Array(20) } });
      await tiles.device.run(program);
      return (await program.fields.self.tile(0).read())[0].room;
    };
    await expect(run(0)).rejects.toThrow('start 1 past a multiple of 2');
    expect(await run(3)).toEqual(range(20, (k) => (k === 5 ? 2 : 0)));
  });

  test('workers write neighbouring bytes, and count by atomics', async () => {
    const Marks = struct({ count: i32, marks: array(u8, 4001) });
    const mark = multiVertex({ memory: shared(byte) }, ({ worker, workers }, { memory }) => {
      'use kernel';
      const data = reinterpret(memory, Marks);
      for (let k = worker; k < data.marks.length; k += workers) {
        data.marks[k] = worker + 1;
        data.count++;
      }
    });
    const tiles = createTiles(await open(), { count: 1 });
    const memory = tiles.buffer('memory', byte, new Uint8Array(sizeOf(Marks)).fill(255, 4));
    await tiles.device.run(mark.over(tiles, { memory }, { workers: 7 }));
    const { count, marks } = reinterpret(await memory.tile(0).read(), Marks);
    expect([count, ...marks]).toEqual([4001, ...range(4001, (k) => 1 + (k % 7))]);
  });

  const Pair = struct({ small: u8, large: f64 });
  const peek = vertex({ memory: localInput(byte), found: local(i32), at: i32 }, (_tile, { memory, found, at }) => {
    'use kernel';
    forLanes(found.length, (k) => {
      if (found[k] > 0) found[k] = reinterpret(memory, Pair, at).small;
    });
  });

  test.each([
    [16, 'cannot reinterpret 16 bytes at offset 16: there are 31 in all'],
    [-8, 'cannot reinterpret 16 bytes at offset -8: there are 31 in all'],
    [2 ** 31 - 8, 'cannot reinterpret 16 bytes at offset 2147483640: there are 31 in all'],
    [12, "cannot reinterpret bytes that start 4 past a multiple of 8, which is this type's alignment"],
  ])('offset %i is refused at its line, but only in a lane that gets there', async (at, reason) => {
    const tiles = createTiles(await open(), { count: 1 });
    const [memory, found] = [tiles.buffer('memory', byte, noise(31, 0)), tiles.buffer('found', i32, 32)];
    await tiles.device.run(peek.over(tiles, { memory, found, at }));
    await found.tile(0).write([1], 5);
    const error = await tiles.device.run(peek.over(tiles, { memory, found, at })).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(KernelError);
    expect(error.reason).toBe(reason);
    expect(error.message).toContain('reinterpret(memory, Pair, at).small');
    await tiles.device.run(peek.over(tiles, { memory, found, at: 8 }));
    expect((await readTiles(found))[0][5]).toBe(noise(31, 0)[8]);
  });

  test('only raw bytes are reinterpreted, and an input stays one', async () => {
    const tiles = createTiles(await open(), { count: 1 });
    const body = (_tile, { memory }) => {
      'use kernel';
      reinterpret(memory, Pair).small = 1;
    };
    const run = async (access, schema) =>
      tiles.device.run(vertex({ memory: access }, body).over(tiles, { memory: tiles.buffer('memory', schema, 16) }));
    await expect(run(local(u8), u8)).rejects.toThrow('reinterpret takes raw bytes');
    await expect(run(localInput(byte), byte)).rejects.toThrow(
      'cannot write to memory: it is declared as localInput(...)',
    );
    await expect(run(local(byte), u8)).rejects.toThrow('needs tiles.buffer(name, byte, ...), not a buffer of u8');
  });
});
