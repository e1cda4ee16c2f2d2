import { array, f32, i32, KernelError, max, repeat, sequence, struct, sum, u8, u32, vec3 } from 'tilework';
import {
  createTiles,
  fields,
  forLanes,
  local,
  localInput,
  multiVertex,
  reserve,
  scratch,
  shared,
} from 'tilework/tiles';
import { describe, expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { range, readTiles } from './arrays.ts';

const keyOf = (tile, k) => (k * k + tile) % 7;

onEveryDevice((open, kind) => {
  describe.each([1, 3])('with %i threads', (threads) => {
    const tally = multiVertex(
      { keys: localInput(i32), bins: shared(u32), self: fields({ most: i32, weight: f32, seen: array(u8, 9) }) },
      ({ worker, workers }, { keys, bins, self }) => {
        'use kernel';
        for (let k = worker; k < keys.length; k += workers) {
          bins[keys[k]] += 1;
          self.most = Math.max(self.most, keys[k] * k);
          self.weight += 0.5;
        }
        self.seen[worker] = workers;
      },
    );

    test.each([1, 6, 9])("%i workers share their own tile's data by atomics", async (workers) => {
      const tiles = createTiles(await open({ threads }), { count: 3 });
      const contents = range(3, (tile) => range(1000 * tile, (k) => keyOf(tile, k)));
      const [keys, bins] = [tiles.buffer('keys', i32, (tile) => contents[tile]), tiles.buffer('bins', u32, 7)];
      const self = { most: -1, weight: 0, seen: Array(9).fill(0) };
      const program = tally.over(tiles, { keys, bins, self }, { workers });
      await tiles.device.run(repeat(2, program));
      expect(await readTiles(bins)).toEqual(
        contents.map((some) => range(7, (bin) => 2 * some.filter((key) => key === bin).length)),
      );
      expect((await readTiles(program.fields.self)).flat()).toEqual(
        contents.map((some) => ({
          most: Math.max(-1, ...some.map((key, k) => key * k)),
          weight: some.length,
          seen: range(9, (k) => (k < workers ? workers : 0)),
        })),
      );
    });
  });

  test('workers write places of their own plainly, in lanes, with scratch and reductions', async () => {
    const Point = struct({ position: vec3, count: i32 });
    const parameters = { points: shared(Point), spare: scratch(i32), total: sum(i32), last: max(i32) };
    const move = multiVertex(parameters, ({ tile, worker, workers }, { points, spare, total, last }) => {
      'use kernel';
      const share = Math.floor(points.length / workers);
      reserve(spare, share);
      forLanes(share, (k) => {
        spare[k] = worker;
      });
      forLanes(share, (k) => {
        const point = points[worker * share + k];
        point.position = point.position.add(vec3(tile, spare[k], k));
        point.count *= 2;
      });
      total.add(share);
      last.add(10 * tile + worker);
    });
    const device = await open();
    const tiles = createTiles(device, { count: 20 });
    const points = tiles.buffer('points', Point, Array(66).fill({ position: vec3(1, 1, 1), count: 3 }));
    const [total, last] = [device.buffer(i32, 1), device.buffer(i32, 1)];
    await device.run(move.over(tiles, { points, spare: tiles.scratch('spare', i32), total, last }));
    expect(await readTiles(points)).toEqual(
      range(20, (tile) =>
        range(66, (k) => ({ position: vec3(1 + tile, 1 + Math.floor(k / 11), 1 + (k % 11)), count: 6 })),
      ),
    );
    expect([...(await total.read()), ...(await last.read())]).toEqual([20 * 66, 195]);
  });

  test('the first worker that returns false is named, and no later step runs', async () => {
    const step = multiVertex({ runs: shared(i32), bad: i32 }, ({ tile, worker }, { runs, bad }) => {
      'use kernel';
      if (tile >= bad && worker >= 2) return false;
      if (tile + worker === 0) runs[0]++;
      return true;
    });
    const device = await open();
    const runs = device.tileBuffer(i32, [1, 1, 1, 1]);
    const error = await device
      .run(sequence(step.over(4, { runs, bad: 1 }), step.over(4, { runs, bad: 9 })))
      .catch((e) => e);
    expect(error).toBeInstanceOf(KernelError);
    expect([error.file, error.reason]).toEqual([
      'test/tiles/multi-vertex.test.ts',
      'worker 2 returned false on tile 1',
    ]);
    expect((await readTiles(runs))[0]).toEqual([1]);
  });

  test('an update that cannot be atomic is refused', async () => {
    const bump = multiVertex({ marks: shared(u8) }, (_worker, { marks }) => {
      'use kernel';
      marks[0]++;
    });
    const device = await open();
    await expect(device.run(bump.over(1, { marks: device.tileBuffer(u8, [1]) }))).rejects.toThrow(
      'cannot update a u8 in marks in one step',
    );
  });

  // Workers must not wait for each other in general. Here each has a thread, and in turns the first would never end.
  if (kind === 'wasm' || kind === 'native')
    test("one tile's workers run at the same time", async () => {
      const meet = multiVertex({ arrived: shared(i32) }, ({ workers }, { arrived }) => {
        'use kernel';
        arrived[0] += 1;
        while ((arrived[0] += 0) < workers);
      });
      const device = await open({ threads: 3 });
      const arrived = device.tileBuffer(i32, [1]);
      await device.run(meet.over(1, { arrived }, { workers: 3 }), { signal: AbortSignal.timeout(20_000) });
      expect(await readTiles(arrived)).toEqual([[3]]);
    });
});

test('what workers could not share is refused', () => {
  const nothing = () => {
    'use kernel';
  };
  expect(() => multiVertex({ values: local(i32) }, nothing)).toThrow('use shared(...) or localInput(...)');
  expect(() => multiVertex({}, nothing).over(1, {}, { workers: 0 })).toThrow('workers must be a whole number from 1');
  expect(() => multiVertex({}, () => {})).toThrow('the function given to multiVertex(...) was not captured');
});
