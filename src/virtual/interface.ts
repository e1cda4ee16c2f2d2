/** An *interface* lists the methods that a kernel can call on an object, whatever its class. */

import { requireImplementation } from '../data/objects.ts';
import {
  describe,
  type Fields,
  type Implementer,
  type InterfaceSchema,
  type Method,
  type MethodArguments,
  type MethodOf,
  type Methods,
  requireSchema,
  type Schema,
  struct,
  type Value,
} from '../data/schema.ts';
import { type BaseClass, createBaseClass, RESERVED_NAMES } from './base-class.ts';

/** It is a schema, and can stand wherever one can. */
export interface Interface<M extends Methods = Methods> extends InterfaceSchema<M> {
  /** A base class with these fields, which devices get copies of. Its subclass supplies the methods. */
  implement<const F extends Fields>(fields: F): BaseClass<M, F>;
  /** The object itself, typed with every method, those that it has by default too. */
  of(object: Implementer<M>): Value<InterfaceSchema<M>>;
}

/**
 * `name` is what error messages call it.
 *
 * @example
 * const Wind = defineInterface({ at: method([vec3], vec3) });
 *
 * class Steady extends Wind.implement({ velocity: vec3 }) {
 *   at(): Vec3 {
 *     'use kernel';
 *     return this.velocity;
 *   }
 * }
 */
export function defineInterface<const M extends Methods>(
  methods: M,
  { name }: { readonly name?: string } = {},
): Interface<M> {
  if (typeof methods !== 'object' || methods === null || Array.isArray(methods)) {
    throw new TypeError(
      `defineInterface takes an object of methods, such as { at: method([vec3], vec3) }, not ${describe(methods)}`,
    );
  }
  for (const [key, entry] of Object.entries(methods)) {
    if (entry?.kind !== 'method')
      throw new TypeError(`the interface's '${key}' must come from method(args, result), not be ${describe(entry)}`);
    if (RESERVED_NAMES.includes(key)) throw new TypeError(`a method cannot be named '${key}': every object has that`);
  }
  const schema: Interface<M> = Object.freeze<Interface<M>>({
    kind: 'interface',
    name: name ?? `defineInterface({ ${Object.keys(methods).join(', ')} })`,
    methods: Object.freeze({ ...methods }),
    implement: (fields) => createBaseClass(schema, struct(fields)),
    of(object) {
      requireImplementation(schema, object, () => 'the argument of `of`');
      return object as Value<InterfaceSchema<M>>;
    },
  });
  return schema;
}

/** A method's signature. With no result, it gives nothing. An argument that is a `method(...)` is a function. */
export function method<const Args extends MethodArguments, Result extends Schema | undefined = undefined>(
  args: Args,
  result?: Result,
): Method<Args, Result, false>;
/** A method that a class may leave out. The default is a kernel function, and calls other methods through `this`. */
export function method<const Args extends MethodArguments, Result extends Schema | undefined>(
  args: Args,
  result: Result,
  options: {
    readonly default: NoInfer<
      (this: never, ...args: Parameters<MethodOf<Method<Args, Result>>>) => ReturnType<MethodOf<Method<Args, Result>>>
    >;
  },
): Method<Args, Result, true>;
export function method(args: MethodArguments, result?: Schema, options: { readonly default?: unknown } = {}): Method {
  if (!Array.isArray(args))
    throw new TypeError(`method takes an array of its arguments' schemas, such as [vec3], not ${describe(args)}`);
  for (const [k, arg] of args.entries()) if (arg?.kind !== 'method') requireSchema(arg, `a method's argument ${k + 1}`);
  if (result !== undefined) requireSchema(result, "a method's result");
  const fallback = options.default;
  if (fallback !== undefined && typeof fallback !== 'function')
    throw new TypeError(`a method's default must be a kernel function, not ${describe(fallback)}`);
  const optional = fallback !== undefined;
  return Object.freeze({ kind: 'method', args: Object.freeze([...args]), result, optional, default: fallback });
}
