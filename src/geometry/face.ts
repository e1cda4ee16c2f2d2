/**
 * A *face* is a part of a shape's surface that a ball can touch at one point only. A concave crease lies between two
 * faces, and a convex edge lies within one. Which is which depends on the side: a box has one face from outside, and
 * six from inside.
 */

import { real, struct } from '../data/schema.ts';
import { type Vec3, vec3 } from '../data/vector.ts';

/** The way from a surface's nearest point to a given point, which is `normal` times `distance`. */
export interface Separation {
  /** Negative behind the surface. */
  readonly distance: number;
  /** Of length 1. */
  readonly normal: Vec3;
}

/** A face as a point sees it. The distance is positive, and the normal points, towards the side that it is seen from. */
export interface Face extends Separation {
  /** Of the surface, at its nearest point. */
  readonly velocity: Vec3;
}

export const Separation = struct({ distance: real, normal: vec3 });
export const Face = struct({ ...Separation.fields, velocity: vec3 });

/** In place of a key: whichever face is nearest. */
export const NEAREST = -1;

/** The face of a key that is not in use. */
export const NO_FACE: Face = Object.freeze({ distance: Infinity, normal: vec3(0, 0, 1), velocity: vec3(0, 0, 0) });

/** The face of a surface at rest, from the separation that the outside sees. */
export function restingFace({ distance, normal }: Separation, fromInside: boolean): Face {
  'use kernel';
  const sign = fromInside ? -1 : 1;
  return { distance: sign * distance, normal: normal.mul(sign), velocity: vec3(0, 0, 0) };
}

/** The gap between 1 and the next `real`. */
export function epsilon(): number {
  'use kernel';
  return real(1 + 2 ** -30) === 1 ? 2 ** -23 : 2 ** -52;
}

/** A bound on the rounding error of a distance that is worked out at this point. */
export function roundingAt(point: Vec3): number {
  'use kernel';
  return 4 * epsilon() * point.abs().sum();
}

export function unitAlong(axis: number): Vec3 {
  'use kernel';
  return vec3(Number(axis === 0), Number(axis === 1), Number(axis === 2));
}
