import { i32, randomBits, repeat, struct } from 'tilework';
import { arena, arrayList, hashMap, pool, zOrderMap } from 'tilework/collections';
import { localInput, multiVertex, shared } from 'tilework/tiles';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';

const ROOM = 1000;

const TileData = struct({
  counts: hashMap(i32, i32, 50),
  list: arrayList(i32, ROOM),
  grid: zOrderMap(2, i32, ROOM),
  blocks: arena(i32, 2 * ROOM),
  items: pool(i32, 2 * ROOM),
});

const build = multiVertex({ keys: localInput(i32), data: shared(TileData) }, ({ worker, workers }, { keys, data }) => {
  'use kernel';
  const { counts, list, grid, blocks, items } = data[0];
  for (let k = worker; k < keys.length; k += workers) {
    const key = keys[k];
    counts.entry(key).value++;
    list.push(key);
    grid.insert({ x: key, y: 0 }, k);
    blocks.set(blocks.allocate(), key);
    items.allocate(key);
  }
});

const rising = (numbers: Iterable<number>) => [...numbers].sort((a, b) => a - b);

onEveryDevice((open) => {
  async function prepare(lengths: number[]) {
    const device = await open();
    const lists = lengths.map((length, tile) => Array.from({ length }, (_, k) => randomBits(tile, k, 0) % 50));
    const [keys, data] = [device.tileBuffer(i32, lengths), device.tileBuffer(TileData, [1, 1, 1])];
    for (const [tile, list] of lists.entries()) await keys.tile(tile).write(list);
    return { device, lists, args: { keys, data } };
  }

  test.for([1, 6])("%d workers of a multi-vertex build each tile's collections as a loop would", async (workers) => {
    const { device, lists, args } = await prepare([ROOM / 2, 0, 77]);
    await device.run(repeat(2, build.over(3, args, { workers })));
    for (const [tile, keys] of lists.entries()) {
      const [{ counts, list, grid, blocks, items }] = await args.data.tile(tile).read();
      const twice = rising([...keys, ...keys]);
      const cells = keys.map((key, k) => [{ x: key, y: 0 }, k] as const).sort(([a], [b]) => a.x - b.x);
      expect(new Map(counts)).toEqual(new Map(keys.map((key) => [key, twice.filter((other) => other === key).length])));
      expect([...list]).toEqual([...rising(keys), ...rising(keys)]);
      expect([...grid]).toEqual(cells.flatMap((entry) => [entry, entry]));
      expect([rising(blocks), rising(new Map(items).values())]).toEqual([twice, twice]);
    }
  });

  test('workers that run out of room name their tile, and the other tiles are settled', async () => {
    const { device, lists, args } = await prepare([9, 9, ROOM + 234]);
    await expect(device.run(build.over(3, args, { workers: 6 }))).rejects.toThrow(
      'data[0].list on tile 2 is full: it has room for 1000, and needs at least 1234',
    );
    expect([...(await args.data.tile(1).read())[0].list]).toEqual(rising(lists[1]));
  });
});
