/** The parts of a step that are the same on every device, beyond Verlet's kick and drift. */

import { type Vec3, vec3 } from '../../data/vector.ts';
import type { Region } from '../../tiles/space.ts';

/** Of a solid sphere. Its angular velocity is kicked by torque over this, as its velocity is by force over mass. */
export function inertiaOf({ mass, radius }: { readonly mass: number; readonly radius: number }): number {
  'use kernel';
  return 0.4 * mass * radius * radius;
}

/** After a drift: a centre that has passed a mirror comes back by as much, and its velocity along that axis turns. */
export function reflect({ low, high }: Region, position: Vec3, velocity: Vec3): { position: Vec3; velocity: Vec3 } {
  'use kernel';
  const [x, y, z] = [
    reflectCoordinate(position.x, velocity.x, low.x, high.x),
    reflectCoordinate(position.y, velocity.y, low.y, high.y),
    reflectCoordinate(position.z, velocity.z, low.z, high.z),
  ];
  return { position: vec3(x.at, y.at, z.at), velocity: vec3(x.speed, y.speed, z.speed) };
}

/** A stride longer than the box ends at the far mirror. */
function reflectCoordinate(at: number, speed: number, low: number, high: number): { at: number; speed: number } {
  'use kernel';
  if (at < low) return { at: Math.min(low + (low - at), high), speed: -speed };
  if (at > high) return { at: Math.max(high - (at - high), low), speed: -speed };
  return { at, speed };
}
