/** A force between each two particles within a cutoff, from a law written as a kernel function. */

import * as v from 'valibot';
import { captureOf } from '../../capture/captured.ts';
import { uncaptured } from '../../compiler/diagnostic.ts';
import {
  array,
  bool,
  describe,
  type Fields,
  isSchema,
  type ReadonlyValue,
  real,
  type Schema,
  struct,
} from '../../data/schema.ts';
import {
  type Vec2,
  type Vec2Like,
  type Vec3,
  type Vec3Like,
  type Vec4,
  type Vec4Like,
  vec2,
  vec3,
  vec4,
} from '../../data/vector.ts';
import { check, positive } from '../options.ts';
import type { BoundForce, Force, PairResult } from './force.ts';

/** A number, a boolean, a vector, or an array or object of these. */
export type Parameter = number | boolean | Vec2Like | readonly Parameter[] | { readonly [name: string]: Parameter };

/** A parameter as the law sees it. */
export type LawValue<T> = T extends number | boolean
  ? T
  : T extends Vec4Like
    ? Vec4
    : T extends Vec3Like
      ? Vec3
      : T extends Vec2Like
        ? Vec2
        : { readonly [K in keyof T]: LawValue<T[K]> };

/** A particle as a law sees it. Only the fields that the law reads are fetched. Types count from 1. */
export type Particle<F extends Fields = Record<never, never>> = {
  readonly id: number;
  readonly type: number;
  readonly mass: number;
  readonly velocity: Vec3;
} & { readonly [K in keyof F]: ReadonlyValue<F[K]> };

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

const RESERVED = ['position', 'velocity', 'force', 'mass', 'id', 'type'];

const Options = v.strictObject({
  cutoff: positive,
  parameters: v.optional(v.looseObject({})),
  fields: v.optional(v.record(v.string(), v.custom<Schema>(isSchema, 'must be a schema, such as real or vec3'))),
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
  const { cutoff, fields = {}, reciprocal = false } = check(Options, options, 'pairForce');
  const taken = RESERVED.find((name) => Object.hasOwn(fields, name));
  if (taken) throw new TypeError(`pairForce: every particle has the field '${taken}' already`);
  if (typeof law !== 'function')
    throw new TypeError(`pairForce takes its options, and then a function, not ${describe(law)}`);
  if (!captureOf(law)) throw uncaptured(law, pairForce, 'the law given to pairForce(...)');
  const parameters = Object.seal({ ...options.parameters }) as P;
  const Parameters = structOf(parameters, 'parameters');
  const bound: BoundForce = {
    cutoff,
    reciprocal,
    fields,
    law: law as BoundForce['law'],
    Parameters,
    values: () => parameters,
  };
  return Object.freeze({ parameters, bind: () => bound });
}

function structOf(value: object, name: string): Schema {
  return struct(
    Object.fromEntries(Object.entries(value).map(([key, part]) => [key, schemaOf(part, `${name}.${key}`)])),
  );
}

function schemaOf(value: unknown, name: string): Schema {
  if (typeof value === 'number') return real;
  if (typeof value === 'boolean') return bool;
  const items = Array.isArray(value) || ArrayBuffer.isView(value) ? (value as ArrayLike<unknown>) : undefined;
  if (items?.length) return array(schemaOf(items[0], `${name}[0]`), items.length);
  if (items || typeof value !== 'object' || value === null) {
    throw new TypeError(
      `pairForce: ${name} must be a number, a boolean, a vector or a table of them, not ${describe(value)}`,
    );
  }
  const axes = Object.keys(value).sort().join('');
  return { xy: vec2, xyz: vec3, wxyz: vec4 }[axes] ?? structOf(value, name);
}
