/**
 * A *wide* number is the unrounded sum of a float and a much smaller one, and so has twice the precision.
 * The methods are Knuth's and Dekker's. They hold with and without fused multiply-adds, because every product that
 * shares an expression with a sum is either exact or a small correction.
 */

import { halves } from './format.ts';

export type Wide = readonly [high: number, low: number];

export function exactSum(a: number, b: number): Wide {
  'use kernel';
  const high = a + b;
  const fromB = high - a;
  return [high, a - (high - fromB) + (b - fromB)];
}

/** As `exactSum`, in half the operations, where `large` is 0 or at least as large as `small`. */
export function orderedSum(large: number, small: number): Wide {
  'use kernel';
  const high = large + small;
  return [high, small - (high - large)];
}

export function wideSum([aHigh, aLow]: Wide, [bHigh, bLow]: Wide): Wide {
  'use kernel';
  const [high, low] = exactSum(aHigh, bHigh);
  return exactSum(high, low + aLow + bLow);
}

export function exactProduct(a: number, b: number): Wide {
  'use kernel';
  const high = a * b;
  const [aUpper, aLower] = halves(a);
  const [bUpper, bLower] = halves(b);
  return [high, aUpper * bUpper - high + aUpper * bLower + aLower * bUpper + aLower * bLower];
}

export function wideTimes([aHigh, aLow]: Wide, b: number): Wide {
  'use kernel';
  const [high, low] = exactProduct(aHigh, b);
  return [high, low + aLow * b];
}

export function wideProduct(a: Wide, [bHigh, bLow]: Wide): Wide {
  'use kernel';
  const [high, low] = wideTimes(a, bHigh);
  return [high, low + a[0] * bLow];
}
