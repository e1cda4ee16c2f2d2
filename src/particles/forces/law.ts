/** A *law* is the kernel function of a force. This is what it is given, and what every force made from one checks. */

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
import type { BoundLaw } from './force.ts';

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

/**
 * A particle as a law sees it. Only the fields that the law reads are fetched. Types count from 1. To read `radius` or
 * `angularVelocity` makes the particles spheres, which need a radius.
 */
export type Particle<F extends Fields = Record<never, never>> = {
  readonly id: number;
  readonly type: number;
  readonly mass: number;
  readonly velocity: Vec3;
  readonly radius: number;
  readonly angularVelocity: Vec3;
} & { readonly [K in keyof F]: ReadonlyValue<F[K]> };

const RESERVED = ['position', 'velocity', 'angularVelocity', 'force', 'torque', 'mass', 'id', 'type', 'tile'];

export const LAW_OPTIONS = {
  parameters: v.optional(v.looseObject({})),
  fields: v.optional(v.record(v.string(), v.custom<Schema>(isSchema, 'must be a schema, such as real or vec3'))),
};

/** `maker` is the function that the user called, and `name` its name. */
export function bindLaw<P extends object>(
  maker: (...args: never[]) => unknown,
  name: string,
  { parameters: given, fields = {} }: { readonly parameters?: P; readonly fields?: Fields },
  law: (...args: never[]) => unknown,
): BoundLaw<P> {
  const taken = RESERVED.find((field) => Object.hasOwn(fields, field));
  if (taken) throw new TypeError(`${name}: every particle has the field '${taken}' already`);
  if (typeof law !== 'function')
    throw new TypeError(`${name} takes its options, and then a function, not ${describe(law)}`);
  if (!captureOf(law)) throw uncaptured(law, maker, `the law given to ${name}(...)`);
  const parameters = Object.seal({ ...given }) as P;
  return { fields, Parameters: structOf(parameters, `${name}: parameters`), values: () => parameters };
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
    throw new TypeError(`${name} must be a number, a boolean, a vector or a table of them, not ${describe(value)}`);
  }
  const axes = Object.keys(value).sort().join('');
  return { xy: vec2, xyz: vec3, wxyz: vec4 }[axes] ?? structOf(value, name);
}
