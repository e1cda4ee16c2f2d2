/** Which tiles lie within reach of each other. A tile may meet several periodic images of another, or of itself. */

import { type Vec3, vec3 } from '../data/vector.ts';
import type { Partition } from './partition.ts';
import { AXES, type Axis, gapSquared, type Region } from './space.ts';

/** Tile `from`, moved by `shift`, is within reach of tile `to`. */
export interface Link {
  readonly from: number;
  readonly to: number;
  readonly shift: Vec3;
}

/** A box this much smaller than the reach is a mistake in its units, and its images would fill the memory. */
const MOST_IMAGES = 50_000;

/**
 * One link for each two regions within reach, so that a pair of points across them is met once. It runs from the
 * region that is higher on the first axis that separates the two.
 */
export function halfShellOf({ space, regions }: Partition, reach: number): Link[] {
  const periods = space.high.sub(space.low);
  requireFewImages(space, reach);
  const links: Link[] = [];
  for (const [to, target] of regions.entries()) {
    for (const [from, source] of regions.entries()) {
      const along = (axis: Axis): number[] => shiftsAlong(axis, source, target, periods[axis], reach);
      for (const x of along('x')) {
        for (const shift of along('y').flatMap((y) => along('z').map((z) => vec3(x, y, z)))) {
          const image = { low: source.low.add(shift), high: source.high.add(shift) };
          if (gapSquared(image, target) <= reach * reach && isAbove(source, shift, target))
            links.push({ from, to, shift });
        }
      }
    }
  }
  return links;
}

export function requireFewImages(space: Region, reach: number): void {
  const periods = space.high.sub(space.low);
  const images = AXES.reduce((count, axis) => count * (1 + 2 * Math.ceil(reach / periods[axis])), 1);
  if (images > MOST_IMAGES) {
    throw new RangeError(
      `the box (${AXES.map((axis) => periods[axis]).join(' × ')}) is too small for the cutoff: each particle would meet more than ${MOST_IMAGES} images of it`,
    );
  }
}

function shiftsAlong(axis: Axis, source: Region, target: Region, period: number, reach: number): number[] {
  const least = target.low[axis] - reach - source.high[axis];
  const greatest = target.high[axis] + reach - source.low[axis];
  if (period === Infinity) return least <= 0 && greatest >= 0 ? [0] : [];
  const shifts: number[] = [];
  for (let turn = Math.ceil(least / period); turn * period <= greatest; turn++) shifts.push(turn * period);
  return shifts;
}

/** Compares shifts and cuts as they are, with no arithmetic, so that exactly one of two regions is above the other. */
function isAbove(source: Region, shift: Vec3, target: Region): boolean {
  for (const axis of AXES) {
    if (shift[axis] !== 0) return shift[axis] > 0;
    if (source.low[axis] >= target.high[axis]) return true;
    if (source.high[axis] <= target.low[axis]) return false;
  }
  return false;
}
