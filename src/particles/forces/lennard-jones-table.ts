/** Works out the Lennard-Jones coefficients of each two types from the scene, the file and the mixing rule. */

import * as v from 'valibot';
import { nonNegative, positive, wholeFrom } from '../options.ts';
import type { Population } from './force.ts';

export interface LennardJonesPair {
  readonly types: readonly [number, number];
  readonly epsilon: number;
  readonly sigma: number;
  readonly cutoff?: number;
}

export interface LennardJonesOptions {
  /** One number for all types, or one for each. With neither `epsilon` nor `sigma`, the file's coefficients hold. */
  readonly epsilon?: number | readonly number[];
  readonly sigma?: number | readonly number[];
  /** For each pair that has no cutoff of its own, in `pairs` or in the file's coefficients. */
  readonly cutoff?: number;
  /** How sigma and the cutoff mix for unlike types. Epsilon always mixes geometrically. The default is `geometric`. */
  readonly mixing?: 'geometric' | 'arithmetic';
  /** These hold over everything else. */
  readonly pairs?: readonly LennardJonesPair[];
  /** Shifts the energy so that it is 0 at the cutoff. */
  readonly shift?: boolean;
}

export type Coefficients = { readonly epsilon: number; readonly sigma: number; readonly cutoff: number };

/** The table has an entry for each two types, and is sent with every run. */
const MOST_TYPES = 1000;

const byType = v.optional(
  v.union([nonNegative, v.array(nonNegative)], 'must be a number from 0, or an array with one for each type'),
);

export const Options = v.strictObject({
  epsilon: byType,
  sigma: byType,
  cutoff: v.optional(positive),
  mixing: v.optional(v.picklist(['geometric', 'arithmetic'])),
  pairs: v.optional(
    v.array(
      v.strictObject({
        types: v.strictTuple([wholeFrom(1), wholeFrom(1)]),
        epsilon: nonNegative,
        sigma: nonNegative,
        cutoff: v.optional(positive),
      }),
    ),
  ),
  shift: v.optional(v.boolean()),
});

export function isSameForAll({ epsilon, sigma, pairs = [] }: LennardJonesOptions, { typeCount }: Population): boolean {
  return typeCount === 1 || (typeof epsilon === 'number' && typeof sigma === 'number' && pairs.length === 0);
}

export function coefficientTable(options: LennardJonesOptions, population: Population): Coefficients[][] {
  const { typeCount } = population;
  if (typeCount > MOST_TYPES)
    refuse(`a table by type holds at most ${MOST_TYPES} types, and the highest type here is ${typeCount}`);
  const stated = new Map<string, Coefficients>();
  const key = (a: number, b: number): string => `${Math.min(a, b)} and ${Math.max(a, b)}`;
  for (const { types, epsilon, sigma, cutoff = options.cutoff } of [
    ...(typesFromScene(options, typeCount) ?? typesFromFile(options, population)),
    ...(options.pairs ?? []),
  ]) {
    stated.set(key(...types), {
      epsilon,
      sigma,
      cutoff: cutoff ?? refuse(`there is no cutoff for types ${key(...types)}: give one as cutoff`),
    });
  }
  const mix = (a: number, b: number): number => (options.mixing === 'arithmetic' ? (a + b) / 2 : Math.sqrt(a * b));
  const between = (a: number, b: number): Coefficients => {
    const pair = stated.get(key(a, b));
    if (pair) return pair;
    if (a === b)
      refuse(
        `there are no coefficients for type ${a}: give epsilon and sigma, or pairs, or use a file that has Pair Coeffs`,
      );
    const [first, second] = [between(a, a), between(b, b)];
    return {
      epsilon: Math.sqrt(first.epsilon * second.epsilon),
      sigma: mix(first.sigma, second.sigma),
      cutoff: mix(first.cutoff, second.cutoff),
    };
  };
  const types = Array.from({ length: typeCount }, (_, k) => k + 1);
  return types.map((a) => types.map((b) => between(a, b)));
}

function typesFromScene({ epsilon, sigma }: LennardJonesOptions, typeCount: number): LennardJonesPair[] | undefined {
  if (epsilon === undefined && sigma === undefined) return undefined;
  const valueOf = (name: string, values: LennardJonesOptions['sigma'], type: number): number => {
    if (values === undefined)
      return refuse(`${name} is missing: give both epsilon and sigma, or neither to use the file's`);
    return typeof values === 'number'
      ? values
      : (values[type - 1] ?? refuse(`${name} has ${values.length} values, and there are ${typeCount} types`));
  };
  return Array.from({ length: typeCount }, (_, k) => ({
    types: [k + 1, k + 1],
    epsilon: valueOf('epsilon', epsilon, k + 1),
    sigma: valueOf('sigma', sigma, k + 1),
  }));
}

function typesFromFile(
  { pairs = [] }: LennardJonesOptions,
  { pairCoefficients, typeCount }: Population,
): LennardJonesPair[] {
  const complete =
    new Set(pairs.flatMap(({ types: [a, b] }) => (a === b && a <= typeCount ? [a] : []))).size === typeCount;
  if (!pairCoefficients || complete) return [];
  const { style = 'lj/cut', rows } = pairCoefficients;
  if (style !== 'lj/cut')
    refuse(`the file's pair coefficients are for ${style}, not lj/cut: give epsilon and sigma in the scene`);
  return rows.map(({ types, values }) => {
    const [epsilon, sigma, cutoff] = values;
    if (values.length < 2 || values.length > 3 || !(epsilon >= 0 && sigma >= 0) || cutoff <= 0) {
      refuse(
        `the file's coefficients for types ${types.join(' and ')} are "${values.join(' ')}", and must be epsilon, sigma and perhaps a cutoff, none negative`,
      );
    }
    return { types, epsilon, sigma, cutoff };
  });
}

function refuse(reason: string): never {
  throw new TypeError(`lennardJones: ${reason}`);
}
