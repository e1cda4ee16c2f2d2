/** A force between each two particles within a cutoff, from a law written as a kernel function. */

import * as v from 'valibot';
import type { Fields } from '../../data/schema.ts';
import type { Vec3 } from '../../data/vector.ts';
import { check, positive } from '../options.ts';
import type { BoundPairForce, Force, PairResult } from './force.ts';
import { bindLaw, LAW_OPTIONS, type LawValue, type Parameter, type Particle } from './law.ts';

/** `separation` is the position of `self` minus that of `other`. */
export type PairLaw<P, F extends Fields> = (
  separation: Vec3,
  self: Particle<F>,
  other: Particle<F>,
  parameters: { readonly [K in keyof P]: LawValue<P[K]> },
) => PairResult;

export interface PairForceOptions<P, F extends Fields> {
  /** The law runs only for pairs that are closer than this. */
  readonly cutoff: number;
  readonly parameters?: P;
  /** More fields for each particle, filled from the frame's fields of the same names. */
  readonly fields?: F;
  /** Declares that the force on `other` is equal and opposite, which halves the work. */
  readonly reciprocal?: boolean;
}

const Options = v.strictObject({
  cutoff: positive,
  ...LAW_OPTIONS,
  reciprocal: v.optional(v.boolean()),
});

/**
 * @example
 * const spring = pairForce({ cutoff: 1, parameters: { stiffness: 10 } }, (separation, self, other, { stiffness }) => {
 *   'use kernel';
 *   const overlap = 1 - separation.length();
 *   return { force: separation.normalize().mul(stiffness * overlap), energy: 0.5 * stiffness * overlap ** 2 };
 * });
 */
export function pairForce<
  P extends Record<string, Parameter> = Record<never, never>,
  const F extends Fields = Record<never, never>,
>(options: PairForceOptions<P, F>, law: PairLaw<P, F>): Force<P> {
  const { cutoff, reciprocal = false } = check(Options, options, 'pairForce');
  const bound = {
    ...bindLaw(pairForce, 'pairForce', options, law),
    kind: 'pair' as const,
    cutoff,
    reciprocal,
    law: law as BoundPairForce['law'],
  };
  return Object.freeze({ parameters: bound.values(), bind: () => bound });
}
