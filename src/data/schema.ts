/** A *schema* describes a value that lives in device memory: a scalar, a struct or an array of fixed length. */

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

export type Schema = ScalarSchema | StructSchema | ArraySchema;

/** What a kernel sees of a schema, and what reading a buffer gives. */
export type Value<S> =
  S extends ScalarSchema<infer Name>
    ? Name extends 'bool'
      ? boolean
      : number
    : S extends ClassSchema<infer Instance>
      ? Instance
      : S extends StructSchema<infer F>
        ? { -readonly [K in keyof F]: Value<F[K]> }
        : S extends { readonly kind: 'array'; readonly element: infer Element }
          ? Value<Element>[]
          : never;

/** What a kernel sees of a schema that it may not write. */
export type ReadonlyValue<S> = S extends ScalarSchema | ClassSchema
  ? Value<S>
  : S extends StructSchema<infer F>
    ? { readonly [K in keyof F]: ReadonlyValue<F[K]> }
    : S extends { readonly kind: 'array'; readonly element: infer Element }
      ? readonly ReadonlyValue<Element>[]
      : never;

/** What the host may pass for a schema: any `{ x, y, z }` serves as a `vec3`. */
export type HostValue<S> = S extends ScalarSchema
  ? Value<S>
  : S extends StructSchema<infer F>
    ? { readonly [K in keyof F]: HostValue<F[K]> }
    : S extends { readonly kind: 'array'; readonly element: infer Element }
      ? ArrayLike<HostValue<Element>>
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

export function isSchema(value: unknown): value is Schema {
  const kind = (value as Partial<Schema> | undefined)?.kind;
  return kind === 'scalar' || kind === 'struct' || kind === 'array';
}

export function isClassSchema(schema: Schema): schema is ClassSchema {
  return 'valueClass' in schema;
}

export function requireSchema(value: unknown, what: string): asserts value is Schema {
  if (!isSchema(value)) {
    throw new TypeError(`${what} must be a schema, such as real, i32, vec3 or struct({ ... }), not ${describe(value)}`);
  }
}

/** Whether two schemas lay out and name the same data. */
export function sameSchema(a: Schema, b: Schema): boolean {
  return a === b || schemaName(a) === schemaName(b);
}

/** A schema as a user would write it. */
export function schemaName(schema: Schema): string {
  if (schema.kind === 'scalar') return schema.scalar;
  if (schema.kind === 'array') return `array(${schemaName(schema.element)}, ${schema.length})`;
  if (isClassSchema(schema)) return (schema as ClassSchema & { name: string }).name;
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
