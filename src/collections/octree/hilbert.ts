/**
 * Like a Morton code, a *Hilbert code* makes one run of every aligned square or cube. Its curve also never jumps, so
 * any run of points in its order is compact. After Skilling, "Programming the Hilbert curve" (2004).
 */

import { type Morton, wideMorton2, wideMorton3 } from '../morton.ts';

/** The bits of each coordinate, in 2 and in 3 dimensions. */
export const CELL_BITS = Object.freeze({ 2: 24, 3: 21 });

/** A code of 63 bits, whose last are 0 in two dimensions. */
export function hilbertCode(cell: readonly number[]): Morton {
  'use kernel';
  const axes = [...cell];
  for (let bit = 1 << (CELL_BITS[axes.length as 2 | 3] - 1); bit > 1; bit >>= 1) {
    axes.forEach((_, k) => {
      const reflects = (axes[k] & bit) !== 0;
      const swapped = reflects ? 0 : (axes[0] ^ axes[k]) & (bit - 1);
      axes[k] ^= swapped;
      axes[0] ^= reflects ? bit - 1 : swapped;
    });
  }
  axes.forEach((_, k) => {
    if (k > 0) axes[k] ^= axes[k - 1];
  });
  const flips = [1, 2, 4, 8, 16].reduce((bits, shift) => bits ^ (bits >> shift), axes[axes.length - 1] >> 1);
  const [first, second, third] = axes.map((bits) => bits ^ flips);
  return axes.length === 3 ? wideMorton3(third, second, first) : wideMorton2(first << 8, second << 7);
}
