/** The hyperbolic functions and their inverses, from exponentials and logarithms in forms that do not cancel. */

import { expm1, scaledExp } from './exponential.ts';
import { formatOf, timesSignOf } from './format.ts';
import { log1p } from './logarithm.ts';
import { approximate, evaluate, factorial } from './polynomial.ts';

/** (sinh x - x) / x³, in x². */
const SINH_TAIL = approximate({ term: (k) => 1 / factorial(2 * k + 3), interval: [0, 1], weight: 0.85 });

/** From here on, tanh x rounds to 1. */
const TANH_SATURATION = 20;

export function sinh(x: number): number {
  'use kernel';
  const size = Math.abs(x);
  const square = x * x;
  const small = x + x * square * evaluate(SINH_TAIL, square);
  const half = scaledExp(size, -1);
  const large = timesSignOf(half - 0.25 / half, x);
  return size < 1 ? small : large;
}

export function cosh(x: number): number {
  'use kernel';
  const half = scaledExp(Math.abs(x), -1);
  return half + 0.25 / half;
}

export function tanh(x: number): number {
  'use kernel';
  const size = Math.abs(x);
  const growth = expm1(2 * size);
  const quotient = growth / (growth + 2);
  return timesSignOf(size > TANH_SATURATION ? 1 : quotient, x);
}

export function asinh(x: number): number {
  'use kernel';
  const size = Math.abs(x);
  const square = x * x;
  return timesSignOf(log1pOfSum(size, square / (1 + Math.sqrt(1 + square))), x);
}

export function acosh(x: number): number {
  'use kernel';
  const excess = x - 1;
  const result = log1pOfSum(excess, Math.sqrt(2 * excess + excess * excess));
  return x < 1 ? Number.NaN : result;
}

export function atanh(x: number): number {
  'use kernel';
  const size = Math.abs(x);
  return timesSignOf(0.5 * log1p((2 * size) / (1 - size)), x);
}

/** ln(1 + x + other), where `other` tends to x as x grows, but comes from a square that may have overflowed. */
function log1pOfSum(x: number, other: number): number {
  'use kernel';
  const isHuge = x > 2 ** formatOf(x).precision;
  const result = log1p(isHuge ? x : x + other);
  return isHuge ? result + Math.LN2 : result;
}
