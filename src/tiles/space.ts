/**
 * A *region* is a box that holds its lower faces and not its upper ones. The *space* is the region of the whole
 * system. It repeats along each axis on which it is finite, and is open along the others.
 */

import { f64, struct } from '../data/schema.ts';
import { type Vec3, type Vec3Like, vec3 } from '../data/vector.ts';

export const WideVector = vec3.of(f64);

export const ZERO: Vec3 = vec3(0, 0, 0);

export const RegionSchema = struct({ low: WideVector, high: WideVector });

export interface Region {
  readonly low: Vec3;
  readonly high: Vec3;
}

export const AXES = ['x', 'y', 'z'] as const;

export type Axis = (typeof AXES)[number];

export function contains({ low, high }: Region, { x, y, z }: Vec3Like): boolean {
  'use kernel';
  return x >= low.x && x < high.x && y >= low.y && y < high.y && z >= low.z && z < high.z;
}

/** The image of a point that lies in the space. */
export function wrap({ low, high }: Region, { x, y, z }: Vec3Like): Vec3 {
  'use kernel';
  return vec3(wrapCoordinate(x, low.x, high.x), wrapCoordinate(y, low.y, high.y), wrapCoordinate(z, low.z, high.z));
}

/** The same for a point that is less than a period away, at a fraction of the cost. */
export function wrapNearby({ low, high }: Region, point: Vec3): Vec3 {
  'use kernel';
  const turn = (axis: Axis): number => {
    const period = high[axis] - low[axis];
    return (point[axis] < low[axis] ? period : 0) - (point[axis] >= high[axis] ? period : 0);
  };
  return point.add(vec3(turn('x'), turn('y'), turn('z')));
}

export function wrapCoordinate(x: number, low: number, high: number): number {
  'use kernel';
  if (x >= low && x < high) return x;
  const wrapped = x - (high - low) * Math.floor((x - low) / (high - low));
  // A point just below the space rounds onto its upper face, which is the same place as its lower one.
  return wrapped >= low && wrapped < high ? wrapped : low;
}

/** The least of each pair of components, and the first vector's wherever the second's is NaN. */
export function lower(a: Vec3, b: Vec3): Vec3 {
  'use kernel';
  return a.combine(b, (p, q) => (q < p ? q : p));
}

/** The greatest of each pair of components, and the first vector's wherever the second's is NaN. */
export function upper(a: Vec3, b: Vec3 | number): Vec3 {
  'use kernel';
  return a.combine(b, (p, q) => (q > p ? q : p));
}

/** The square of the least distance between two regions. It is NaN if either is nowhere. */
export function gapSquared(a: Region, b: Region): number {
  'use kernel';
  return upper(upper(a.low.sub(b.high), b.low.sub(a.high)), 0).lengthSquared();
}

/** The middle of a region, and 0 along an axis on which it has no end. */
export function centreOf({ low, high }: Region): Vec3 {
  return low.combine(high, (a, b) => (Number.isFinite(a + b) ? (a + b) / 2 : 0));
}
