/** `Math.min` and `Math.max` of two floats, for a target whose own pass over NaN or do not order the zeros. */

import { hasSign } from './format.ts';

export function least(a: number, b: number): number {
  'use kernel';
  return a < b || Number.isNaN(a) || (a === b && hasSign(a)) ? a : b;
}

export function greatest(a: number, b: number): number {
  'use kernel';
  return a > b || Number.isNaN(a) || (a === b && hasSign(b)) ? a : b;
}
