/**
 * When the device decides which value something has, that value must live in IR variables. Its *shape* says which:
 * one for each number, and one for each reference's index. Two values can meet if their shapes join.
 */

import type { LayoutNode } from '../../data/layout.ts';
import type { Binding, Type } from '../ir.ts';
import type { Context } from './context.ts';
import { irTypeOf, type NumberType, widerOf } from './numbers.ts';
import type { KernelValue } from './values.ts';

export type Shape = { readonly maybeUnset?: boolean; readonly name: string } & (
  | { readonly kind: 'unset' | 'boolean' }
  | { readonly kind: 'number'; readonly type: NumberType }
  | { readonly kind: 'aggregate'; readonly prototype: object; readonly parts: ReadonlyMap<string, Shape> }
  | { readonly kind: 'reference'; readonly binding: Binding; readonly node: LayoutNode }
  /** What exists only while compiling, such as a function, joins only with itself. */
  | { readonly kind: 'fixed'; readonly value: KernelValue }
);

/** The shape that holds both. It is `a` itself if `a` already does. */
export function joinShapes(context: Context, a: Shape, b: Shape): Shape {
  if (a.kind === 'unset') return b.kind === 'unset' ? a : { ...b, maybeUnset: true };
  const joined = b.kind === 'unset' ? a : joinSet(context, a, b);
  return (b.kind === 'unset' || b.maybeUnset) && !joined.maybeUnset ? { ...joined, maybeUnset: true } : joined;
}

/** The types of a shape's variables, in order. */
export function typesOf(context: Context, shape: Shape): Type[] {
  if (shape.kind === 'aggregate') return [...shape.parts.values()].flatMap((part) => typesOf(context, part));
  if (shape.kind === 'reference') return shape.binding.mode === 'incoming' ? ['i32', 'i32'] : ['i32'];
  if (shape.kind === 'number') return [irTypeOf(context, shape.type)];
  return shape.kind === 'boolean' ? ['bool'] : [];
}

function joinSet(context: Context, a: Shape, b: Shape): Shape {
  if (a.kind === 'boolean' && b.kind === 'boolean') return a;
  if (a.kind === 'number' && b.kind === 'number') {
    const type = widerOf(a.type, b.type);
    return type === a.type ? a : { ...a, type };
  }
  if (a.kind === 'reference' && b.kind === 'reference') {
    if (a.binding === b.binding && a.node === b.node) return a;
    context.refuse(
      'cannot choose at run time between parts of different buffers',
      'Choose between copies, as in { ...a[i] }, or between their fields.',
    );
  }
  if (a.kind === 'fixed' && b.kind === 'fixed') {
    if (
      a.value === b.value ||
      (a.value.kind === 'static' && b.value.kind === 'static' && a.value.value === b.value.value)
    )
      return a;
    context.refuse(`cannot choose ${a.name} at run time`, 'Use each one in its own branch of an if.');
  }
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
