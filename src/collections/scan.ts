/** Prefix sums, for a vertex to call on an array of its own. */

import type { Elements } from '../data/access.ts';

/** Replaces each of the first `count` numbers by `first` plus the sum of those before it, and gives the total. */
export function exclusiveScan(numbers: Elements<number>, count: number, first = 0): number {
  'use kernel';
  let total = first;
  for (let k = 0; k < count; k++) {
    const number = numbers[k];
    numbers[k] = total;
    total += number;
  }
  return total;
}
