/** Seeded velocities. Each particle's are keyed by the seed and its id, so they do not depend on tiles or threads. */

import { type Vec3, vec3 } from '../../data/vector.ts';
import { randomNormal } from '../../math/random.ts';

export interface Heat {
  readonly seed: number;
  /** The sum of m v² to give the particles. */
  readonly kinetic: number;
}

export function drawVelocity(seed: number, id: number, mass: number): Vec3 {
  'use kernel';
  let velocity = vec3(0, 0, 0);
  for (let draw = 0; draw < 3; draw++)
    velocity = vec3(velocity.y, velocity.z, randomNormal(seed, id, draw) / Math.sqrt(mass));
  return velocity;
}

/** Taking `drift` from each drawn velocity, and then scaling it, leaves no net momentum and the wanted heat. */
export function adjustmentFor(
  { kinetic }: Heat,
  drawn: { readonly mass: number; readonly momentum: Vec3; readonly kinetic: number },
): { drift: Vec3; scale: number } {
  const drift = drawn.momentum.div(drawn.mass);
  return { drift, scale: kinetic > 0 ? Math.sqrt(kinetic / (drawn.kinetic - drift.dot(drawn.momentum))) : 0 };
}
