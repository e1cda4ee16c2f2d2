/**
 * The front end runs a kernel's syntax tree at compile time. A *kernel value* is what an expression gives it: either
 * something known now, or a description in terms of IR values that are known only on the device.
 */

import type { Function as FunctionNode } from 'estree';
import type { Capture } from '../../capture/captured.ts';
import { isCollection } from '../../data/collection.ts';
import type { Column, LayoutNode, LinkNode, StructNode } from '../../data/layout.ts';
import type { Mix } from '../../data/mix.ts';
import type { Implementation } from '../../data/objects.ts';
import type { InterfaceSchema } from '../../data/schema.ts';
import type { Binding, Detail, Site, Value, Variable } from '../ir.ts';
import type { OperationName } from '../operations.ts';
import type { Context } from './context.ts';
import type { Shape } from './shapes.ts';

/** A value of the host: a literal, or something captured. */
export interface Static {
  readonly kind: 'static';
  readonly value: unknown;
}

interface MaybeUnset {
  /** Where JavaScript might have `undefined` or `null` in its place: which, and whether it has. */
  readonly unset?: { readonly as: undefined | null; readonly when: Value };
}

/** A number or a boolean. */
export interface Scalar extends MaybeUnset {
  readonly kind: 'scalar';
  readonly value: Value;
  /** An f64 that holds a whole number. It is exact, and yields to the float that it meets, as an integer does. */
  readonly whole?: boolean;
  /** For an integer that may have wrapped: its true value as an f64, which costs nothing unless it is used. */
  readonly exact?: Value;
  /** For an integer that holds a product with a small constant: how it was made, so that it can be redone in f64. */
  readonly recipe?: { readonly name: OperationName; readonly operands: readonly Numeric[] };
  /** The factors, while a sum may still fuse with this product. */
  readonly product?: readonly [Value, Value];
  /** The whole numbers that were divided, so that rounding the result can be exact. */
  readonly ratio?: readonly [Numeric, Numeric];
  /** An integer quotient or remainder is 0 where JavaScript has an infinity or NaN: when `byZero`, it has `instead`. */
  readonly division?: { readonly byZero: Value; readonly instead: Value; readonly site: Site };
}

export type Numeric = Scalar | (Static & { readonly value: number });

/** A place that holds a kernel value: a local, a property or an array's entry. */
export interface Cell {
  /** Names the same cell in each pass over the kernel. */
  readonly key: string;
  readonly createdAt: number;
  held:
    | KernelValue
    | { readonly kind: 'variables'; readonly shape: Shape; readonly variables: readonly Variable[] }
    /** It stands for whichever of other cells a run-time index picks. */
    | { readonly kind: 'picked'; readonly index: Value; readonly among: readonly Cell[] };
}

/** An object, array, vector or matrix. It has no address: each part is a cell. */
export interface Aggregate extends MaybeUnset {
  readonly kind: 'aggregate';
  /** `Object.prototype`, `Array.prototype`, or that of an immutable class. */
  readonly prototype: object;
  readonly cells: ReadonlyMap<string, Cell>;
  createdAt: number;
  writtenAt?: number;
  /** A run-time choice has copied it, or it is such a copy, so that a write would miss its other name. */
  copied?: boolean;
  /** The objects that it stands for, if a run-time index picked it from an array. */
  readonly among?: readonly Aggregate[];
}

export interface Closure {
  readonly kind: 'closure';
  readonly node: FunctionNode;
  readonly environment: Environment;
}

export interface Builtin {
  readonly kind: 'builtin';
  readonly call: (args: readonly KernelValue[], self?: KernelValue) => KernelValue;
}

/** A buffer or a reduction. An `incoming` buffer is indexed by tile first. */
export interface BufferValue {
  readonly kind: 'buffer';
  readonly binding: Binding;
  readonly tile?: Value;
  readonly mix?: Mix;
}

/** Part of an element in a buffer, or of a record in the object heap. */
export interface Reference extends MaybeUnset {
  readonly kind: 'reference';
  readonly binding: Binding;
  readonly tile?: Value;
  readonly node: LayoutNode;
  /** Counts entries of the columns under `node`. */
  readonly index: Value;
  readonly createdAt: number;
  readonly mix?: Mix;
  /** The word at which its record starts. */
  readonly base?: Value;
  /** Whether `base` is the same, and right, wherever in the kernel it is worked out. */
  readonly certain?: boolean;
  /** Whether a collection's method has made sure that no other worker is there. */
  readonly vouched?: boolean;
}

