import { f64, kernel, output } from 'tilework';
import { describe, expect, test } from 'vitest';
import { onEveryDevice, widestOf } from '../support/devices.ts';
import {
  apply,
  type Binary,
  CASES,
  FORMATS,
  type Format,
  type Pair,
  sample,
  ulpsBetween,
  worstError,
} from './cases.ts';

const SAMPLES = Number(process.env.MATH_SAMPLES ?? 10_000);

const range = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, k) => first + k);

/** Not `2 ** k`, which some versions of V8 round. */
const twoTo = (k: number) => Number(k < 0 ? `${5n ** BigInt(-k)}e${k}` : 1n << BigInt(k));

/** Every pair of the values at which a function changes its behaviour or its method, with either sign. */
function specialPairs({ round, precision, bias }: Format): Pair[] {
  const step = twoTo(1 - precision);
  const [normal, smallest, largest] = [twoTo(1 - bias), twoTo(2 - bias - precision), twoTo(bias) * (2 - step)];
  const sizes = [
    [0, smallest, 2 * smallest, 3 * smallest, normal - smallest, normal, step, largest / 2, largest, Infinity],
    [0.5, 1 - step / 2, 1, 1 + step, 1.5, 2, 3, 20, Math.PI / 4, Math.PI / 2, Math.PI, 4096, twoTo(20)],
    [1 / step - 0.5, 1 / step + 1, 2 / step - 1, 2 / step],
    [-0.01, 0.01, 0.68, 0.7].map((offset) => Math.log(largest) + offset),
    [0, 0.6, 0.8].map((offset) => offset - Math.log(smallest)),
  ].flat();
  const values = [Number.NaN, ...sizes.flatMap((size) => [round(size), -round(size)])];
  return values.flatMap((x) => values.map((y): Pair => [x, y]));
}

/** Angles that lie extremely near a multiple of π/2. */
const HARD_ANGLES = {
  f32: [252.89820861816406, 16367173 * twoTo(72)],
  f64: [45.553093477052, 14461176.67027838, 6381956970095103 * twoTo(797)],
};

