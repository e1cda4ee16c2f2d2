/** A force on each particle by itself, such as gravity or drag, from a law written as a kernel function. */

import * as v from 'valibot';
import type { Fields } from '../../data/schema.ts';
import type { Vec3 } from '../../data/vector.ts';
import { check } from '../options.ts';
import type { BoundExternalForce, ExternalResult, Force } from './force.ts';
import { bindLaw, LAW_OPTIONS, type LawValue, type Parameter, type Particle } from './law.ts';

/** The particle's `position` is wrapped into a periodic box. */
export type ExternalLaw<P, F extends Fields> = (
  particle: Particle<F> & { readonly position: Vec3 },
  parameters: { readonly [K in keyof P]: LawValue<P[K]> },
) => ExternalResult;

export interface ExternalForceOptions<P, F extends Fields> {
  readonly parameters?: P;
  /** More fields for each particle, filled from the frame's fields of the same names. */
  readonly fields?: F;
}

const Options = v.strictObject(LAW_OPTIONS);

/**
 * @example
 * const drag = externalForce({ parameters: { rate: 0.5 } }, ({ velocity, mass }, { rate }) => {
 *   'use kernel';
 *   return { force: velocity.mul(-rate * mass) };
 * });
 */
export function externalForce<
  P extends Record<string, Parameter> = Record<never, never>,
  const F extends Fields = Record<never, never>,
>(options: ExternalForceOptions<P, F>, law: ExternalLaw<P, F>): Force<P> {
  check(Options, options, 'externalForce');
  const bound = {
    ...bindLaw(externalForce, 'externalForce', options, law),
    kind: 'external' as const,
    law: law as BoundExternalForce['law'],
  };
  return Object.freeze({ parameters: bound.values(), bind: () => bound });
}
