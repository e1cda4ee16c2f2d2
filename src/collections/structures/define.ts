/** Makes a collection's schema from its fields and methods. Memory full of zeros must be an empty collection. */

import type { Behaviour, CollectionSchema, Faces, Members } from '../../data/collection.ts';
import { createColumns, packValue, unpackValue } from '../../data/columns.ts';
import { layoutOf } from '../../data/layout.ts';
import { describe, type Fields, requireSchema, type Schema } from '../../data/schema.ts';
import { type Settling, settle } from './settle.ts';

export interface Design<Self> extends Pick<Behaviour, 'getters' | 'methods' | 'sharedMethods' | 'guarded'> {
  readonly name: string;
  readonly capacity: number;
  readonly fields: Fields;
  readonly settling: Settling<Self>;
  /** On the host: what iterating gives. */
  list(self: Self): Iterable<unknown>;
  /** On the host: adds one of the contents that it is filled from. `name` is for an error. */
  add(self: Self, entry: unknown, name: () => string): void;
}

/** The indices of a hash map's words, and sums of two counts, stay below 2³¹. */
export const MOST_CAPACITY = 2 ** 26;

export function defineCollection<F extends Faces, Self>(design: Design<Self>, extras?: object): CollectionSchema<F> {
  const { name, capacity, fields, getters, methods, sharedMethods, guarded, settling } = design;
  const prototype = {
    ...Object.fromEntries(Object.entries(methods).map(([key, method]) => [key, asMethod(method)])),
    toString: () => name,
    [Symbol.toStringTag]: name,
    [Symbol.iterator](this: Self): Iterator<unknown> {
      return design.list(this)[Symbol.iterator]();
    },
    [Symbol.for('nodejs.util.inspect.custom')](this: Self): unknown[] {
      return [...design.list(this)];
    },
  };
  for (const [key, getter] of Object.entries(getters)) Object.defineProperty(prototype, key, { get: asMethod(getter) });
  const behaviour = { getters, methods, sharedMethods, guarded, prototype, settle, settling };
  const create = (contents: Iterable<unknown> = []): F['own'] => {
    if (!(Symbol.iterator in Object(contents)))
      throw new TypeError(`${name} is filled from an array or a Map, not ${describe(contents)}`);
    const entries = [...contents];
    const { root } = layoutOf(schema, 'f64');
    const self = unpackValue(root, createColumns(root, 1), 0);
    for (const [k, entry] of entries.entries()) design.add(self as Self, entry, () => `entry ${k} of ${name}`);
    return self as F['own'];
  };
  const schema: CollectionSchema<F> = Object.freeze({
    ...extras,
    kind: 'struct',
    fields: Object.freeze(fields),
    name,
    capacity,
    create,
    behaviour,
  });
  return schema;
}

export function requireParts(maker: string, schemas: Record<string, Schema>, capacity: number): void {
  for (const [what, schema] of Object.entries(schemas)) {
    requireSchema(schema, `${maker}'s ${what}`);
    if (layoutOf(schema, 'mixed').links.length > 0)
      throw new TypeError(`${maker}'s ${what} cannot hold objects: store an index into a buffer of them`);
  }
  if (!Number.isInteger(capacity) || capacity < 1 || capacity > MOST_CAPACITY)
    throw new RangeError(
      `${maker}'s capacity must be a whole number from 1 to ${MOST_CAPACITY}, not ${describe(capacity)}`,
    );
}

/** Gives a function that checks a value of the host, and copies it as reading a buffer would. */
export function checkerOf(schema: Schema): (value: unknown, name: () => string) => unknown {
  const { root } = layoutOf(schema, 'f64');
  const columns = createColumns(root, 1);
  return (value, name) => {
    packValue(root, columns, 0, value, name);
    return unpackValue(root, columns, 0);
  };
}

export function requirePair(entry: unknown, name: () => string): readonly [unknown, unknown] {
  if (Array.isArray(entry) && entry.length === 2) return entry as [unknown, unknown];
  throw new TypeError(`${name()} must be an array of a key and a value, not ${describe(entry)}`);
}

function asMethod(member: Members[string]): (this: never, ...args: never[]) => unknown {
  return function (...args) {
    return member(this, ...args);
  };
}
