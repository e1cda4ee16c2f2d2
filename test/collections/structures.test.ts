import {
  atomic,
  copy,
  createDevice,
  f32,
  i32,
  inOut,
  input,
  kernel,
  output,
  real,
  sequence,
  struct,
  u32,
  type Value,
  vec3,
} from 'tilework';
import { forLanes, incoming, local, vertex } from 'tilework/tiles';
import { arena, arrayList, Handle, hashMap, loadBytes, pool, queue, saveBytes, zOrderMap } from 'tilework/collections';
import { describe, expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';

const Block = struct({
  links: arena(struct({ value: i32, next: i32 }), 4),
  nodes: pool(struct({ value: i32, child: Handle }), 4),
  root: Handle,
  stale: Handle,
  list: arrayList(real, 4),
  waiting: queue(i32, 4),
  counts: hashMap(u32, i32, 4),
  grid: zOrderMap(2, i32, 4),
});

const fill = vertex({ blocks: local(Block) }, (tile, { blocks }) => {
  'use kernel';
  if (tile > 0) return;
  const block = blocks[0];
  const { links, nodes, list, waiting, counts, grid } = block;
  const first = links.at(links.allocate());
  first.next = links.allocate(2) + 1;
  links.at(first.next).value = 1;
  block.stale = nodes.allocate();
  nodes.free(block.stale);
  block.root = nodes.allocate();
  const root = nodes.get(block.root);
  root.child = nodes.allocate({ value: 2, child: block.root });
  list.push(3);
  for (let k = 0; k < 6; k++) {
    waiting.push(k);
    if (k < 4) waiting.shift();
  }
  counts.set(77, 5);
  grid.insert({ x: -8, y: 9 }, 6);
});

const FOLLOWED = [1, 2, 3, 4, 5, 6, 0];

const follow = vertex({ blocks: local(Block), found: local(i32) }, (tile, { blocks, found }) => {
  'use kernel';
  if (tile === 0) return;
  const { links, nodes, root, stale, list, waiting, counts, grid } = blocks[0];
  const all = [
    links.at(links.at(0).next).value,
    nodes.get(nodes.get(root).child).value,
    list.at(0),
    waiting.at(0),
    counts.get(77) ?? -1,
    grid.get({ x: -7.5, y: 9.5 }) ?? -1,
    Number(nodes.has(stale)),
  ];
  for (const [k, value] of all.entries()) found[k] = value;
});

onEveryDevice((open) => {
  test('a block of collections stays valid in another tile, as bytes, and on another device', async () => {
    const [device, other] = [await open(), await createDevice({ kind: 'js' })];
    const pass = vertex({ from: incoming(Block), to: local(Block) }, (tile, { from, to }) => {
      'use kernel';
      to[0] = from[1 - tile][0];
    });
    const [blocks, moved, loaded] = [0, 1, 2].map(() => device.tileBuffer(Block, [1, 1]));
    const abroad = other.tileBuffer(Block, [1, 1]);
    await device.run(sequence(fill.over(2, { blocks }), pass.over(2, { from: blocks, to: moved })));
    const file = Buffer.concat([Buffer.of(0), await saveBytes(blocks.tile(0))]).subarray(1);
    await loadBytes(abroad.tile(1), file);
    await loadBytes(loaded.tile(1), await saveBytes(abroad.tile(1)));
    await blocks.tile(1).write(await blocks.tile(0).read());
    for (const [owner, copies] of [
      [device, moved],
      [other, abroad],
      [device, loaded],
      [device, blocks],
    ] as const) {
      const found = owner.tileBuffer(i32, [0, 7]);
      await owner.run(follow.over(2, { blocks: copies, found }));
      expect([...(await found.tile(1).read())]).toEqual(FOLLOWED);
    }
  });

  test('running out of room names the structure, the tile and the size, and loses nothing', async () => {
    const grow = vertex({ blocks: local(Block), which: i32 }, (tile, { blocks, which }) => {
      'use kernel';
      const { links, nodes, list, waiting, counts, grid } = blocks[1];
      for (let k = 0; k < 4 + tile; k++) {
        if (which === 0) links.allocate(k < 4 ? 1 : 20);
        if (which === 1) nodes.allocate();
        if (which === 2) list.push(k);
        if (which === 3) waiting.push(k);
        if (which === 4) counts.entry(k).value++;
        if (which === 5) grid.set({ x: k, y: 0 }, k);
      }
    });
    const device = await open();
    const blocks = device.tileBuffer(Block, [2, 2]);
    const names = ['links', 'nodes', 'list', 'waiting', 'counts', 'grid'] as const;
    for (const [which, name] of names.entries()) {
      const error = await device.run(grow.over(2, { blocks, which })).catch((error) => error);
      expect(error.reason).toBe(
        `blocks[1].${name} on tile 1 is full: it has room for 4, and needs at least ${which ? 5 : 24}`,
      );
      expect(error.message).toContain(`if (which === ${which}) ${name}.`);
      const [, block] = await blocks.tile(1).read();
      expect(names.map((name) => [...block[name]].length)).toEqual(names.map((_, k) => (k <= which ? 4 : 0)));
    }
  });

  test('a stale handle, and an index past the length, stop the run', async () => {
    const misuse = vertex({ blocks: local(Block), which: i32 }, (_, { blocks, which }) => {
      'use kernel';
      const { nodes, stale, list } = blocks[0];
      if (which === 0) nodes.get(stale).value = 1;
      else list.set(1 / which, 0);
    });
    const device = await open();
    const blocks = device.tileBuffer(Block, [1]);
    await device.run(fill.over(1, { blocks }));
    await expect(device.run(misuse.over(1, { blocks, which: 0 }))).rejects.toThrow(
      'the handle { index: 0, generation: 1 } is stale: blocks[0].nodes on tile 0 holds no such item',
    );
    await expect(device.run(misuse.over(1, { blocks, which: 1 }))).rejects.toThrow(
      'index 1 is out of range for blocks[0].list on tile 0, which holds 1',
    );
    await expect(device.run(misuse.over(1, { blocks, which: 2 }))).rejects.toThrow(/index 0.5 .* blocks\[0\].list/);
  });

  test('lanes of a vertex take turns at a collection, in order', async () => {
    const Evens = arrayList(i32, 50);
    const gather = vertex({ evens: local(Evens) }, (_, { evens }) => {
      'use kernel';
      forLanes(100, (k) => {
        if (k % 2 === 0) evens[0].push(100 - k);
      });
    });
    const device = await open();
    const evens = device.tileBuffer(Evens, [1]);
    await device.run(gather.over(1, { evens }));
    expect([...(await evens.tile(0).read())[0]]).toEqual(Array.from({ length: 50 }, (_, k) => 100 - 2 * k));
  });

  test('a loop over a list meets what it pushes, and a visit may change its Z-order map', async () => {
    const Both = struct({ list: arrayList(i32, 16), grid: zOrderMap(2, i32, 8) });
    const change = kernel({ both: inOut(Both) }, (i, { both }) => {
      'use kernel';
      const { list, grid } = both[i];
      for (const item of list) if (item < 4) list.push(item + 1);
      grid.forEach((value, cell) => {
        list.push(value);
        if (value === 11) grid.insert({ x: 0, y: 0 }, 0);
        if (value >= 20) grid.delete(cell);
      });
    });
    const grid = [11, 12, 20, 21, 30, 40].map((value) => [{ x: Math.floor(value / 10), y: 0 }, value] as const);
    const device = await open();
    const both = device.buffer(Both, [{ list: [1], grid }]);
    await device.run(change.over(1, { both }));
    const [found] = await both.read();
    expect([...found.list]).toEqual([1, 2, 3, 4, 11, 12, 20, 30, 40]);
    expect([...found.grid].map(([, value]) => value)).toEqual([0, 11, 12]);
  });

  test('each invocation can own a collection, look into one that is passed by value, and have it copied', async () => {
    const [Path, Steps] = [arrayList(vec3, 100), hashMap(i32, vec3, 3)];
    const walk = kernel({ paths: inOut(Path), steps: Steps }, (i, { paths, steps }) => {
      'use kernel';
      const path = paths[i];
      for (let k = 0; k < i; k++) path.push(path.at(k).add(steps.get(i & 3) ?? vec3(0, 0, 1)));
    });
    const device = await open();
    const [paths, copies] = [device.buffer(Path, Array(37).fill([{ x: 0, y: 0, z: 0 }])), device.buffer(Path, 37)];
    await device.run(sequence(walk.over(37, { paths, steps: new Map([[1, vec3(2, 0, 0)]]) }), copy(paths, copies)));
    expect((await copies.read()).map((path) => path.pop())).toEqual(
      Array.from({ length: 37 }, (_, i) => (i % 4 === 1 ? vec3(2 * i, 0, 0) : vec3(0, 0, i))),
    );
  });
});

describe('refusals', () => {
  const [Counts, Bodies] = [hashMap(u32, u32, 8), arrayList(struct({ mass: real }), 8)];

  test('a kernel cannot ask of a shared collection, change one that it only reads, or keep an item that it replaces', async () => {
    const device = await createDevice({ kind: 'js' });
    const [counts, bodies, found] = [device.buffer(Counts, 1), device.buffer(Bodies, 1), device.buffer(u32, 1)];
    const asks = kernel({ counts: atomic(Counts), found: output(u32) }, (i, { counts, found }) => {
      'use kernel';
      // @ts-expect-error
      found[i] = counts[0].get(1);
    });
    const reads = kernel({ counts: atomic(Counts), found: output(u32) }, (i, { counts, found }) => {
      'use kernel';
      found[i] = counts[0].entry(1).value;
    });
    const changes = kernel({ counts: input(Counts) }, (_, { counts }) => {
      'use kernel';
      (counts[0] as Value<typeof Counts>).set(1, 2);
    });
    const swaps = kernel({ bodies: inOut(Bodies) }, (i, { bodies }) => {
      'use kernel';
      const first = bodies[i].at(0);
      bodies[i].set(0, bodies[i].at(1));
      bodies[i].set(1, first);
    });
    await expect(device.run(asks.over(1, { counts, found }))).rejects.toThrow(
      /cannot use counts\[0\].get: workers share[^]*Workers can use: set, trySet/,
    );
    await expect(device.run(reads.over(1, { counts, found }))).rejects.toThrow('cannot read an element of counts');
    await expect(device.run(changes.over(1, { counts }))).rejects.toThrow(
      /structures.test.ts.*cannot write to counts: it is declared as input/,
    );
    await expect(device.run(swaps.over(1, { bodies }))).rejects.toThrow('an assignment may have replaced since');
  });

  test('a schema, contents or bytes that are wrong are named', async () => {
    const device = await createDevice({ kind: 'js' });
    expect(() => hashMap(f32, u32, 8)).toThrow(
      "hashMap's key must be an integer, or a struct or array of them, not f32",
    );
    expect(() => queue(u32, 0)).toThrow("queue's capacity must be a whole number from 1 to 67108864, not 0");
    expect(() => pool(8 as never, 8)).toThrow("pool's item must be a schema");
    expect(() => zOrderMap(4 as never, u32, 8)).toThrow('2 or 3 dimensions, not 4');
    expect(() => device.buffer(Counts, [new Map([[-1, 0]])])).toThrow(
      'the key in entry 0 of hashMap(u32, u32, 8) must be a whole number from 0',
    );
    expect(() => device.buffer(Counts, [{} as never])).toThrow(
      'contents[0] must be an array, a Map or a copy of hashMap',
    );
    expect(() => Bodies.create(Array(9).fill({ mass: 1 }))).toThrow('is full: it has room for 8, and needs at least 9');
    expect(() => zOrderMap(3, u32, 8).create([[{ x: 2 ** 20, y: 0, z: 0 }, 0]])).toThrow('from -1048576 to 1048575');
    const bytes = await saveBytes(device.buffer(Counts, 1));
    expect(() => loadBytes(device.buffer(Counts, 2), bytes)).toThrow(
      /these bytes hold 1 of hashMap\(u32, u32, 8\).*the buffer holds 2 of/,
    );
    expect(() => loadBytes(device.buffer(Counts, 1), bytes.subarray(0, -1))).toThrow(`there must be ${bytes.length}`);
    expect(() => loadBytes(device.buffer(Counts, 1), new Uint8Array(9))).toThrow('did not come from saveBytes');
  });
});
