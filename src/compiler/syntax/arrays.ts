/** The methods of local arrays. Their lengths are known while compiling, so each is unrolled. */

import { createArray } from './cells.ts';
import type { Context } from './context.ts';
import { not } from './logic.ts';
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
  if (isOnHoles(context)) {
    context.refuse(
      'JavaScript skips the entries of Array(n), which are holes',
      'Use Array.from({ length: n }, (_, k) => ...).',
    );
  }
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

/** `found(k)` for the first entry that `matches`, or else `missing`. */
function search(
  context: Context,
  array: KernelValue,
  matches: (k: number) => KernelValue,
  found: (k: number) => KernelValue,
  missing: KernelValue,
): KernelValue {
  const length = fixedLength(context, array, NAME);
  const from = (k: number): KernelValue =>
    k === length
      ? missing
      : lowerChoice(
          context,
          toCondition(context, matches(k)),
          () => found(k),
          () => from(k + 1),
        );
  return from(0);
}

/** Whether the current call is of a method of `Array(n)`, which has only holes, and which nothing else names. */
function isOnHoles(context: Context): boolean {
  const { current } = context.frame;
  if (current.type !== 'CallExpression' || current.callee.type !== 'MemberExpression') return false;
  const { object } = current.callee;
  return object.type === 'CallExpression' && context.text(object.callee) === 'Array' && object.arguments.length === 1;
}

const METHODS = {
  map,
  forEach(context, args, array) {
    map(context, args, array);
    return UNDEFINED;
  },
  reduce(context, [callback, first], array) {
    const indices = indicesOf(context, array);
    const start = first ?? getMember(context, array, known(indices.shift() ?? 0), NAME);
    return indices.reduce((total, k) => visit(context, array, k, callback, total), start);
  },
  some: (context, [test], array) =>
    search(
      context,
      array,
      (k) => visit(context, array, k, test),
      () => known(true),
      known(false),
    ),
  every: (context, [test], array) =>
    search(
      context,
      array,
      (k) => not(context, visit(context, array, k, test)),
      () => known(false),
      known(true),
    ),
  findIndex: (context, [test], array) =>
    search(context, array, (k) => visit(context, array, k, test), known, known(-1)),
  entries(context, _, array) {
    const pair = (item: KernelValue, k: number): KernelValue =>
      context.along(k, () => createArray(context, [known(k), item]));
    return createArray(context, itemsOf(context, array, NAME).map(pair));
  },
  fill(context, [value, ...range], array) {
    if (range.length > 0) context.refuse('fill takes no range in a kernel', 'Use a loop.');
    const indices = indicesOf(context, array);
    // Entries that start with the value are never unset, and so need no flags.
    if (isOnHoles(context))
      return createArray(
        context,
        indices.map(() => value),
      );
    for (const k of indices) setMember(context, array, known(k), NAME, value);
    return array;
  },
} satisfies Record<string, Builtin>;

export const ARRAY_METHODS: readonly string[] = Object.keys(METHODS);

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
  ...Object.entries(METHODS).map(([name, method]) => [Array.prototype[name as keyof typeof METHODS], method] as const),
]);
