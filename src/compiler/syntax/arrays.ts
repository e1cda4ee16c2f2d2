/** The methods of local arrays. Their lengths are known while compiling, so each is unrolled. */

import { createArray } from './cells.ts';
import type { Context } from './context.ts';
import { fixedLength, getMember, itemsOf, requireShort, setMember } from './members.ts';
import { toCondition } from './numbers.ts';
import { lowerChoice } from './regions.ts';
import { isArray, type KernelValue, known, UNDEFINED } from './values.ts';

export type Builtin = (context: Context, args: readonly KernelValue[], self: KernelValue) => KernelValue;

const NAME = 'the array';

function indicesOf(context: Context, array: KernelValue): number[] {
  return Array.from({ length: fixedLength(context, array, NAME) }, (_, k) => k);
}

function visit(
  context: Context,
  array: KernelValue,
  k: number,
  callback: KernelValue,
  ...first: KernelValue[]
): KernelValue {
  return context.along(`#${k}`, () =>
    context.call(callback, [...first, getMember(context, array, known(k), NAME), known(k), array]),
  );
}

function withLength(context: Context, length: KernelValue = UNDEFINED): KernelValue {
  if (length.kind !== 'static' || !Number.isInteger(length.value) || (length.value as number) < 0) {
    context.refuse(
      "a local array's length must be a whole number that is known while compiling",
      'Use a literal or a captured const.',
    );
  }
  return createArray(
    context,
    Array.from({ length: requireShort(context, length.value as number) }, () => UNDEFINED),
  );
}

const map: Builtin = (context, [callback], array) =>
  createArray(
    context,
    indicesOf(context, array).map((k) => visit(context, array, k, callback)),
  );

const search =
  (stopsAt: boolean): Builtin =>
  (context, [callback], array) => {
    const from = (k: number): KernelValue => {
      if (k === fixedLength(context, array, NAME)) return known(!stopsAt);
      const [stop, goOn] = [() => known(stopsAt), () => from(k + 1)];
      return lowerChoice(
        context,
        toCondition(context, visit(context, array, k, callback)),
        stopsAt ? stop : goOn,
        stopsAt ? goOn : stop,
      );
    };
    return from(0);
  };

export const ARRAY_FUNCTIONS: ReadonlyMap<unknown, Builtin> = new Map<unknown, Builtin>([
  [Array, (context, args) => (args.length === 1 ? withLength(context, args[0]) : createArray(context, args))],
  [
    Array.from,
    (context, [source, callback]) => {
      const array = context.along('from', () =>
        isArray(source)
          ? createArray(context, itemsOf(context, source, NAME))
          : withLength(context, getMember(context, source, 'length', 'the source')),
      );
      return callback ? map(context, [callback], array) : array;
    },
  ],
  [Array.prototype.map, map],
  [Array.prototype.some, search(true)],
  [Array.prototype.every, search(false)],
  [
    Array.prototype.forEach,
    (context, args, array) => {
      map(context, args, array);
      return UNDEFINED;
    },
  ],
  [
    Array.prototype.reduce,
    (context, [callback, first], array) => {
      const indices = indicesOf(context, array);
      const start = first ?? getMember(context, array, known(indices.shift() ?? 0), NAME);
      return indices.reduce((total, k) => visit(context, array, k, callback, total), start);
    },
  ],
  [
    Array.prototype.fill,
    (context, [value, ...range], array) => {
      if (range.length > 0) context.refuse('fill takes no range in a kernel', 'Use a loop.');
      const indices = indicesOf(context, array);
      // The entries of a new array start with this value, so they are never unset.
      if (array.kind === 'aggregate' && array.createdAt === context.now() - 1)
        return createArray(
          context,
          indices.map(() => value),
        );
      for (const k of indices) setMember(context, array, known(k), NAME, value);
      return array;
    },
  ],
]);
