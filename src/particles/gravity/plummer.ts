/** A star cluster in equilibrium, drawn as in Aarseth, Hénon and Wielen (1974). */

import * as v from 'valibot';
import { type Vec3, type Vec3Like, vec3 } from '../../data/vector.ts';
import type { Frame } from '../../formats/frame.ts';
import { random } from '../../math/random.ts';
import { check, point, positive, wholeFrom } from '../options.ts';

export interface PlummerOptions {
  readonly count: number;
  /** Of all the bodies together. The default is 1. */
  readonly mass?: number;
  /** The scale radius. The default is 3π/16, which with the other defaults gives Hénon's units: an energy of -1/4. */
  readonly radius?: number;
  /** The constant that the velocities are in equilibrium for. The default is 1. */
  readonly G?: number;
  /** Of the centre of mass. Both are 0 by default. */
  readonly center?: Vec3Like;
  readonly velocity?: Vec3Like;
  readonly seed?: number;
}

type Cluster = Frame & { readonly fields: Record<'position' | 'velocity' | 'mass', Float64Array> };

const Options = v.strictObject({
  count: v.pipe(wholeFrom(1), v.maxValue(2 ** 27, 'must be at most 2^27')),
  mass: v.optional(positive, 1),
  radius: v.optional(positive, (3 * Math.PI) / 16),
  G: v.optional(positive, 1),
  center: v.optional(point, vec3(0, 0, 0)),
  velocity: v.optional(point, vec3(0, 0, 0)),
  seed: v.optional(wholeFrom(0), 1),
});

/** The share of the model's mass that is drawn from, which ends at 39 scale radii. */
const KEPT = 0.999;

/**
 * @example
 * scene({ particles: plummer({ count: 10_000 }), forces: [gravity({ G: 1, softening: 0.01 })], timestep: 1 / 128 });
 */
export function plummer(options: PlummerOptions): Cluster {
  const { count, mass, radius, G, center, velocity: drift, seed } = check(Options, options, 'plummer');
  const [position, velocity] = [0, 1].map(() => new Float64Array(3 * count));
  for (let body = 0; body < count; body++) {
    let draws = 0;
    // It is never 0.
    const draw = (): number => random(seed, body, draws++) + 2 ** -25;
    const distance = 1 / Math.sqrt((KEPT * draw()) ** (-2 / 3) - 1);
    const escapeSpeed = Math.sqrt((2 * G * mass) / (radius * Math.hypot(1, distance)));
    let share = draw();
    // The density of the share of the escape speed stays below 0.1.
    while (0.1 * draw() > share ** 2 * (1 - share ** 2) ** 3.5) share = draw();
    position.set(Object.values(directionFrom(draw).mul(radius * distance)), 3 * body);
    velocity.set(Object.values(directionFrom(draw).mul(share * escapeSpeed)), 3 * body);
  }
  centreOn(center, position);
  centreOn(drift, velocity);
  return { count, fields: { position, velocity, mass: new Float64Array(count).fill(mass / count) } };
}

function directionFrom(draw: () => number): Vec3 {
  const [z, angle] = [2 * draw() - 1, 2 * Math.PI * draw()];
  const across = Math.sqrt(1 - z * z);
  return vec3(across * Math.cos(angle), across * Math.sin(angle), z);
}

/** Shifts flat vectors so that this is their mean. */
function centreOn({ x, y, z }: Vec3Like, vectors: Float64Array): void {
  for (const [axis, wanted] of [x, y, z].entries()) {
    let sum = 0;
    for (let k = axis; k < vectors.length; k += 3) sum += vectors[k];
    for (let k = axis; k < vectors.length; k += 3) vectors[k] += wanted - (3 * sum) / vectors.length;
  }
}
