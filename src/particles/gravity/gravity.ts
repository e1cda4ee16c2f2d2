/** Newton's gravity between all the particles, with Plummer's softening. */

import * as v from 'valibot';
import { AXES } from '../../tiles/space.ts';
import type { Force, SystemForce } from '../forces/force.ts';
import { check, finite, nonNegative } from '../options.ts';

export interface GravityParameters {
  /** In the scene's units. Where it is negative, the particles repel. */
  G: number;
  /** A pair's energy is -G m₁ m₂ / √(r² + softening²). The default is 0. */
  softening: number;
  /** The opening angle, from 0 to 1. The default is 0.5. With 0, every pair is summed directly. */
  theta: number;
}

export type GravityOptions = Pick<GravityParameters, 'G'> & Partial<GravityParameters>;

const Options = v.strictObject({
  G: finite,
  softening: v.optional(nonNegative, 0),
  theta: v.optional(v.pipe(nonNegative, v.maxValue(1, 'must be at most 1')), 0.5),
});

/**
 * @example
 * gravity({ G: 1, softening: 0.01 });
 */
export function gravity(options: GravityOptions): Force<GravityParameters> {
  const parameters = Object.seal(check(Options, options, 'gravity'));
  const values = (): GravityParameters => check(Options, parameters, 'gravity');
  const load: SystemForce['load'] = async ({ device, system }) => {
    const periodic = AXES.filter((axis) => Number.isFinite(system.space.low[axis]));
    if (periodic.length > 0) {
      throw new TypeError(
        `gravity has no cutoff, so it cannot run in a box that is periodic along ${periodic.join(' and ')}: leave out the box, or give the scene \`sides: 'open'\``,
      );
    }
    // A page downloads the tree only if it runs.
    const { GravitySolver } = await import('./solver.ts');
    return GravitySolver.create(device, system.count, values);
  };
  return Object.freeze({ parameters, bind: () => ({ kind: 'system' as const, values, load }) });
}
