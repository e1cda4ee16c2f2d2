/** A *schema* describes a value that lives in device memory: a scalar, a struct, an array, a list or an interface. */

import type { CollectionSchema } from './collection.ts';
import type { Target, VirtualObject } from './objects.ts';

/** `real` is `f32` in `mixed` precision and `f64` in `f64` precision. */
export type Precision = 'mixed' | 'f64';

export type ScalarName = 'real' | 'f32' | 'f64' | 'i32' | 'u32' | 'u16' | 'u8' | 'bool';

/** Calling a scalar schema converts a number to it: `i32(x)` is `x | 0`, and `f32(x)` is `Math.fround(x)`. */
export interface ScalarSchema<Name extends ScalarName = ScalarName> {
  (value: number | boolean): Name extends 'bool' ? boolean : number;
  readonly kind: 'scalar';
  readonly scalar: Name;
}

export type Fields = { readonly [name: string]: Schema };

export interface StructSchema<F extends Fields = Fields> {
  readonly kind: 'struct';
  readonly fields: F;
}

/** A struct whose values are immutable instances of a class, as vectors and matrices are. */
export interface ClassSchema<Instance extends object = object, F extends Fields = Fields> extends StructSchema<F> {
  /** Takes the fields in order. */
  readonly valueClass: new (
    ...fields: never[]
  ) => Instance;
}

export interface ArraySchema<Element extends Schema = Schema> {
  readonly kind: 'array';
  readonly element: Element;
  readonly length: number;
}

/** An array of any length, in a field of an object or in the data of a vertex. */
export interface ListSchema<Element extends Schema = Schema> {
  readonly kind: 'list';
  readonly element: Element;
}

/** A method's arguments are values, or functions that have a signature of their own. */
export type MethodArguments = readonly (Schema | Method)[];

export interface Method<
  Args extends MethodArguments = MethodArguments,
  Result extends Schema | undefined = Schema | undefined,
  Optional extends boolean = boolean,
> {
  readonly kind: 'method';
  readonly args: Args;
  readonly result: Result;
  readonly optional: Optional;
  readonly default: unknown;
}

export type Methods = { readonly [name: string]: Method };

/** Its values are objects of any class that implements these methods. */
export interface InterfaceSchema<M extends Methods = Methods> {
  readonly kind: 'interface';
  readonly name: string;
  readonly methods: M;
}

export type Schema = ScalarSchema | StructSchema | ArraySchema | ListSchema | InterfaceSchema;

type ArgumentValues<Args> = {
  -readonly [K in keyof Args]: Args[K] extends Method ? MethodOf<Args[K]> : ReadonlyValue<Args[K]>;
};

/** The function that has a method's signature. */
export type MethodOf<M extends Method> = (
  ...args: Extract<ArgumentValues<M['args']>, unknown[]>
) => M['result'] extends Schema ? ReadonlyValue<M['result']> : void;

/** An object that has every method. */
export type Instance<M extends Methods> = string extends keyof M
  ? Target
  : Target<M> & { readonly [K in keyof M]: MethodOf<M[K]> };

/** An object as its class declares it, which may leave out the methods that have defaults. */
export type Implementer<M extends Methods> = string extends keyof M
  ? Target
  : Target<M> & { readonly [K in keyof M as M[K]['optional'] extends true ? never : K]: MethodOf<M[K]> } & {
      readonly [K in keyof M]?: MethodOf<M[K]>;
    };

/** What a kernel sees of a schema, and what reading a buffer gives. */
export type Value<S> =
  S extends ScalarSchema<infer Name>
    ? Name extends 'bool'
      ? boolean
      : number
    : S extends ClassSchema<infer Instance>
      ? Instance
      : S extends CollectionSchema<infer Faces>
        ? Faces['own']
        : S extends StructSchema<infer F>
          ? { -readonly [K in keyof F]: Value<F[K]> }
          : S extends { readonly kind: 'array' | 'list'; readonly element: infer Element }
            ? Value<Element>[]
            : S extends InterfaceSchema<infer M>
              ? Instance<M>
              : never;

/** What a kernel sees of a schema that it may not write. */
export type ReadonlyValue<S> = S extends ScalarSchema | ClassSchema | InterfaceSchema
  ? Value<S>
  : S extends CollectionSchema<infer Faces>
    ? Faces['reading']
    : S extends StructSchema<infer F>
      ? { readonly [K in keyof F]: ReadonlyValue<F[K]> }
      : S extends { readonly kind: 'array' | 'list'; readonly element: infer Element }
        ? readonly ReadonlyValue<Element>[]
        : never;

/** What a kernel sees of a schema that many workers change at once. */
export type SharedValue<S> = S extends ScalarSchema | ClassSchema
  ? Value<S>
  : S extends CollectionSchema<infer Faces>
    ? Faces['sharing']
    : S extends StructSchema<infer F>
      ? { -readonly [K in keyof F]: SharedValue<F[K]> }
      : S extends ArraySchema<infer Element>
        ? SharedValue<Element>[]
        : Value<S>;

/** What the host may pass for a schema: any `{ x, y, z }` serves as a `vec3`. */
export type HostValue<S> = S extends ScalarSchema
  ? Value<S>
  : S extends CollectionSchema<infer Faces>
    ? Faces['own'] | Iterable<Faces['contents']>
    : S extends StructSchema<infer F>
      ? { readonly [K in keyof F]: HostValue<F[K]> }
      : S extends { readonly kind: 'array' | 'list'; readonly element: infer Element }
        ? ArrayLike<HostValue<Element>>
        : S extends InterfaceSchema<infer M>
          ? Implementer<M> | VirtualObject<M>
          : never;

