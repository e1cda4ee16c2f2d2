/**
 * When the device decides which value something has, that value must live in IR variables. Its *shape* says which:
 * one for each number, each reference's index and each value that may be unset. Two values can meet if their shapes join.
 */

import type { LayoutNode } from '../../data/layout.ts';
import type { Mix } from '../../data/mix.ts';
import type { InterfaceSchema } from '../../data/schema.ts';
import type { Binding, Type } from '../ir.ts';
import type { Context } from './context.ts';
import { irTypeOf, type NumberType, refuseString, widerOf } from './numbers.ts';
import type { KernelValue } from './values.ts';

export type Shape = { readonly unset?: { readonly as: undefined | null }; readonly name: string } & (
  | { readonly kind: 'unset' | 'boolean' }
  | { readonly kind: 'number'; readonly type: NumberType }
  | { readonly kind: 'aggregate'; readonly prototype: object; readonly parts: ReadonlyMap<string, Shape> }
  | { readonly kind: 'reference'; readonly binding: Binding; readonly node: LayoutNode; readonly mix?: Mix }
  | { readonly kind: 'object'; readonly schema: InterfaceSchema; readonly mix: Mix }
  /** What exists only while compiling, such as a function, joins only with itself. A table can `open` into its parts. */
  | { readonly kind: 'fixed'; readonly value: KernelValue; readonly open?: () => Shape }
);

/** The shape that holds both. It is `a` itself if `a` already does. */
export function joinShapes(context: Context, a: Shape, b: Shape): Shape {
  if (a.unset && b.unset && a.unset.as !== b.unset.as) {
    context.refuse('this is null on one path and undefined on another', 'Use one of the two.');
  }
  if (isSame(a, b)) return a;
  if (a.kind === 'fixed' && a.open) return joinShapes(context, a.open(), b);
  if (b.kind === 'fixed' && b.open) return joinShapes(context, a, b.open());
  const unset = a.unset ?? b.unset;
  const joined = b.kind === 'unset' ? a : a.kind === 'unset' ? b : joinSet(context, a, b);
  if (unset && joined.kind === 'fixed') refuseChoice(context, joined);
  return unset && !joined.unset ? { ...joined, unset } : joined;
}

/** The types of a shape's variables, in order. */
export function typesOf(context: Context, shape: Shape): Type[] {
  if (hasFlag(shape)) return ['bool', ...typesOf(context, { ...shape, unset: undefined })];
  if (shape.kind === 'aggregate') return [...shape.parts.values()].flatMap((part) => typesOf(context, part));
  if (shape.kind === 'reference')
    return shape.binding.mode === 'incoming' || shape.binding === context.heap ? ['i32', 'i32'] : ['i32'];
  if (shape.kind === 'object') return ['i32', 'i32'];
  if (shape.kind === 'number') return [irTypeOf(context, shape.type)];
  return shape.kind === 'boolean' ? ['bool'] : [];
}

/** Whether the shape's first variable says if the value is unset. */
export function hasFlag(shape: Shape): boolean {
  return shape.unset !== undefined && shape.kind !== 'unset';
}

function isSame(a: Shape, b: Shape): boolean {
  if (a.kind !== 'fixed' || b.kind !== 'fixed') return false;
  return (
    a.value === b.value || (a.value.kind === 'static' && b.value.kind === 'static' && a.value.value === b.value.value)
  );
}

function refuseChoice(context: Context, { name }: Shape): never {
  if (name === 'a string') refuseString(context);
  return context.refuse(`cannot choose ${name} at run time`, 'Use each one in its own branch of an if.');
}

function joinSet(context: Context, a: Shape, b: Shape): Shape {
  if (a.kind === 'boolean' && b.kind === 'boolean') return a;
  if (a.kind === 'number' && b.kind === 'number') {
    const type = widerOf(a.type, b.type);
    return type === a.type ? a : { ...a, type };
  }
  const mixed = <S extends { mix?: Mix }>(first: S, second: S): S => {
    const mix = first.mix && second.mix && first.mix.join(second.mix);
    return mix === first.mix ? first : { ...first, mix };
  };
  if (a.kind === 'object' && b.kind === 'object' && a.schema === b.schema) return mixed(a, b);
  if (a.kind === 'reference' && b.kind === 'reference') {
    if (a.binding === b.binding && a.node === b.node) return mixed(a, b);
    context.refuse(
      'cannot choose at run time between parts of different buffers',
      'Choose between copies, as in { ...a[i] }, or between their fields.',
    );
  }
  if (a.kind === 'fixed' && b.kind === 'fixed') refuseChoice(context, a);
  if (a.kind === 'aggregate' && b.kind === 'aggregate' && a.prototype === b.prototype) {
    if (a.parts.size !== b.parts.size || [...a.parts.keys()].some((key) => !b.parts.has(key))) {
      const [first, second] = [a, b].map(({ parts }) => `{ ${[...parts.keys()].join(', ')} }`);
      context.refuse(`this is ${first} on one path and ${second} on another`, 'Give it the same parts on every path.');
    }
    const parts = new Map(
      [...a.parts].map(([key, part]) => [key, joinShapes(context, part, b.parts.get(key) as Shape)]),
    );
    return [...parts].every(([key, part]) => part === a.parts.get(key)) ? a : { ...a, parts };
  }
  return context.refuse(
    `this is ${a.name} on one path and ${b.name} on another`,
    'Give it one kind of value on every path.',
  );
}
