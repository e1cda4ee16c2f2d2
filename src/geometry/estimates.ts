/** What can be worked out from a shape's `value` alone. Nothing here knows the shape's size or the unit of length. */

import { real } from '../data/schema.ts';
import { type Vec3, vec3 } from '../data/vector.ts';
import { epsilon, roundingAt, type Separation, unitAlong } from './face.ts';

/** Steps grow by a ratio that is not whole, or rounded differences could agree by chance. */
const GROWTH = 3.7;
/** The scales at which a shape can be found from a point at the origin, which has no scale of its own. */
const [SMALLEST, LARGEST] = [1e-12, 1e4];
const MOST_PASSES = 48;

/** Central differences. The step starts just above the rounding of the point, and grows until two in a row agree. */
export function estimateGradient(valueAt: (point: Vec3) => number, point: Vec3): Vec3 {
  'use kernel';
  const tolerance = 4 * Math.sqrt(epsilon());
  const scale = Math.max(Math.abs(point.x), Math.abs(point.y), Math.abs(point.z), SMALLEST);
  let last = vec3(0, 0, 0);
  let best = last;
  let leastChange = real(Infinity);
  for (let step = 0.75 * tolerance * scale; step < Math.max(scale, LARGEST); step *= GROWTH) {
    let slope = vec3(0, 0, 0);
    for (let axis = 0; axis < 3; axis++) {
      const unit = unitAlong(axis);
      const [ahead, behind] = [point.add(unit.mul(step)), point.sub(unit.mul(step))];
      slope = slope.add(unit.mul((valueAt(ahead) - valueAt(behind)) / ahead.sub(behind).dot(unit)));
    }
    const change = slope.sub(last).abs().sum() / slope.abs().sum();
    if (change < leastChange) {
      best = change < tolerance ? slope : last;
      leastChange = change;
    }
    // A change that was small and is growing again comes from curvature, and a longer step only adds to that.
    if (change < tolerance || (leastChange < 0.1 && change > 4 * leastChange)) break;
    last = slope;
  }
  return best;
}

/**
 * Walks down to the surface by Newton's method, and slides along it until its normal points at `point`. That finds
 * the nearest point of the surface round about, which need not be the nearest of all.
 */
export function estimateSeparation(
  shape: { value(point: Vec3): number; gradient(point: Vec3): Vec3 },
  point: Vec3,
): Separation {
  'use kernel';
  const tolerance = 4 * Math.sqrt(epsilon());
  let probe = point;
  let foot = point;
  let normal = vec3(0, 0, 1);
  let least = real(Infinity);
  // The part of the way from the foot to the point that runs along the surface, and how much of it to go.
  let sideways = vec3(0, 0, 0);
  let stride = real(1);
  let start = { value: real(0), distance: real(0) };
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const [value, gradient] = [shape.value(probe), shape.gradient(probe)];
    const slope = gradient.length();
    const step = value === 0 ? 0 : value / slope;
    if (pass === 0) start = { value, distance: step };
    if (!(slope > 0)) break;
    const direction = gradient.div(slope);
    if (pass === 0) normal = direction;
    probe = probe.sub(direction.mul(step));
    const distance = point.sub(probe).length();
    const slack = tolerance * distance + roundingAt(point);
    if (Math.abs(step) > slack) continue;
    if (distance < least) {
      const left = direction.cross(point.sub(probe).cross(direction));
      const moved = probe.sub(foot);
      // The secant allows for curvature, which makes a whole stride overshoot or fall short.
      const secant = moved.lengthSquared() / moved.dot(sideways.sub(left));
      stride = least < Infinity && secant > 0 ? Math.min(secant, 8) : 1;
      sideways = left;
      least = distance;
      foot = probe;
      normal = direction;
    } else stride /= 2;
    const slide = sideways.mul(stride);
    if (slide.length() <= slack) break;
    probe = foot.add(slide);
  }
  return { distance: least === Infinity ? start.distance : start.value < 0 ? -least : least, normal };
}
