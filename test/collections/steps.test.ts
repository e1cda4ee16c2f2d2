import fc from 'fast-check';
import {
  bool,
  type Device,
  f32,
  i32,
  kernel,
  output,
  randomBits,
  real,
  repeat,
  sequence,
  struct,
  u8,
  u32,
  vec3,
} from 'tilework';
import { compact, compactIndices, histogram, Morton, radixSort, scan } from 'tilework/collections';
import { expect, test } from 'vitest';
import { onEveryDevice, widestOf } from '../support/devices.ts';

const draw = (seed: number, length: number) => Uint32Array.from({ length }, (_, k) => randomBits(seed, k, 0));
const indices = (length: number) => Array.from({ length }, (_, k) => k);
const same = (a: ArrayLike<unknown>, b: ArrayLike<unknown>) => {
  expect(a.length).toBe(b.length);
  expect(indices(a.length).find((k) => !Object.is(a[k], b[k]))).toBeUndefined();
};

onEveryDevice((open, kind) => {
  /** Sizes around the edges of blocks, and one with several levels of totals. */
  const large = { js: 9000, wasm: 300_000, native: 300_000, webgpu: 9000 }[kind];
  async function forSizes(check: (device: Device, length: number, seed: number) => Promise<void>) {
    const device = await open();
    const property = fc.asyncProperty(fc.nat(300), fc.nat(), (length, seed) => check(device, length, seed));
    const examples = [0, 1, 64, 65, large].map((length): [number, number] => [length, 1]);
    await fc.assert(property, { seed: 1, numRuns: 10, examples, endOnFailure: true });
  }

  test('a scan gives the sums before each number, or up to it, and wraps at 32 bits', () =>
    forSizes(async (device, length, seed) => {
      const list = draw(seed, length);
      const running = new Uint32Array(length + 1);
      for (const [k, number] of list.entries()) running[k + 1] = running[k] + number;
      const [numbers, sums, total] = [device.buffer(u32, list), device.buffer(u32, length), device.buffer(u32, [7])];
      await device.run(sequence(scan(numbers, sums, { total }), scan(numbers, numbers, { inclusive: true })));
      same(await sums.read(), running.subarray(0, length));
      same(await numbers.read(), running.subarray(1));
      same(await total.read(), [running[length]]);
    }));

  test('a scan of floats is accurate, and has the same bits on any number of threads', async () => {
    const list = Float32Array.from(draw(2, large), (bits) => bits / 2 ** 32);
    const [one, three] = await Promise.all(
      [1, 3].map(async (threads) => {
        const device = await open({ threads });
        const sums = device.buffer(f32, list);
        await device.run(scan(sums, sums, { inclusive: true }));
        return sums.read();
      }),
    );
    same(one, three);
    expect(one[large - 1] / list.reduce((a, b) => a + b)).toBeCloseTo(1, 5);
  });

  test('compact keeps what filter keeps, and leaves the rest of its target alone', () =>
    forSizes(async (device, length, seed) => {
      const flags = Uint8Array.from(draw(seed, length), (bits) => Number(bits % 4 <= seed % 4));
      const kept = indices(length).filter((k) => flags[k]);
      const Pair = struct({ a: i32, b: i32 });
      const values = device.buffer(
        Pair,
        Int32Array.from({ length: 2 * length }, (_, k) => k + 1),
      );
      const [keep, into] = [device.buffer(bool, flags), device.buffer(Pair, kept.length + 1)];
      const [total, found] = [device.buffer(i32, [-1]), device.buffer(u32, kept.length)];
      await device.run(sequence(compact(values, keep, into, { total }), compactIndices(keep, found)));
      same(await total.read(), [kept.length]);
      same(await found.read(), kept);
      same(await into.field('b').read(), [...kept.map((k) => 2 * k + 2), 0]);
    }));

  test('compact says how much room it needs', async () => {
    const device = await open();
    const step = compactIndices(device.buffer(bool, Array(200).fill(true)), device.buffer(u32, 10));
    await expect(device.run(step)).rejects.toThrow('compact keeps 200 elements, and has room for 10');
  });

  test('a histogram replaces the counts, for few bins and for many', () =>
    forSizes(async (device, length, seed) => {
      for (const bins of [7, 9001]) {
        const list = draw(seed, length).map((bits) => bits % bins);
        const expected = new Uint32Array(bins);
        for (const key of list) expected[key]++;
        const counts = device.buffer(u32, bins);
        await device.run(repeat(2, histogram(device.buffer(u32, list), counts)));
        same(await counts.read(), expected);
      }
    }));

  test('a histogram over a range takes in both ends and nothing outside, and one without refuses a stray key', async () => {
    const device = await open();
    const counts = device.buffer(u32, 4);
    const keys = device.buffer(real, [-1.01, -1, -0.51, -0.5, 0, 0.25, 0.5, 1, 1.01, 1e30]);
    await device.run(histogram(keys, counts, { min: -1, max: 1 }));
    same(await counts.read(), [2, 1, 2, 2]);
    const stray = histogram(device.buffer(u32, [1, 2 ** 32 - 1]), counts);
    await expect(device.run(stray)).rejects.toThrow('histogram has 4 bins, and met the key 4294967295');
  });

  test('sorts u32 keys as a typed array does', () =>
    forSizes(async (device, length, seed) => {
      const list = draw(seed, length);
      const keys = device.buffer(u32, list);
      await device.run(radixSort(keys));
      same(await keys.read(), list.sort());
    }));

  test('sorts signed keys and floats, with -0 before 0 and NaN last', async () => {
    const { precision } = widestOf(kind);
    const device = await open({ precision });
    const special = [0, -0, Number.NaN, Infinity, -Infinity, 2 ** -126, 1 + 2 ** -40, 1, -1 - 2 ** -40, -1];
    const floats = [...special, ...new Float32Array(draw(3, 500).buffer)];
    for (const [schema, list] of [
      [i32, new Int32Array(draw(4, 500).buffer)],
      [f32, Float32Array.from(floats)],
      [real, precision === 'f64' ? Float64Array.from(floats) : Float32Array.from(special)],
    ] as const) {
      const keys = device.buffer(schema, list);
      await device.run(radixSort(keys));
      same(await keys.read(), list.sort());
    }
  });

  test('sorts by the low bits of two words, keeps equal keys in order, and moves values along', () =>
    forSizes(async (device, length, seed) => {
      const bits = [35, 3, 63, 20][(seed + 3) % 4];
      const words = draw(seed, 2 * length).map((word) => word & 0xc0100405);
      const code = indices(length).map((k) =>
        BigInt.asUintN(bits, (BigInt(words[2 * k]) << 32n) | BigInt(words[2 * k + 1])),
      );
      const expected = indices(length).sort((a, b) => Number(code[a] - code[b]));
      const [keys, order] = [device.buffer(Morton, words), device.buffer(i32, length)];
      const points = device.buffer(
        vec3,
        Float32Array.from({ length: 3 * length }, (_, k) => k),
      );
      await device.run(radixSort(keys, { bits, order, values: points }));
      same(await order.read(), expected);
      same(
        await keys.field('low').read(),
        expected.map((k) => words[2 * k + 1]),
      );
      same(
        await points.field('y').read(),
        expected.map((k) => 3 * k + 1),
      );
    }));

  test('a count can come from an earlier step, and elements past it stay', async () => {
    const device = await open();
    const fill = kernel({ keys: output(u8) }, (k, { keys }) => {
      'use kernel';
      keys[k] = k % 3 ? 200 - k : 0;
    });
    const [all, keys, count] = [device.buffer(u8, 100), device.buffer(u8, 100), device.buffer(i32, 1)];
    const sort = radixSort(keys, { count });
    await device.run(
      repeat(2, sequence(fill.over(100, { keys: all }), compact(all, all, keys, { total: count }), sort)),
    );
    const expected = (await all.read()).filter(Boolean).sort();
    same(await keys.read(), [...expected, ...Array(34).fill(0)]);
    await count.write([101]);
    await expect(device.run(sort)).rejects.toThrow('the count is 101, and must be from 0 to 100');
    sort.dispose();
    await expect(device.run(sort)).rejects.toThrow('disposed');
  });
});

