/** What a vertex can declare of its own tile's memory, and the types that follow. */

import type { Access, KernelArguments, Parameters } from '../../data/access.ts';
import {
  type Fields,
  type HostValue,
  isClassSchema,
  isSchema,
  requireSchema,
  type Schema,
  type SharedValue,
  type StructSchema,
  schemaName,
  struct,
  type Value,
} from '../../data/schema.ts';
import type { HostArguments } from '../../program/launch.ts';
import type { BufferOf } from '../bytes/packed-buffer.ts';

export interface TiledAccess<Mode extends 'input' | 'atomic', S extends Schema> extends Access<Mode, S> {
  readonly tiled: true;
}

export interface FieldsAccess<S extends Schema = Schema> extends Access<'local', S> {
  readonly single: true;
}

/** In a vertex: its own tile's array, to read. Several vertices of a compute set may read one. */
export function localInput<S extends Schema>(schema: S): TiledAccess<'input', S> {
  requireSchema(schema, 'the argument of localInput(...)');
  return Object.freeze({ kind: 'access', mode: 'input', schema, tiled: true });
}

/**
 * In a multi-vertex: its own tile's array, which all its workers use at once. `+=`, `-=`, `++`, `--`, `&=`, `|=`, `^=`
 * and `x = Math.max(x, y)` are atomic. For any other write, the author vouches that no other worker is at that place.
 */
export function shared<S extends Schema>(schema: S): TiledAccess<'atomic', S> {
  requireSchema(schema, 'the argument of shared(...)');
  return Object.freeze({ kind: 'access', mode: 'atomic', schema, tiled: true });
}

/**
 * In a vertex: one struct in each tile's memory, which starts with the value that `over` is given and lasts between runs.
 *
 * @example
 * const count = vertex({ self: fields({ runs: i32 }) }, (tile, { self }) => {
 *   'use kernel';
 *   self.runs++;
 * });
 * count.over(tiles, { self: (tile) => ({ runs: 100 * tile }) });
 */
export function fields<S extends StructSchema>(schema: S): FieldsAccess<S>;
export function fields<const F extends Fields>(schemas: F): FieldsAccess<StructSchema<F>>;
export function fields(given: Schema | Fields): FieldsAccess {
  const schema = isSchema(given) ? given : struct(given);
  if (schema.kind !== 'struct' || isClassSchema(schema))
    throw new TypeError(
      `fields(...) takes a struct or an object of schemas: write fields({ value: ${schemaName(schema)} })`,
    );
  return Object.freeze({ kind: 'access', mode: 'local', schema, single: true });
}

export function isFields(parameter: Access | Schema): parameter is FieldsAccess {
  return 'single' in parameter;
}

/** A value for every tile, or a function that gives each tile's. */
export type PerTile<T> = T | ((tile: number) => T);

/** What a vertex's function receives for its parameters. */
export type VertexArguments<P extends Parameters, Many extends boolean = false> = {
  readonly [K in keyof P]: P[K] extends FieldsAccess<infer S>
    ? Many extends true
      ? SharedValue<S>
      : Value<S>
    : KernelArguments<P>[K];
};

/** What the host passes for a vertex's parameters. */
export type VertexHostArguments<P extends Parameters> = {
  readonly [K in keyof P]: P[K] extends FieldsAccess<infer S>
    ? PerTile<HostValue<S>> | readonly HostValue<S>[] | BufferOf<S>
    : P[K] extends Access<'local', infer S> | TiledAccess<'input' | 'atomic', infer S>
      ? BufferOf<S>
      : HostArguments<P>[K];
};

/** The buffers that hold a vertex's fields, each with one element on each of its tiles. */
export type FieldBuffers<P extends Parameters> = {
  readonly [K in keyof P as P[K] extends FieldsAccess ? K : never]: P[K] extends FieldsAccess<infer S>
    ? BufferOf<S>
    : never;
};