export const real: ScalarSchema<'real'> = scalar('real', Number);
export const f32: ScalarSchema<'f32'> = scalar('f32', (value) => Math.fround(Number(value)));
export const f64: ScalarSchema<'f64'> = scalar('f64', Number);
export const i32: ScalarSchema<'i32'> = scalar('i32', (value) => Number(value) | 0);
export const u32: ScalarSchema<'u32'> = scalar('u32', (value) => Number(value) >>> 0);
export const u16: ScalarSchema<'u16'> = scalar('u16', (value) => Number(value) & 65535);
export const u8: ScalarSchema<'u8'> = scalar('u8', (value) => Number(value) & 255);
export const bool: ScalarSchema<'bool'> = scalar('bool', Boolean);

/**
 * A record with named fields.
 *
 * @example
 * const Body = struct({ position: vec3, velocity: vec3, mass: real });
 */
export function struct<const F extends Fields>(fields: F): StructSchema<F> {
  if (typeof fields !== 'object' || fields === null || Array.isArray(fields))
    throw new TypeError(`struct takes an object of schemas, such as { mass: real }, not ${describe(fields)}`);
  for (const [name, field] of Object.entries(fields)) requireSchema(field, `the struct's field '${name}'`);
  return Object.freeze({ kind: 'struct', fields: Object.freeze({ ...fields }) });
}

/** An array whose length is part of its type. */
export function array<Element extends Schema>(element: Element, length: number): ArraySchema<Element> {
  requireSchema(element, "an array's element");
  if (!Number.isInteger(length) || length < 1) {
    throw new RangeError(`an array's length must be a whole number from 1, not ${describe(length)}`);
  }
  return Object.freeze({ kind: 'array', element, length });
}

/** The most numbers in one entry of a list. An object or a list in it counts as two. */
export const LARGEST_LIST_ENTRY = 512;

/**
 * An array whose length can change with no compile. It can be part of an object's fields, or of a vertex's data.
 *
 * @example
 * class Sum extends Wind.implement({ parts: list(Wind) }) { ... }
 */
export function list<Element extends Schema>(element: Element): ListSchema<Element> {
  requireSchema(element, "a list's element");
  const count = (part: Schema): number => {
    if (part.kind === 'array') return part.length * count(part.element);
    if (part.kind === 'struct') return Object.values(part.fields).reduce((sum, field) => sum + count(field), 0);
    return part.kind === 'scalar' ? 1 : 2;
  };
  if (count(element) > LARGEST_LIST_ENTRY)
    throw new RangeError(`a list's entry holds at most ${LARGEST_LIST_ENTRY} numbers, not ${count(element)}`);
  return Object.freeze({ kind: 'list', element });
}

export function isSchema(value: unknown): value is Schema {
  const kind = (value as Partial<Schema> | undefined)?.kind;
  return kind === 'scalar' || kind === 'struct' || kind === 'array' || kind === 'list' || kind === 'interface';
}

export function isClassSchema(schema: Schema): schema is ClassSchema {
  return 'valueClass' in schema;
}

/** For what would need a pointer or a heap. */
export const ARENA_ADVICE =
  "To allocate while running, use an arena from 'tilework/collections', whose offsets serve as pointers.";

export function requireSchema(value: unknown, what: string): asserts value is Schema {
  if (!isSchema(value)) {
    // A class such as Float32Array or Map, or a struct that names itself, would be a pointer.
    const advice =
      typeof value === 'function' || value === undefined ? `. A device has no pointers. ${ARENA_ADVICE}` : '';
    throw new TypeError(
      `${what} must be a schema, such as real, i32, vec3 or struct({ ... }), not ${describe(value)}${advice}`,
    );
  }
}

/** Whether two schemas lay out and name the same data. */
export function sameSchema(a: Schema, b: Schema): boolean {
  if (a === b) return true;
  const [first, second] = [interfacesIn(a), interfacesIn(b)];
  return schemaName(a) === schemaName(b) && first.every((part, k) => part === second[k]);
}

function interfacesIn(schema: Schema): InterfaceSchema[] {
  if (schema.kind === 'struct') return Object.values(schema.fields).flatMap(interfacesIn);
  if (schema.kind === 'interface') return [schema];
  return schema.kind === 'scalar' ? [] : interfacesIn(schema.element);
}

/** A schema as a user would write it. */
export function schemaName(schema: Schema): string {
  if (schema.kind === 'scalar') return schema.scalar;
  if (schema.kind === 'array') return `array(${schemaName(schema.element)}, ${schema.length})`;
  if (schema.kind === 'list') return `list(${schemaName(schema.element)})`;
  if (schema.kind === 'interface') return schema.name;
  if ('name' in schema) return schema.name as string;
  const fields = Object.entries(schema.fields).map(([name, field]) => `${name}: ${schemaName(field)}`);
  return `struct({ ${fields.join(', ')} })`;
}

/** A short account of a wrong value, for an error message. */
export function describe(value: unknown): string {
  if (typeof value === 'string') return `the string ${JSON.stringify(value.slice(0, 40))}`;
  if (isSchema(value)) return `the schema ${schemaName(value)}`;
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return `an array of ${value.length}`;
  if (ArrayBuffer.isView(value)) return `a ${value.constructor.name}`.replace(/^a I/, 'an I');
  if (typeof value === 'bigint') return `the bigint ${value}`;
  if (typeof value === 'object' && value !== null) return value instanceof Promise ? 'a promise' : 'an object';
  return String(value);
}

function scalar<Name extends ScalarName>(
  name: Name,
  convert: (value: number | boolean) => unknown,
): ScalarSchema<Name> {
  const schema = Object.assign((value: number | boolean) => convert(value), { kind: 'scalar', scalar: name });
  return Object.freeze(schema) as ScalarSchema<Name>;
}
