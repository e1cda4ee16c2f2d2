/** A *contact* is where two grains, or a grain and a wall, meet. A law with a `gap` or a `state` is told about it. */

import { real } from '../../data/schema.ts';
import type { Vec3 } from '../../data/vector.ts';

/** What a law with a `state` is told. */
export interface Recollection<State> {
  /** What the law gave for this pair in the step before. It is all zeros if the law did not run then. */
  readonly state: State;
  /** The time since then: the timestep, or 0 when forces are worked out between steps. Nothing is kept of such a run. */
  readonly elapsed: number;
}

/** What a law with a `gap` is told. */
export interface Contact {
  /** The unit vector from `other` to `self`. */
  readonly normal: Vec3;
  /** How deep the two are pressed into each other. It keeps its digits however small it is, as `separation` cannot. */
  readonly overlap: number;
  /** That of the surface of `self`, relative to the surface of `other`. */
  readonly velocity: Vec3;
  /** m₁m₂ / (m₁ + m₂). At a wall it is the grain's mass. */
  readonly reducedMass: number;
  /** r₁r₂ / (r₁ + r₂). At a wall it is the grain's radius. */
  readonly reducedRadius: number;
}

export interface Grain {
  readonly mass: number;
  readonly radius: number;
  readonly velocity: Vec3;
  readonly angularVelocity: Vec3;
}

export function contactOf(normal: Vec3, overlap: number, self: Grain, other: Grain): Contact {
  'use kernel';
  const rim = self.angularVelocity.mul(self.radius).add(other.angularVelocity.mul(other.radius));
  const reduced = (a: number, b: number): number => a * (b / (a + b));
  return {
    normal,
    overlap,
    velocity: self.velocity.sub(other.velocity).sub(rim.cross(normal)),
    reducedMass: reduced(self.mass, other.mass),
    reducedRadius: reduced(self.radius, other.radius),
  };
}

/** `wallVelocity` is that of the wall's surface, where the grain touches it. */
export function wallContactOf(normal: Vec3, overlap: number, grain: Grain, wallVelocity: Vec3): Contact {
  'use kernel';
  return {
    normal,
    overlap,
    velocity: grain.velocity.sub(wallVelocity).sub(grain.angularVelocity.mul(grain.radius).cross(normal)),
    reducedMass: grain.mass,
    reducedRadius: grain.radius,
  };
}

/** From a wide separation and the wide sum of two radii. Only the difference of their squares needs the width. */
export function overlapOf(separation: Vec3, radii: number): number {
  'use kernel';
  return real(radii * radii - separation.lengthSquared()) / (real(radii) + separation.map(real).length());
}
