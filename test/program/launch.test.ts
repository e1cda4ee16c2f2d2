import {
  array,
  atomic,
  bool,
  f32,
  i32,
  inOut,
  input,
  kernel,
  output,
  real,
  scatter,
  struct,
  sum,
  u8,
  u32,
  vec3,
} from 'tilework';
import { local, vertex } from 'tilework/tiles';
import { expect, test } from 'vitest';
import { onEveryDevice, widestOf } from '../support/devices.ts';

const range = (length, value = (k) => k) => Array.from({ length }, (_, k) => value(k));

const scale = kernel({ from: input(real), to: output(real), factor: real }, (i, { from, to, factor }) => {
  'use kernel';
  to[i] = from[i] * factor;
});

const nothing = () => {
  'use kernel';
};

onEveryDevice((open, kind) => {
  const { wide, round } = widestOf(kind);

  test.each([0, 1, 3, 17, 42, 63, 64, 65, 129, 4099])(
    'a launch over %i touches those elements and no more',
    async (count) => {
      const device = await open();
      const [from, to] = [device.buffer(real, range(count)), device.buffer(real, Array(count + 40).fill(-1))];
      await device.run(scale.over(count, { from, to, factor: 2 }));
      expect([...(await to.read())]).toEqual(range(count + 40, (k) => (k < count ? 2 * k : -1)));
    },
  );

  test.each([[[7, 5]], [[1, 131]], [[67, 3]], [[0, 4]]])(
    'a grid of %j gives each element its x and y',
    async (size) => {
      const mark = kernel({ cells: output(i32), nx: i32 }, ({ x, y }, { cells, nx }) => {
        'use kernel';
        cells[y * nx + x] = 1000 * x + y;
      });
      const device = await open();
      const [nx, ny] = size;
      const cells = device.buffer(i32, nx * ny);
      await device.run(mark.over(size, { cells, nx }));
      expect([...(await cells.read())]).toEqual(range(ny, (y) => range(nx, (x) => 1000 * x + y)).flat());
    },
  );

  test.each([[[3, 5, 7]], [[13, 1, 11]], [[1, 1, 70]]])(
    'a grid of %j gives each element its x, y and z',
    async (size) => {
      const mark = kernel({ cells: output(vec3), nx: i32, ny: i32 }, ({ x, y, z }, { cells, nx, ny }) => {
        'use kernel';
        cells[(z * ny + y) * nx + x] = vec3(x, y, z);
      });
      const device = await open();
      const [nx, ny, nz] = size;
      const cells = device.buffer(vec3, nx * ny * nz);
      await device.run(mark.over(size, { cells, nx, ny }));
      expect(await cells.read()).toEqual(range(nz, (z) => range(ny, (y) => range(nx, (x) => vec3(x, y, z)))).flat(2));
    },
  );

  test('values are copied by over, and rounded to their type', async () => {
    const Settings = struct({ narrow: real, wide, on: bool, big: u32, table: array(vec3, 2) });
    const show = kernel({ settings: Settings, shown: output(wide) }, (i, { settings, shown }) => {
      'use kernel';
      if (i === 0) shown[i] = settings.narrow;
      else if (i === 1) shown[i] = settings.wide;
      else if (i === 2) shown[i] = settings.on ? settings.big : 0;
      else shown[i] = settings.table[i - 3].y;
    });
    const device = await open();
    const shown = device.buffer(wide, 5);
    const settings = {
      narrow: 0.1,
      wide: 0.1,
      on: true,
      big: 2 ** 32 - 1,
      table: [vec3(1, 2, 3), { x: 4, y: 5, z: 6 }],
    };
    const launch = show.over(5, { settings, shown });
    settings.wide = 7;
    await device.run(launch);
    expect([...(await shown.read())]).toEqual([Math.fround(0.1), round(0.1), round(2 ** 32 - 1), 2, 5]);
  });

  test('an element is a reference, and a spread or an assignment copies it', async () => {
    const Side = struct({ count: i32, tags: array(u8, 2) });
    const Pair = struct({ left: Side, right: Side, total: i32 });
    const swap = kernel({ pairs: inOut(Pair) }, (i, { pairs }) => {
      'use kernel';
      const pair = pairs[i];
      const before = { ...pair };
      pair.total = 0;
      for (const tag of pair.left.tags) pair.total += tag;
      pair.left.tags[1] += 255;
      pairs[i] = { left: pair.right, right: pair.left, total: pair.total + before.total };
    });
    const device = await open();
    const pairs = device.buffer(Pair, [
      { left: { count: 1, tags: [2, 3] }, right: { count: 4, tags: [5, 6] }, total: 100 },
    ]);
    await device.run(swap.over(1, { pairs }));
    expect(await pairs.read()).toEqual([
      { left: { count: 4, tags: [5, 6] }, right: { count: 1, tags: [2, 2] }, total: 105 },
    ]);
  });

  test('an input has a length, and for…of walks it', async () => {
    const rank = kernel({ keys: input(i32), ranks: output(i32) }, (i, { keys, ranks }) => {
      'use kernel';
      let above = 0;
      for (const key of keys) if (key > keys[i]) above++;
      ranks[i] = keys.length - above;
    });
    const device = await open();
    const ranks = device.buffer(i32, 5);
    await device.run(rank.over(5, { keys: device.buffer(i32, [30, 10, 50, 20, 40]), ranks }));
    expect([...(await ranks.read())]).toEqual([3, 1, 5, 2, 4]);
  });

  test('scatter writes anywhere', async () => {
    const permute = kernel({ to: scatter(u8) }, (i, { to }) => {
      'use kernel';
      to[(i * 37) % to.length] = i;
    });
    const device = await open();
    const to = device.buffer(u8, 5003);
    await device.run(permute.over(5003, { to }));
    const found = await to.read();
    expect(range(5003, (i) => found[(i * 37) % 5003])).toEqual(range(5003, (i) => i % 256));
  });

  test('atomics lose no update', async () => {
    const Bin = struct({ count: u32, weight: f32, most: i32, bits: u32, pull: vec3 });
    const fill = kernel({ bins: atomic(Bin) }, (i, { bins }) => {
      'use kernel';
      const bin = bins[i % 3];
      bin.count++;
      bin.weight -= 0.5;
      bin.most = Math.max(bin.most, i);
      bin.bits |= 1 << (i % 6);
      bin.pull.y += 2;
    });
    const device = await open();
    const bins = device.buffer(Bin, 3);
    await device.run(fill.over(30_000, { bins }));
    expect(await bins.read()).toEqual(
      range(3, (k) => ({ count: 10_000, weight: -5000, most: 29_997 + k, bits: 9 << k, pull: vec3(0, 20_000, 0) })),
    );
  });

  test('an atomic counter hands out each slot once', async () => {
    const append = kernel({ count: atomic(i32), list: scatter(i32) }, (i, { count, list }) => {
      'use kernel';
      if (i % 3 === 0) list[count[0]++] = i;
    });
    const device = await open();
    const list = device.buffer(i32, 3000);
    await device.run(append.over(9000, { count: device.buffer(i32, 1), list }));
    expect([...(await list.read()).sort()]).toEqual(range(3000, (k) => 3 * k));
  });

  test('a buffer may be two inputs, but not an input and an output', async () => {
    const device = await open();
    const values = device.buffer(real, 4);
    await device.run(kernel({ a: input(real), b: input(real) }, nothing).over(4, { a: values, b: values }));
    expect(() => scale.over(4, { from: values, to: values, factor: 1 })).toThrow(
      "the same buffer is passed as 'from' (input) and as 'to' (output)",
    );
  });

  test.each([
    [-1, {}, "a launch's size must be a whole number from 0, or an array of up to three, not -1"],
    [[2, 1.5], {}, 'not 2, 1.5'],
    [[1, 1, 1, 1], {}, 'an array of up to three'],
    [[65536, 65536], {}, 'a launch has at most 2147418112 invocations'],
    [1, { factor: undefined }, "the argument 'factor' is missing; this kernel takes { from, to, factor }"],
    [1, { factor: '2' }, 'the argument factor must be a number, not the string "2"'],
    [1, { from: new Float32Array(1) }, 'needs a buffer from device.buffer(...), not a Float32Array'],
  ])('a bad size or value names its cause (%#)', async (size, changes, message) => {
    const device = await open();
    const args = { from: device.buffer(real, 1), to: device.buffer(real, 1), factor: 1 };
    expect(() => scale.over(size, { ...args, ...changes })).toThrow(message);
  });

  test.each([
    [input(real), (d) => d.buffer(f32, 1), "'x' is declared to hold real, and its buffer holds f32"],
    [real, (d) => d.buffer(real, 1), "'x' is declared as a value, and was given a buffer: declare it as input(real)"],
    [sum(real), (d) => d.buffer(real, 0), "'x' is a reduction, so its buffer needs an element"],
    [local(real), (d) => d.buffer(real, 1), 'needs a buffer from device.tileBuffer(...)'],
    [local(real), (d) => d.scratchBuffer(real), 'needs a buffer from device.tileBuffer(...)'],
    [local(real), (d) => d.tileBuffer(real, [1, 1, 1]), "'x' has 3 tiles, and the launch has 2"],
  ])('the wrong buffer names its cause (%#)', async (x, make, message) => {
    const device = await open();
    expect(() => vertex({ x }, nothing).over(2, { x: make(device) })).toThrow(message);
  });
});

test.each([
  [() => kernel(nothing), 'kernel(...) takes an object of parameters, and then a function'],
  [() => kernel({}, () => {}), 'the function given to kernel(...) was not captured'],
  [() => kernel({ x: 1 }, nothing), "the parameter 'x' must be a schema such as real, or an access"],
  [() => kernel({ x: local(real) }, nothing), 'which only a vertex can use'],
  [() => vertex({ x: output(real) }, nothing), 'a vertex owns a tile and not an element'],
  [() => vertex({}, nothing).over([2, 2], {}), 'a vertex runs over a number of tiles'],
  [() => scale.over(1), 'over needs the arguments { from, to, factor }, not undefined'],
])('a bad kernel names its cause (%#)', (define, message) => {
  expect(define).toThrow(message);
});