export type MemoryAccess = Extract<Detail, { kind: 'load' | 'store' | 'atomic' }>;

/** A node that has an *overlay* does not lie in columns, but somewhere in its buffer's words that the overlay knows. */
export interface Overlay {
  /** `reference[entry]`, for an entry in range. */
  entry(context: Context, reference: Reference, entry: Value): Reference;
  /** `args` has the column of words, and then the value to write if there is one. */
  access(context: Context, reference: Reference, column: Column, access: MemoryAccess, args: readonly Value[]): Value;
}

export function overlayOf({ node }: Reference): Overlay | undefined {
  return (node as { overlay?: Overlay }).overlay;
}

/** An object of an interface. */
export interface ObjectValue extends MaybeUnset {
  readonly kind: 'object';
  readonly schema: InterfaceSchema;
  readonly tag: Value;
  readonly at: Value;
  readonly mix: Mix;
  /** Whether it is one object for the whole launch, and surely there. */
  readonly certain: boolean;
  /** For `this`: its class. */
  readonly exact?: Implementation;
  /** For `super`: the prototype at which the search for a method starts. */
  readonly above?: object;
}

export type KernelValue = Static | Scalar | Aggregate | Closure | Builtin | BufferValue | Reference | ObjectValue;

export interface Environment {
  readonly parent?: Environment;
  /** The captured function whose source this code is in. */
  readonly capture: Capture;
  readonly locals: Map<string, Cell>;
}

export const UNDEFINED: Static = known(undefined);

export function known<T>(value: T): Static & { readonly value: T } {
  return { kind: 'static', value };
}

export function scalar(value: Value): Scalar {
  return { kind: 'scalar', value };
}

export function isArray(value: KernelValue): boolean {
  if (value.kind === 'static') return Array.isArray(value.value);
  if (value.kind === 'reference') return value.node.kind === 'array';
  return value.kind === 'aggregate' && value.prototype === Array.prototype;
}

export function isList(value: KernelValue): value is Reference & { readonly node: LinkNode } {
  return value.kind === 'reference' && value.node.kind === 'link' && value.node.schema.kind === 'list';
}

export function holdsCollection(value: KernelValue): value is Reference & { readonly node: StructNode } {
  return value.kind === 'reference' && isCollection(value.node.schema);
}

export function isPlain({ prototype }: Aggregate): boolean {
  return prototype === Object.prototype || prototype === Array.prototype;
}

/** The objects that a write to this one may change. */
export function originalsOf(object: Aggregate): readonly Aggregate[] {
  return object.among?.flatMap(originalsOf) ?? [object];
}

/** What `typeof` gives. */
export function typeOf(value: KernelValue): string {
  if (value.kind === 'static') return typeof value.value;
  if (value.kind === 'scalar') return value.value.type === 'bool' ? 'boolean' : 'number';
  return value.kind === 'closure' || value.kind === 'builtin' ? 'function' : 'object';
}

/** A value's kind, for an error message. */
export function kindOf(value: KernelValue): string {
  if (value.kind === 'static' && (value.value ?? null) === null) return String(value.value);
  if (value.kind === 'buffer') return 'a buffer';
  if (isArray(value)) return 'an array';
  if (value.kind === 'object') return `an object of ${value.exact?.name ?? value.schema.name}`;
  if (value.kind === 'reference' && isCollection(value.node.schema)) return 'a collection';
  if (value.kind === 'reference') return isList(value) ? 'a list' : 'a struct in a buffer';
  if (value.kind === 'aggregate' && !isPlain(value)) return `a ${value.prototype.constructor.name.toLowerCase()}`;
  return typeOf(value) === 'object' ? 'an object' : `a ${typeOf(value)}`;
}

/** A product that is given a name is rounded there, and fuses with no later sum. */
export function settled(value: KernelValue): KernelValue {
  return value.kind === 'scalar' && value.product ? { ...value, product: undefined } : value;
}
