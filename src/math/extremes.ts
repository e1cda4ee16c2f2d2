/** The lower and the higher of two floats. */

import { hasSign } from './format.ts';

/** `Math.min` and `Math.max`, for a target whose own pass over NaN or do not order the zeros. */
export function least(a: number, b: number): number {
  'use kernel';
  return a < b || Number.isNaN(a) || (a === b && hasSign(a)) ? a : b;
}

export function greatest(a: number, b: number): number {
  'use kernel';
  return a > b || Number.isNaN(a) || (a === b && hasSign(b)) ? a : b;
}

/** These cost less than `Math.min` and `Math.max`, which look out for NaN. */
export function lesser(a: number, b: number): number {
  'use kernel';
  return a < b ? a : b;
}

export function greater(a: number, b: number): number {
  'use kernel';
  return a > b ? a : b;
}
