/** A shape that is turned about an axis is a plane figure in each *meridian*: the half-plane from the axis through a point. */

import { type Vec2, type Vec3, vec2, vec3 } from '../../data/vector.ts';

export interface Meridian {
  /** The point's distance from the axis as x, and its height along the axis as y. */
  readonly point: Vec2;
  /** The unit vectors that x and y stand for. */
  readonly outward: Vec3;
  readonly upward: Vec3;
}

/** `offset` starts on the axis. A point on the axis gets any of its meridians. */
export function meridianOf(offset: Vec3, axis: Vec3): Meridian {
  'use kernel';
  const upward = axis.normalize();
  // Unlike a subtraction, this is perpendicular to the axis however short it is.
  const radial = upward.cross(offset.cross(upward));
  const radius = radial.length();
  const any = upward.cross(Math.abs(upward.z) < 0.5 ? vec3(0, 0, 1) : vec3(0, 1, 0)).normalize();
  return { point: vec2(radius, offset.dot(upward)), outward: radius > 0 ? radial.div(radius) : any, upward };
}

export function inSpace({ outward, upward }: Meridian, direction: Vec2): Vec3 {
  'use kernel';
  return outward.mul(direction.x).add(upward.mul(direction.y));
}

/** The unit vector from a circle's centre to a point. The centre itself gets one too. */
export function directionOf(offset: Vec2): Vec2 {
  'use kernel';
  const length = offset.length();
  return length > 0 ? offset.div(length) : vec2(1, 0);
}
