/** An *access* declares what a kernel does with a buffer, so that the compiler can refuse code that could race. */

import { isCollection } from './collection.ts';
import {
  bool,
  type ReadonlyValue,
  requireSchema,
  type ScalarSchema,
  type Schema,
  type SharedValue,
  schemaName,
  type Value,
} from './schema.ts';

export type ReductionMode = 'sum' | 'min' | 'max' | 'any' | 'all';
export type BufferMode = 'input' | 'output' | 'inOut' | 'scatter' | 'atomic';
export type TileMode = 'local' | 'incoming' | 'scratch';
export type AccessMode = BufferMode | ReductionMode | TileMode;

export interface Access<Mode extends AccessMode = AccessMode, S extends Schema = Schema> {
  readonly kind: 'access';
  readonly mode: Mode;
  readonly schema: S;
  /** Whether a vertex has this access to its own tile's part of a tile buffer. */
  readonly tiled?: boolean;
}

/** A kernel's parameters by name. A bare schema is passed by value. */
export type Parameters = { readonly [name: string]: Access | Schema };

/** A buffer as a kernel sees it. */
export interface Elements<T> extends Iterable<T> {
  [index: number]: T;
  readonly length: number;
}

export interface ReadonlyElements<T> extends Iterable<T> {
  readonly [index: number]: T;
  readonly length: number;
}

/** A reduction as a kernel sees it. */
export interface Reduction<T> {
  add(value: T): void;
}

/** What the kernel's function receives for its parameters. */
export type KernelArguments<P extends Parameters> = {
  readonly [K in keyof P]: P[K] extends Access<infer Mode, infer S>
    ? Mode extends 'input'
      ? ReadonlyElements<ReadonlyValue<S>>
      : Mode extends 'incoming'
        ? ReadonlyElements<ReadonlyElements<ReadonlyValue<S>>>
        : Mode extends ReductionMode
          ? Reduction<Value<S>>
          : Elements<Mode extends 'atomic' ? SharedValue<S> : Value<S>>
    : ReadonlyValue<P[K]>;
};

type Declare<Mode extends AccessMode> = <S extends Schema>(schema: S) => Access<Mode, S>;

/** Read at any index. */
export const input: Declare<'input'> = declare('input');
/** Written at the invocation's own index only. */
export const output: Declare<'output'> = declare('output');
/** Read and written at the invocation's own index only. */
export const inOut: Declare<'inOut'> = declare('inOut');
/** Read and written at any index. The author vouches that no two invocations touch the same element. */
export const scatter: Declare<'scatter'> = declare('scatter');
/** Updated at any index by many invocations, as in `bins[k] += 1`. */
export const atomic: Declare<'atomic'> = declare('atomic');

/** Each `total.add(x)` joins a sum, which replaces element 0 of the buffer after the launch. */
export const sum: Declare<'sum'> = declare('sum');
/** The least of the values given to `add`. */
export const min: Declare<'min'> = declare('min');
/** The greatest of the values given to `add`. */
export const max: Declare<'max'> = declare('max');

/** Whether any value given to `add` was true. */
export function any(schema: ScalarSchema<'bool'> = bool): Access<'any', ScalarSchema<'bool'>> {
  return declare('any')(schema);
}

/** Whether every value given to `add` was true. */
export function all(schema: ScalarSchema<'bool'> = bool): Access<'all', ScalarSchema<'bool'>> {
  return declare('all')(schema);
}

/** In a vertex: its own tile's part of a tile buffer. */
export const local: Declare<'local'> = declare('local');
/** In a vertex: the mailboxes that other tiles filled in an earlier launch, read as `mail[peer][index]`. */
export const incoming: Declare<'incoming'> = declare('incoming');
/** In a vertex: working memory that keeps nothing between launches, so that one copy for each thread is enough. */
export const scratch: Declare<'scratch'> = declare('scratch');

export function isReduction(mode: string): mode is ReductionMode {
  return ['sum', 'min', 'max', 'any', 'all'].includes(mode);
}

export function isTileMode(mode: string): mode is TileMode {
  return ['local', 'incoming', 'scratch'].includes(mode);
}

/** Whether it is to a tile buffer, and not to one array. */
export function isTiled({ mode, tiled }: { readonly mode: string; readonly tiled?: boolean }): boolean {
  return tiled ?? isTileMode(mode);
}

function declare<Mode extends AccessMode>(mode: Mode): Declare<Mode> {
  return (schema) => {
    requireSchema(schema, `the argument of ${mode}(...)`);
    const allowed = allowedScalars(mode);
    const suits = (part: Schema): boolean => {
      if (part.kind === 'scalar') return allowed?.includes(part.scalar) ?? true;
      if (isCollection(part)) return !isReduction(mode);
      if (part.kind === 'array') return !isReduction(mode) && suits(part.element);
      return part.kind === 'struct' ? Object.values(part.fields).every(suits) : !allowed;
    };
    if (!suits(schema))
      throw new TypeError(`${mode}(...) takes ${allowed?.join(', ')} or structs of them, not ${schemaName(schema)}`);
    return Object.freeze({ kind: 'access', mode, schema });
  };
}

function allowedScalars(mode: AccessMode): string[] | undefined {
  if (mode === 'any' || mode === 'all') return ['bool'];
  return mode === 'atomic' || isReduction(mode) ? ['real', 'f32', 'f64', 'i32', 'u32'] : undefined;
}
