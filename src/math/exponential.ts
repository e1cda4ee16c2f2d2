/** Exponentials. With x = n ln 2 + r for a whole n, e^x is 2^n e^r, and r is small enough for a polynomial. */

import { LN2, partsOf } from './constants.ts';
import { clamp, type Format, formatOf, nearest, perFormat, pick, powerOfTwo, scale } from './format.ts';
import { approximate, evaluate, factorial } from './polynomial.ts';
import { exactSum, orderedSum, type Wide } from './wide.ts';

/** The first part times any exponent is exact. */
export const LN2_PARTS = perFormat((format) => partsOf(LN2, bitsBesideExponent(format)));

/** (e^r - 1 - r) / r². */
const TAIL = approximate({ term: (k) => 1 / factorial(k + 2), interval: [-0.347, 0.347], weight: 0.41 });

/** Past this size of x, e^x is Infinity or 0. */
const SATURATION = perFormat(({ bias, precision }) => (bias + precision + 2) * Math.LN2);

export function exp(x: number): number {
  'use kernel';
  return scaledExp(x, 0);
}

/** 2^shift e^x, which may be finite where e^x is not. */
export function scaledExp(x: number, shift: number): number {
  'use kernel';
  const limit = pick(SATURATION, x);
  const [n, r, correction] = reduce(clamp(x, -limit, limit));
  return scale(1 + expm1NearZero(r + correction), n + shift);
}

export function expm1(x: number): number {
  'use kernel';
  const { bias, precision } = formatOf(x);
  const [n, r, correction] = reduce(clamp(x, -precision, (bias + 1.25) * Math.LN2));
  // Half of 2^n is finite for every result that is.
  const half = powerOfTwo(n - 1, x);
  const result = 2 * (half - 0.5 + half * expm1NearZero(r + correction));
  return Math.abs(x) < 2 ** -precision ? x : result;
}

/** e^x for a wide x. Its error before the last rounding is so small that a result which fits a float is exact. */
export function wideExp([high, low]: Wide): number {
  'use kernel';
  const limit = pick(SATURATION, high);
  const [n, reduced, correction] = reduce(clamp(high, -limit, limit));
  const [r, rLow] = exactSum(reduced, correction + (Math.abs(high) < limit ? low : 0));
  const [sum, sumLow] = orderedSum(1, r);
  return scale(sum + (sumLow + rLow * sum + r * r * evaluate(TAIL, r)), n);
}

/** How many bits a constant may have if its product with any exponent, a subnormal number's too, is to be exact. */
export function bitsBesideExponent({ precision, bias }: Format): number {
  return precision - (2 * bias).toString(2).length;
}

function reduce(x: number): [n: number, r: number, correction: number] {
  'use kernel';
  const [high, low] = pick(LN2_PARTS, x);
  const [whole, n] = nearest(x * Math.LOG2E);
  return [n, x - whole * high, whole * -low];
}

function expm1NearZero(r: number): number {
  'use kernel';
  return r + r * r * evaluate(TAIL, r);
}
