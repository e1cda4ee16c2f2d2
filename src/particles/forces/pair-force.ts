/** A force between each two particles within a cutoff, from a law written as a kernel function. */

import * as v from 'valibot';
import { type Fields, isSchema, type ReadonlyValue, type Schema, struct } from '../../data/schema.ts';
import type { Vec3 } from '../../data/vector.ts';
import { check, nonNegative, positive } from '../options.ts';
import type { Contact, Recollection } from './contact.ts';
import type { BoundPairForce, Force, PairResult } from './force.ts';
import { canBeState } from './history.ts';
import { bindLaw, LAW_OPTIONS, type LawValue, type Parameter, type Particle } from './law.ts';

/** `separation` is the position of `self` minus that of `other`. `contact` has only what the options call for. */
export type PairLaw<P, F extends Fields, S extends Fields = Record<never, never>> = (
  separation: Vec3,
  self: Particle<F>,
  other: Particle<F>,
  parameters: { readonly [K in keyof P]: LawValue<P[K]> },
  contact: Contact & Recollection<StateOf<S>>,
) => PairResult & (keyof S extends never ? unknown : { readonly state: StateOf<S> });

type StateOf<S extends Fields> = { readonly [K in keyof S]: ReadonlyValue<S[K]> };

export interface PairForceOptions<P, F extends Fields, S extends Fields = Record<never, never>> {
  /** The law runs only for pairs whose centres are closer than this. Give this or `gap`. */
  readonly cutoff?: number;
  /** The law runs only for spheres whose surfaces are closer than this. With 0, they must touch. */
  readonly gap?: number;
  readonly parameters?: P;
  /** More fields for each particle, filled from the frame's fields of the same names. */
  readonly fields?: F;
  /** What the law remembers of each pair from one step to the next, for as long as it runs for that pair. */
  readonly state?: S;
  /** Declares that the force on `other` is equal and opposite, which halves the work. */
  readonly reciprocal?: boolean;
}

const STATE_PART = 'must be real, i32, bool, vec2, vec3 or the like';

const Options = v.strictObject({
  cutoff: v.optional(positive),
  gap: v.optional(nonNegative),
  ...LAW_OPTIONS,
  state: v.optional(
    v.record(
      v.string(),
      v.custom<Schema>((part) => isSchema(part) && canBeState(part), STATE_PART),
    ),
  ),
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
  const S extends Fields = Record<never, never>,
>(options: PairForceOptions<P, F, S>, law: PairLaw<P, F, NoInfer<S>>): Force<P> {
  const { cutoff, gap, state = {}, reciprocal = false } = check(Options, options, 'pairForce');
  if ((cutoff === undefined) === (gap === undefined)) throw new TypeError('pairForce: give either cutoff or gap');
  const bound = {
    ...bindLaw(pairForce, 'pairForce', options, law),
    kind: 'pair' as const,
    cutoff,
    gap,
    State: Object.keys(state).length > 0 ? struct(state) : undefined,
    reciprocal,
    law: law as BoundPairForce['law'],
  };
  return Object.freeze({ parameters: bound.values(), bind: () => bound });
}