onEveryDevice((open, kind) => {
  describe.each(kind === 'webgpu' ? (['f32'] as const) : (['f32', 'f64'] as const))('in %s', (name) => {
    const format = FORMATS[name];
    const { round, precision, bias } = format;
    // The device's `real` is the other format, so that a constant which takes that by mistake shows.
    const openDevice = () => open({ precision: name === 'f32' ? widestOf(kind).precision : 'mixed' });
    // A GPU may take a subnormal number for 0.
    const counts = (value: number) => kind !== 'webgpu' || value === 0 || !(Math.abs(value) < twoTo(1 - bias));

    test.each(CASES)(
      "%s is within its bound of JavaScript's, special values included",
      async (_, fn, bound, ...extra) => {
        const hard = HARD_ANGLES[name].map((angle): Pair => [angle, 1]);
        const pairs = [...specialPairs(format), ...hard, ...sample(extra, format, SAMPLES)];
        const worst = await worstError(
          await openDevice(),
          fn,
          format,
          pairs.filter(([x, y]) => [x, y, round(fn(x, y))].every(counts)),
        );
        expect(worst.ulps, JSON.stringify(worst)).toBeLessThanOrEqual(bound);
      },
    );

    test('takes arguments that all lanes share, integers and literals', async () => {
      const { schema } = format;
      const forms = (i: number, x: number) => {
        'use kernel';
        return [Math.sin(x), Math.atan2(i, x), Math.atan2(-0, -x), x % 7, i % x, x ** 0.25, Math.hypot(-x)];
      };
      const each = kernel({ x: schema, results: output(schema) }, (i, { x, results }) => {
        'use kernel';
        results[i] = forms(i, x)[i];
      });
      const device = await openDevice();
      const results = device.buffer(schema, 7);
      for (const x of [0.75, round(1e30)]) {
        await device.run(each.over(7, { x, results }));
        const errors = (await results.read()).map((result, i) => ulpsBetween(result, forms(i, x)[i], format));
        expect(Math.max(...errors)).toBeLessThanOrEqual(2);
      }
    });

    /** Each row is two arguments and the result. */
    async function expectExact(fn: Binary, all: number[][]) {
      const rows = all.filter((row) => row.every(counts));
      const pairs = rows.map(([x, y]): Pair => [round(x), y]);
      const results = await apply(await openDevice(), fn, format, pairs);
      expect(rows.filter((row, k) => results[k] !== row[2])).toEqual([]);
    }

    const exponents = range(2 - bias - precision, bias);
    const fits = (whole: bigint) => whole <= 1n << BigInt(precision);

    // The js device calls the engine's own Math, which promises none of these.
    if (kind === 'js') return;

    describe('compiled code', () => {
      test('gives powers of two and their logarithms exactly', async () => {
        await expectExact(
          Math.pow,
          exponents.map((k) => [2, k, twoTo(k)]),
        );
        await expectExact(
          Math.log2,
          exponents.map((k) => [twoTo(k), 0, k]),
        );
      });

      test('gives the logarithms of powers of ten exactly', async () => {
        const most = Math.floor((bias - 1) * Math.log10(2));
        await expectExact(
          Math.log10,
          range(-most, most).map((k) => [Number(`1e${k}`), 0, k]),
        );
      });

      test('gives whole powers exactly where they fit', async () => {
        const powers = range(-300, 300).flatMap((x) => range(0, 53).map((y) => [x, y]));
        const fitting = powers.filter(([x, y]) => fits(BigInt(Math.abs(x)) ** BigInt(y)));
        await expectExact(
          Math.pow,
          fitting.map(([x, y]) => [x, y, Number(BigInt(x) ** BigInt(y))]),
        );
      });

      if (name === 'f64')
        test('keeps its precision under a huge exponent', async () => {
          // The result is from 60-digit decimal arithmetic.
          await expectExact(Math.pow, [[0.9999998065648892, -3273498551.101798, 9.987164882417623e274]]);
        });

      test('gives the roots of squares and cubes exactly', async () => {
        await expectExact(
          Math.pow,
          range(0, 4096).map((n) => [n * n, 0.5, n]),
        );
        const roots = range(-5000, 5000).filter((n) => fits(BigInt(Math.abs(n)) ** 3n));
        await expectExact(
          Math.cbrt,
          roots.map((n) => [n * n * n, 0, n]),
        );
      });

      test('gives the hypotenuses of whole triangles exactly, at any scale', async () => {
        const triangles = range(1, 40).flatMap((m) =>
          range(0, m).map((n) => [m * m - n * n, 2 * m * n, m * m + n * n]),
        );
        const scales = [1, twoTo(bias - 12), twoTo(2 - bias - precision)];
        await expectExact(
          Math.hypot,
          scales.flatMap((scale) => triangles.map((sides) => sides.map((side) => side * scale))),
        );
      });

      test('gives the landmarks of each function exactly', async () => {
        for (const fn of [Math.cos, Math.cosh, Math.exp]) await expectExact(fn, [[0, 0, 1]]);
        for (const fn of [Math.log, Math.acos, Math.acosh]) await expectExact(fn, [[1, 0, 0]]);
        if (name === 'f64') await expectExact(Math.log, [[Math.E, 0, 1]]);
        await expectExact(Math.asin, [[1, 0, round(Math.PI / 2)]]);
        await expectExact(Math.acos, [[-1, 0, round(Math.PI)]]);
        await expectExact(Math.atan, [[1, 0, round(Math.PI / 4)]]);
        const compass = [
          [1, 1],
          [1, 0],
          [1, -1],
          [0, -1],
        ];
        await expectExact(
          Math.atan2,
          compass.map(([y, x], k) => [y, x, round(((k + 1) * Math.PI) / 4)]),
        );
      });

      test.each(name === 'f32' && kind !== 'webgpu' ? CASES : [])('never widens the arguments of %s', async (_, fn) => {
        const results = await apply(await openDevice(), fn, format, sample([], format, 100), f64);
        expect(results).toEqual(results.map(round));
      });
    });
  });
});
