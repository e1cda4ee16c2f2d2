import fc from 'fast-check';
import { array, f64, i32, input, kernel, output } from 'tilework';
import { expect, test } from 'vitest';
import { doubleFromWords, highWord, lowWord } from '#src/math/bits';
import * as soft from '#src/math/soft-double';
import { onEveryDevice } from '../support/devices.ts';

type Binary = (a: number, b: number) => number | boolean;

const SPECIAL = [0, 1, 0.5, 3, 2 ** 31, 2 ** 53, 5e-324, 2 ** -1022, 2 ** -149, 2 ** 128, Number.MAX_VALUE, Infinity];
const signs = [Number.NaN, ...SPECIAL, ...SPECIAL.map((size) => -size)];
const anyBits = fc.tuple(fc.integer(), fc.integer()).map(([high, low]) => doubleFromWords(high, low));
const moderate = fc.tuple(fc.integer(), fc.integer({ min: -70, max: 40 })).map(([n, shift]) => n * 2 ** shift);
const doubles = fc.oneof(fc.double(), anyBits, moderate, moderate.map(Math.sqrt));
/** Half the pairs nearly cancel, or tie in their rounding. */
const near = fc.tuple(doubles, fc.integer({ min: -56, max: 1 })).map(([a, shift]) => [a, -a * (1 + 2 ** shift)]);
const pairs = (numRuns: number) => [
  ...signs.flatMap((a) => signs.map((b) => [a, b])),
  ...fc.sample(fc.oneof(fc.tuple(doubles, doubles), near), { seed: 1, numRuns }),
];

const disagreements = (rows: number[][], found: (row: number[], k: number) => unknown, exact: Binary) =>
  rows.filter((row, k) => !Object.is(Number(found(row, k)), Number(exact(row[0], row[1])))).slice(0, 3);

/** Each under the name of its form in integers. */
const OPERATIONS: Record<string, Binary> = {
  add: (a, b) => {
    'use kernel';
    return a + b;
  },
  subtract: (a, b) => {
    'use kernel';
    return a - b;
  },
  multiply: (a, b) => {
    'use kernel';
    return a * b;
  },
  divide: (a, b) => {
    'use kernel';
    return a / b;
  },
  less: (a, b) => {
    'use kernel';
    return a < b;
  },
  lessEqual: (a, b) => {
    'use kernel';
    return a <= b;
  },
  equal: (a, b) => {
    'use kernel';
    return a === b;
  },
  sqrt: Math.sqrt,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  abs: Math.abs,
};

const MANY = pairs(20_000);

test.each(Object.entries({ ...OPERATIONS, toSingle: Math.fround, remainder: (a, b) => a % b }))(
  "%s in integers gives the processor's bits",
  (name, exact) => {
    expect(disagreements(MANY, ([a, b]) => soft[name](a, b), exact)).toEqual([]);
  },
);

test('conversions in integers are exact', () => {
  const agree = (fn, values: number[], exact = (a: number) => a) =>
    expect(values.filter((value) => !Object.is(fn(value), exact(value)))).toEqual([]);
  const integers = [0, -(2 ** 31), ...fc.sample(fc.integer(), { seed: 1, numRuns: 2000 })];
  agree(soft.fromSigned, integers);
  agree(
    soft.fromUnsigned,
    integers.map((n) => n >>> 0),
  );
  agree(
    soft.fromSingle,
    MANY.map(([a]) => Math.fround(a)),
  );
  agree(
    soft.toSigned,
    MANY.flat().filter((a) => Math.abs(a) < 2 ** 31),
    (a) => a | 0,
  );
});

test('a whole power is exact where it fits', () => {
  for (const base of [-7, -2, -1, 0, 1, 2, 3, 10]) {
    for (let k = 0; k < 19; k++) expect(soft.wholePower(base, k)).toBe(Number(BigInt(base) ** BigInt(k)));
    for (const k of [-3, 2 ** 31 + 1, 2 ** 40, Infinity, -Infinity, Number.NaN])
      expect(soft.wholePower(base, k), `${base} ** ${k}`).toBe(k === -3 ? 1 / base ** 3 : base ** k);
  }
});

onEveryDevice((open) => {
  test.each(Object.entries(OPERATIONS))('%s of f64s in a kernel is exact', async (_, fn) => {
    const each = kernel({ from: input(array(i32, 4)), to: output(array(i32, 2)) }, (i, { from, to }) => {
      'use kernel';
      const result = f64(Number(fn(doubleFromWords(from[i][0], from[i][1]), doubleFromWords(from[i][2], from[i][3]))));
      to[i] = [highWord(result), lowWord(result)];
    });
    const device = await open();
    const rows = MANY.slice(0, 2000);
    const from = device.buffer(
      array(i32, 4),
      rows.map((row) => row.flatMap((a) => [highWord(a), lowWord(a)])),
    );
    const to = device.buffer(array(i32, 2), rows.length);
    await device.run(each.over(rows.length, { from, to }));
    const results = await to.read();
    expect(disagreements(rows, (_, k) => doubleFromWords(results[k][0], results[k][1]), fn)).toEqual([]);
  });
});