onEveryDevice(
  (open) => {
    test('a step names the argument that is wrong', async () => {
      const device = await open();
      const [keys, short, floats] = [device.buffer(u32, 9), device.buffer(u32, 3), device.buffer(f32, 9)];
      expect(() => radixSort([3, 1] as never)).toThrow("radixSort's keys must be a buffer, not an array of 2");
      expect(() => radixSort(device.tileBuffer(u32, [2]) as never)).toThrow("keys must be one tile's array");
      expect(() => radixSort(keys, { values: short })).toThrow(
        "radixSort's values must have a length of at least 9, not 3",
      );
      expect(() => radixSort(keys, { values: keys })).toThrow('one buffer twice');
      expect(() => radixSort(keys, { value: floats } as never)).toThrow("radixSort: there is no option 'value'");
      expect(() => radixSort(keys, { bits: 33 })).toThrow('from 1 to 32, not 33');
      expect(() => radixSort(floats, { bits: 8 })).toThrow('floats by all their bits');
      expect(() => scan(keys, floats as never)).toThrow("scan's sums must hold u32, not f32");
      expect(() => scan(keys, keys, { count: 10 })).toThrow("scan's count must be a whole number from 0 to 9, not 10");
      expect(() => histogram(floats, keys)).toThrow("histogram's keys, with no min and max, must hold");
      expect(() => histogram(floats, keys, { min: 1 })).toThrow('a finite min below a finite max, not 1 and undefined');
    });
  },
  ['js'],
);
