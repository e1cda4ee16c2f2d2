/** Each elementary function as a kernel calls it, with its error bound and the arguments that try it hardest. */
import { type Device, f32, f64, input, kernel, output, random } from 'tilework';

export const FORMATS = {
  f32: { schema: f32, round: Math.fround, precision: 24, bias: 127 },
  f64: { schema: f64, round: Number, precision: 53, bias: 1023 },
};

export type Format = (typeof FORMATS)[keyof typeof FORMATS];
export type Binary = (x: number, y: number) => number;
export type Pair = readonly [number, number];

/** Makes arguments from a source of uniform numbers. */
type Sampler = (next: () => number, format: Format) => Pair;

const between = (next: () => number, low: number, high: number) => low + (high - low) * next();
const signed = (next: () => number, size: number) => (next() < 0.5 ? -size : size);
const sized = (next: () => number, low: number, high: number) => signed(next, 2 ** between(next, low, high));
const anyFloat = (next: () => number, { bias, precision }: Format) => sized(next, -bias - precision, bias + 1);

const SAMPLERS: Sampler[] = [
  (next, format) => [anyFloat(next, format), anyFloat(next, format)],
  (next) => [between(next, -1, 1), between(next, -1, 1)],
  (next) => [between(next, -4, 4), between(next, -4, 4)],
  (next) => [sized(next, -30, 30), sized(next, -8, 8)],
  // Past an exponent of 2^31, Node 20's own pow is hundreds of ulp off.
  (next, { precision }) => [signed(next, 1 + sized(next, -precision, 0)), sized(next, 0, 31)],
];

const toOverflow: Sampler = (next, { bias }) => [between(next, -0.85 * bias, 0.75 * bias), 0];
const nearQuadrant: Sampler = (next) => [(Math.round(sized(next, 0, 24)) * Math.PI) / 2, 0];
const alike: Sampler = (next, format) => {
  const x = anyFloat(next, format);
  return [x, x * sized(next, -3, 3)];
};
const powerInRange =
  (base: (next: () => number, format: Format) => number): Sampler =>
  (next, format) => {
    const x = Math.abs(base(next, format));
    return [x, between(next, -format.bias - format.precision, format.bias + 2) / Math.log2(x)];
  };
const wholeExponent: Sampler = (next) => [between(next, -10, 10), Math.round(between(next, -40, 40))];
const nearMultiple: Sampler = (next, format) => {
  const y = format.round(anyFloat(next, format));
  return [y * Math.round(sized(next, 0, 30)), y];
};

const remainder: Binary = (x, y) => {
  'use kernel';
  return x % y;
};

const hypotOfThree: Binary = (x, y) => {
  'use kernel';
  return Math.hypot(y, x, y);
};

/** A name, the function, its bound in ulp, and more arguments. docs/math.md gives the same bounds. */
export const CASES: [string, Binary, number, ...Sampler[]][] = [
  ['sin', Math.sin, 2, nearQuadrant],
  ['cos', Math.cos, 2, nearQuadrant],
  ['tan', Math.tan, 4, nearQuadrant],
  ['asin', Math.asin, 2],
  ['acos', Math.acos, 2],
  ['atan', Math.atan, 3],
  ['atan2', Math.atan2, 3, alike],
  ['sinh', Math.sinh, 2, toOverflow],
  ['cosh', Math.cosh, 2, toOverflow],
  ['tanh', Math.tanh, 4],
  ['asinh', Math.asinh, 2],
  ['acosh', Math.acosh, 3],
  ['atanh', Math.atanh, 3],
  ['exp', Math.exp, 1, toOverflow],
  ['expm1', Math.expm1, 2, toOverflow],
  ['log', Math.log, 1],
  ['log1p', Math.log1p, 2],
  ['log2', Math.log2, 2],
  ['log10', Math.log10, 2],
  ['pow', Math.pow, 1, powerInRange(anyFloat), powerInRange((next) => between(next, 0.5, 2)), wholeExponent],
  ['cbrt', Math.cbrt, 1],
  ['hypot', Math.hypot, 2, alike],
  ['hypot of three', hypotOfThree, 3, alike],
  ['%', remainder, 0, alike, nearMultiple],
];

export function sample(extra: Sampler[], format: Format, count: number): Pair[] {
  const samplers = [...SAMPLERS, ...extra];
  return Array.from({ length: count }, (_, i) => {
    let draw = 0;
    const next = () => random(1, i, draw++) + 2 ** -24 * random(1, i, draw++) + 2 ** -48 * random(1, i, 99);
    const [x, y] = samplers[i % samplers.length](next, format);
    return [format.round(x), format.round(y)];
  });
}

export async function apply(device: Device, fn: Binary, { schema }: Format, pairs: readonly Pair[], result = schema) {
  const each = kernel({ xs: input(schema), ys: input(schema), results: output(result) }, (i, { xs, ys, results }) => {
    'use kernel';
    results[i] = fn(xs[i], ys[i]);
  });
  const [xs, ys] = [0, 1].map((k) =>
    device.buffer(
      schema,
      pairs.map((pair) => pair[k]),
    ),
  );
  const results = device.buffer(result, pairs.length);
  await device.run(each.over(pairs.length, { xs, ys, results }));
  return [...(await results.read())];
}

/** The distance from JavaScript's result once that is rounded to the format. Zeros, infinities and NaN must match. */
export function ulpsBetween(actual: number, exact: number, { round, precision, bias }: Format): number {
  const expected = round(exact);
  if (Object.is(actual, expected)) return 0;
  if (!Number.isFinite(actual - expected) || actual === expected) return Infinity;
  const exponent = Math.floor(Math.log2(Math.max(Math.abs(actual), Math.abs(expected))));
  return Math.ceil(Math.abs(actual - expected) / 2 ** (Math.max(exponent, 1 - bias) - precision + 1));
}

/** The largest error over the pairs, and where it is. */
export async function worstError(device: Device, fn: Binary, format: Format, pairs: readonly Pair[]) {
  const results = await apply(device, fn, format, pairs);
  return pairs
    .map(([x, y], i) => ({
      x,
      y,
      actual: results[i],
      expected: fn(x, y),
      ulps: ulpsBetween(results[i], fn(x, y), format),
    }))
    .reduce((worst, error) => (error.ulps > worst.ulps ? error : worst));
}
