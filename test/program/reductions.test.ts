import { all, any, bool, f32, f64, i32, input, kernel, max, min, real, struct, sum, u32, vec3 } from 'tilework';
import { expect, test } from 'vitest';
import { onEveryDevice, widestOf } from '../support/devices.ts';

const gather = (i, { values, result }) => {
  'use kernel';
  result.add(values[i]);
};

/** The result's buffer starts with `stale`, which a reduction must replace. */
async function reduce(device, access, schema, contents, stale = 1) {
  const [values, result] = [device.buffer(schema, contents), device.buffer(schema, [stale])];
  await device.run(
    kernel({ values: input(schema), result: access(schema) }, gather).over(values.length, { values, result }),
  );
  return (await result.read())[0];
}

const range = (length, value) => Array.from({ length }, (_, k) => value(k));
const signed = range(1001, (k) => ((k * 7919) % 2003) - 900);

onEveryDevice((open, kind) => {
  const { wide } = widestOf(kind);

  test.each([
    ['f32', f32, signed.map((value) => value / 4)],
    ...(wide === f64 ? [['f64', f64, signed.map((value) => value * 2 ** 30 + 0.5)]] : []),
    ['i32', i32, signed],
    ['negative i32', i32, signed.map((value) => value - 2000)],
    ['u32', u32, [5, 2 ** 31 + 9, 7]],
  ])('sum, min and max of %s agree with a loop', async (_, schema, values) => {
    const device = await open();
    expect(await reduce(device, sum, schema, values)).toBe(values.reduce((a, b) => a + b));
    expect(await reduce(device, min, schema, values)).toBe(Math.min.apply(null, values));
    expect(await reduce(device, max, schema, values)).toBe(Math.max.apply(null, values));
  });

  test('any and all notice one value, wherever it is', async () => {
    const device = await open();
    for (const at of [-1, 0, 63, 64, 200]) {
      expect(
        await reduce(
          device,
          any,
          bool,
          range(201, (k) => k === at),
        ),
      ).toBe(at >= 0 ? 1 : 0);
      expect(
        await reduce(
          device,
          all,
          bool,
          range(201, (k) => k !== at),
        ),
      ).toBe(at >= 0 ? 0 : 1);
    }
  });

  test.each([
    [sum, real, 0],
    [min, real, Infinity],
    [max, wide, -Infinity],
    [min, u32, 2 ** 32 - 1],
    [max, i32, -(2 ** 31)],
    [any, bool, 0],
    [all, bool, 1],
  ])('an empty launch leaves the identity (%#)', async (access, schema, identity) => {
    expect(await reduce(await open(), access, schema, [], identity === 1 ? 0 : 1)).toBe(identity);
  });

  test('one NaN makes a sum, a min and a max NaN', async () => {
    for (const access of [sum, min, max])
      expect(await reduce(await open(), access, real, signed.with(517, Number.NaN))).toBeNaN();
  });

  test('a sum does not lose small floats beside a large one, and integers wrap', async () => {
    const device = await open();
    expect(await reduce(device, sum, f32, [2 ** 24, ...Array(1000).fill(1)])).toBe(2 ** 24 + 1000);
    expect(await reduce(device, sum, i32, Array(999).fill(2 ** 31 - 1))).toBe(Math.imul(999, 2 ** 31 - 1));
  });

  test('a struct is reduced field by field', async () => {
    const Moment = struct({ count: i32, at: vec3 });
    const values = range(100, (k) => ({ count: 1, at: vec3(k, -k, 0.5) }));
    expect(await reduce(await open(), sum, Moment, values, values[1])).toEqual({
      count: 100,
      at: vec3(4950, -4950, 50),
    });
  });

  test('an invocation may add any number of values', async () => {
    const triangle = kernel({ total: sum(i32) }, (i, { total }) => {
      'use kernel';
      for (let k = 0; k < i % 5; k++) total.add(1);
    });
    const device = await open();
    const total = device.buffer(i32, [9, 9]);
    await device.run(triangle.over(500, { total }));
    expect([...(await total.read())]).toEqual([1000, 9]);
  });

  test('a sum has the same bits for 1, 2, 3 and 7 threads', async () => {
    const values = Float64Array.from({ length: 30_011 }, (_, k) => Math.sin(k) * 10 ** (k % 13));
    const totals = new Set();
    for (const threads of [1, 2, 3, 7]) totals.add(await reduce(await open({ threads }), sum, wide, values));
    expect(totals.size).toBe(1);
  });
});
