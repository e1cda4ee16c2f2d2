/** A *scene* describes a simulation: its particles, its forces, and how the command runs it. It holds no state. */

import * as v from 'valibot';
import type { Device } from '../devices/device.ts';
import type { Frame } from '../formats/frame.ts';
import type { Force } from './forces/force.ts';
import type { Wall } from './forces/wall.ts';
import { check, has, nonNegative, positive, seed, wholeFrom } from './options.ts';
import { type Sides, SidesOption } from './sides.ts';
import { UNITS, type Units } from './units.ts';

/** Particles that are read or made when a simulation starts. */
export interface ParticleSource {
  load(device: Device): Promise<Frame>;
}

export interface Scene {
  readonly particles: ParticleSource | Frame | Promise<Frame>;
  readonly forces: readonly Force[];
  readonly walls?: readonly Wall[];
  readonly timestep: number;
  /** Makes the box's sides periodic, open or reflecting, whatever the particles' box says. */
  readonly sides?: Sides;
  /** Replaces the particles' velocities by Maxwell's distribution, with no net momentum and exactly this temperature. */
  readonly velocities?: { readonly temperature: number; readonly seed?: number };
  /** The default is what the file names, and else `lj`: any consistent units, with Boltzmann's constant 1. */
  readonly units?: Units;
  /** The step at which the command stops. */
  readonly steps?: number;
  /** How often the command reports, besides at the first step and the last. */
  readonly reportEvery?: number;
  /** An extended XYZ file that the command writes, relative to the working directory. */
  readonly trajectory?: { readonly file: string; readonly every: number; readonly species?: readonly string[] };
}

const SceneOptions = v.strictObject({
  particles: v.custom(
    (value) => has(value, 'load') || has(value, 'fields') || value instanceof Promise,
    'must be fromFile(...), lattice(...) or a frame',
  ),
  forces: v.array(v.custom((value) => has(value, 'bind'), 'must be a force, such as lennardJones(...)')),
  walls: v.optional(v.array(v.custom((value) => has(value, 'bindTo'), 'must be wall({ shape, contact })'))),
  timestep: positive,
  sides: v.optional(SidesOption),
  velocities: v.optional(
    v.strictObject({
      temperature: nonNegative,
      seed: v.optional(seed),
    }),
  ),
  units: v.optional(v.picklist(Object.keys(UNITS))),
  steps: v.optional(wholeFrom(0)),
  reportEvery: v.optional(wholeFrom(1)),
  trajectory: v.optional(
    v.strictObject({ file: v.string(), every: wholeFrom(1), species: v.optional(v.array(v.string())) }),
  ),
});

/**
 * Checks a scene, and gives it back.
 *
 * @example
 * export default scene({ particles: fromFile('liquid.data'), forces: [lennardJones({ cutoff: 2.5 })], timestep: 0.005 });
 */
export function scene(options: Scene): Scene {
  return check(SceneOptions, options, 'scene') as Scene;
}
