/**
 * Polynomials that stand for a function on a short interval. Each starts as the function's Taylor series, and is
 * shortened by Lanczos's economisation: its top term is cancelled with a multiple of the Chebyshev polynomial of that
 * degree, which is the change of least size that does so. That repeats for as long as the format hides the error.
 */

import { type PerFormat, perFormat, pick } from './format.ts';

/** Coefficients, from the highest power down. */
export type Polynomial = PerFormat<readonly number[]>;

interface Series {
  /** The coefficient of x^k. */
  readonly term: (k: number) => number;
  readonly interval: readonly [low: number, high: number];
  /** The largest relative error of the caller's result for each unit of error in the polynomial. */
  readonly weight: number;
}

/** Each series here has converged by then, far below an f64's rounding. */
const TAYLOR_TERMS = 32;

/** The error that a polynomial may add, as a share of the largest error of one rounding. */
const TOLERANCE = 1 / 8;

export function approximate({ term, interval: [low, high], weight }: Series): Polynomial {
  const taylor = Array.from({ length: TAYLOR_TERMS }, (_, k) => term(k)).reverse();
  const cancelling = chebyshev(low, high);
  return perFormat(({ precision }) => {
    let coefficients = taylor;
    let allowance = (TOLERANCE * 2 ** -precision) / weight;
    for (;;) {
      const [top, ...rest] = coefficients;
      allowance -= 2 * Math.abs(top) * ((high - low) / 4) ** rest.length;
      if (allowance < 0) return coefficients;
      coefficients = rest.map((coefficient, k) => coefficient - top * cancelling[rest.length][k + 1]);
    }
  });
}

/** By Horner's rule. */
export function evaluate(polynomial: Polynomial, x: number): number {
  'use kernel';
  return pick(polynomial, x).reduce((sum, coefficient) => sum * x + coefficient);
}

export function factorial(n: number): number {
  return n < 2 ? 1 : n * factorial(n - 1);
}

/**
 * The Chebyshev polynomials of an interval by degree, scaled to lead with 1 from degree 1 on. They come from sums and
 * products alone, which every JavaScript engine rounds alike, so that all engines compile the same coefficients.
 */
function chebyshev(low: number, high: number): number[][] {
  const [middle, quarter] = [(low + high) / 2, (high - low) / 4];
  const polynomials = [[2], [1, -middle]];
  for (let n = 1; n < TAYLOR_TERMS; n++) {
    const next = [...polynomials[n], 0];
    for (let k = 0; k <= n; k++) next[k + 1] -= middle * polynomials[n][k];
    for (let k = 0; k < n; k++) next[k + 2] -= quarter * quarter * polynomials[n - 1][k];
    polynomials.push(next);
  }
  return polynomials;
}
