import { array, copy, f32, i32, inOut, input, kernel, output, real, scatter, struct, u8 } from 'tilework';
import { forLanes, local, vertex } from 'tilework/tiles';
import { expect, test } from 'vitest';
import { onEveryDevice, widestOf } from '../support/devices.ts';
import { runCases } from './cases.ts';

const range = (length: number) => Array.from({ length }, (_, k) => k);

onEveryDevice((open, kind) => {
  test('a struct inside an element can be replaced, and then read through that element', async () => {
    const Span = struct({ ends: struct({ low: i32, high: i32 }), width: i32 });
    const widen = kernel({ spans: inOut(Span) }, (i, { spans }) => {
      'use kernel';
      const span = spans[i];
      span.ends = { low: span.ends.low - 1, high: span.ends.high + 1 };
      span.width = span.ends.high - span.ends.low;
    });
    const device = await open();
    const spans = device.buffer(Span, [{ ends: { low: 2, high: 5 }, width: 0 }]);
    await device.run(widen.over(1, { spans }));
    expect(await spans.read()).toEqual([{ ends: { low: 1, high: 6 }, width: 5 }]);
  });

  test('a lane that is switched off never fails, however wild its index', async () => {
    const device = await open();
    const guarded = kernel(
      { from: input(i32), none: input(i32), at: input(i32), far: i32, to: output(i32) },
      (i, { from, none, at, far, to }) => {
        'use kernel';
        let total = i > 0 ? from[i - 1] : 0;
        if (i + 1 < from.length) total += from[i + 1];
        if (at[i] >= 0 && at[i] < from.length) total += from[at[i]];
        if (i > far) total += from[far] + from[i + far] + from[i - far] + none[i] + none[at[i]];
        to[i] = total;
      },
    );
    const from = range(70).map((k) => k * k);
    const at = range(70).map((k) => [69 - k, -(2 ** 31), 2 ** 31 - 1, 70][k % 4]);
    const to = device.buffer(i32, 70);
    const inputs = { from: device.buffer(i32, from), none: device.buffer(i32, 0), at: device.buffer(i32, at) };
    await device.run(guarded.over(70, { ...inputs, far: 2 ** 30, to }));
    expect([...(await to.read())]).toEqual(at.map((j, i) => (from[i - 1] ?? 0) + (from[i + 1] ?? 0) + (from[j] ?? 0)));
  });

  const writes = kernel({ to: scatter(i32), form: i32, offset: i32 }, (i, { to, form, offset }) => {
    'use kernel';
    if (form === 0) to[i + offset] = 1;
    if (form === 1 && i % 3 === 2) to[i + offset] = 1;
    if (form === 2) to[(i ^ 1) + offset] = 1;
    if (form === 3 && i === 5) to[offset] = 1;
  });

  test.each([
    ['side by side', 0, 3, 40],
    ['side by side', 0, -1, -1],
    ['masked', 1, 9, 41],
    ['masked', 1, -3, -1],
    ['scattered', 2, 2 ** 30, 2 ** 30 + 1],
    ['uniform', 3, 40, 40],
  ])('a %s write out of range names its index, and touches no other memory (%#)', async (_, form, offset, index) => {
    const device = await open();
    const [before, to, after] = range(3).map(() => device.buffer(i32, 40));
    await expect(device.run(writes.over(40, { to, form, offset }))).rejects.toMatchObject({
      file: 'test/compiler/memory.test.ts',
      message: expect.stringContaining(`| ${' '.repeat(4)}if (form === ${form}`),
      reason: `index ${index} is out of range for to, which has length 40`,
    });
    expect(new Set([...(await before.read()), ...(await after.read())])).toEqual(new Set([0]));
  });

  test("a vertex's lanes cannot run into the next field or the next tile", async () => {
    const device = await open();
    const Pair = struct({ a: i32, b: i32 });
    const overrun = vertex({ pairs: local(Pair) }, (tile, { pairs }) => {
      'use kernel';
      forLanes(tile === 0 ? 500 : 0, (k) => {
        pairs[k].a = 1;
      });
    });
    const pairs = device.tileBuffer(Pair, [21, 21]);
    await expect(device.run(overrun.over(2, { pairs }))).rejects.toThrow('index 21 is out of range for pairs');
    expect([...(await pairs.tile(0).field('b').read())]).toEqual(Array(21).fill(0));
    expect(await pairs.tile(1).read()).toEqual(Array(21).fill({ a: 0, b: 0 }));
  });

  test('a quotient that is not whole is no index', async () => {
    const device = await open();
    const halve = kernel({ from: input(real), to: output(real) }, (i, { from, to }) => {
      'use kernel';
      to[i] = from[i / 2];
    });
    const [from, to] = range(2).map(() => device.buffer(real, 20));
    await expect(device.run(halve.over(20, { from, to }))).rejects.toThrow('index 0.5 is out of range for from');
  });

  test('a struct changes through an alias and through a parameter', async () => {
    const device = await open();
    const Body = struct({ mass: real, inner: struct({ hits: i32 }) });
    const grow = kernel({ bodies: inOut(Body) }, (i, { bodies }) => {
      'use kernel';
      const hit = (inner: { hits: number }) => inner.hits++;
      const body = bodies[i];
      const alias = body;
      if (i % 2) alias.mass += 2;
      for (let k = 0; k < body.mass; k++) hit(body.inner);
    });
    const bodies = device.buffer(
      Body,
      range(19).map((mass) => ({ mass, inner: { hits: 0 } })),
    );
    await device.run(grow.over(19, { bodies }));
    const masses = range(19).map((i) => i + 2 * (i % 2));
    expect(await bodies.read()).toEqual(masses.map((mass) => ({ mass, inner: { hits: mass } })));
  });

  test('a struct with long arrays is copied whole', async () => {
    const device = await open();
    const { wide, round } = widestOf(kind);
    const Record = struct({
      id: i32,
      samples: array(wide, 1000),
      rows: array(struct({ cells: array(u8, 300), w: f32 }), 20),
    });
    const records = range(19).map((id) => ({
      id,
      samples: range(1000).map((k) => round(id + k / 7)),
      rows: range(20).map((w) => ({ cells: range(300).map((k) => (id + w + k) & 255), w })),
    }));
    const to = device.buffer(Record, 19);
    await device.run(copy(device.buffer(Record, records), to));
    expect(JSON.stringify(await to.read())).toBe(JSON.stringify(records));
  });

  // On js the function itself runs, and gives undefined or NaN for these.
  if (kind === 'js') return;

  test.each<[string, (n: number) => number]>([
    [
      'index 3 is out of range for a, which has length 3',
      (n) => {
        'use kernel';
        const a = [1, 2, 3];
        return a[n];
      },
    ],
    [
      'index -1 is out of range for a[1], which has length 2',
      (n) => {
        'use kernel';
        const a = [
          [0, 0],
          [0, 0],
        ];
        a[1][1 - n] = 1;
        return a[0][0];
      },
    ],
    [
      'division by zero: the result is used as an integer',
      (n) => {
        'use kernel';
        return (7 % n) + 1;
      },
    ],
    [
      'found is undefined here',
      (n) => {
        'use kernel';
        const found = n > 0 ? { n } : undefined;
        return found!.n;
      },
    ],
    [
      'a number is undefined here',
      (n) => {
        'use kernel';
        const found = n > 0 ? n : undefined;
        return found! + 1;
      },
    ],
  ])('stops with "%s"', async (reason, one) => {
    await expect(runCases(await open(), [one], range(20))).rejects.toThrow(reason);
  });
});
