/**
 * Logarithms. With x = m 2^n and m near 1, ln x is n ln 2 + ln m. With s = (m - 1) / (m + 1), ln m is 2 atanh s, whose
 * series in s² converges fast.
 */

import { LN2, LN10, ONE, partsOf, ratio } from './constants.ts';
import { bitsBesideExponent, LN2_PARTS } from './exponential.ts';
import { decompose, like, perFormat, pick } from './format.ts';
import { approximate, evaluate } from './polynomial.ts';
import { exactProduct, orderedSum, type Wide, wideProduct, wideTimes } from './wide.ts';

const LOG10_OF_2_PARTS = perFormat((format) => partsOf(ratio(LN2, LN10), bitsBesideExponent(format)));
const TWO_THIRDS = perFormat(({ precision }) => partsOf((2n * ONE) / 3n, precision));

/** The range of s². */
const SQUARES = [0, 0.0295] as const;

/** (2 atanh s - 2s) / s³, in s². */
const TAIL = approximate({ term: (k) => 2 / (2 * k + 3), interval: SQUARES, weight: 0.015 });

/** (2 atanh s - 2s - 2s³/3) / s⁵, in s². A power magnifies its logarithm's error up to 745 times. */
const FAR_TAIL = approximate({ term: (k) => 2 / (2 * k + 5), interval: SQUARES, weight: 0.33 });

export function log(x: number): number {
  'use kernel';
  const [n, rest] = reduce(x);
  return withinDomain(x, plusMultiple(rest, n, pick(LN2_PARTS, x)));
}

export function log1p(x: number): number {
  'use kernel';
  const sum = 1 + x;
  const [n, rest] = reduce(sum);
  // What the sum lost to rounding, times the logarithm's slope.
  const correction = (x - (sum - 1)) / sum;
  const result = withinDomain(sum, plusMultiple(rest + correction, n, pick(LN2_PARTS, x)));
  return x === 0 ? x : result;
}

export function log2(x: number): number {
  'use kernel';
  const [n, rest] = reduce(x);
  return withinDomain(x, n + rest * Math.LOG2E);
}

export function log10(x: number): number {
  'use kernel';
  const [n, rest] = reduce(x);
  return withinDomain(x, plusMultiple(rest * Math.LOG10E, n, pick(LOG10_OF_2_PARTS, x)));
}

/** ln x of a positive, finite x, to about ten bits more than a float has. */
export function wideLog(x: number): Wide {
  'use kernel';
  const [mantissa, exponent] = decompose(x);
  const excess = mantissa - 1;
  const [divisor, divisorLow] = orderedSum(2, excess);
  const s = excess / divisor;
  const [back, backLow] = wideTimes([divisor, divisorLow], s);
  const square = exactProduct(s, s);
  // What the quotient lost to rounding, times the slope of 2 atanh s.
  const correction = (2 * (excess - back - backLow)) / (divisor * (1 - square[0]));

  const [twoThirds, twoThirdsLow] = pick(TWO_THIRDS, x);
  const [factor, factorLow] = orderedSum(twoThirds, square[0] * evaluate(FAR_TAIL, square[0]));
  const [tail, tailLow] = wideProduct(wideTimes(square, s), [factor, factorLow + twoThirdsLow]);

  const n = like(exponent, x);
  const [ln2, ln2Low] = pick(LN2_PARTS, x);
  const [head, headLow] = orderedSum(n * ln2, 2 * s);
  const [sum, sumLow] = orderedSum(head, tail);
  return orderedSum(sum, headLow + sumLow + tailLow + correction + n * ln2Low);
}

function reduce(x: number): [n: number, logOfMantissa: number] {
  'use kernel';
  const [mantissa, exponent] = decompose(x);
  const excess = mantissa - 1;
  const s = excess / (mantissa + 1);
  const square = s * s;
  // 2s is excess - s excess. That way the leading term is exact, and the quotient's rounding hardly counts.
  return [like(exponent, x), excess - s * (excess - square * evaluate(TAIL, square))];
}

function plusMultiple(small: number, n: number, [high, low]: readonly number[]): number {
  'use kernel';
  return n * high + (n * low + small);
}

function withinDomain(x: number, result: number): number {
  'use kernel';
  const ofPositive = x < Infinity ? result : x;
  const ofOthers = x === 0 ? like(-Infinity, x) : Number.NaN;
  return x > 0 ? ofPositive : ofOthers;
}
