/** The compiled forms of the functions in `collection-intrinsics.ts`. */

import { copyOf, fetchAdd, fillIfZero, put, replace, wipe } from '../collection-intrinsics.ts';
import type { Builtin } from './arrays.ts';
import { createAggregate } from './cells.ts';
import type { Context } from './context.ts';
import { copyInto, getMember, type Key, keysOf, referenceTo, requireShort, writeReference } from './members.ts';
import { toNumber } from './numbers.ts';
import { storeScalar, updateAtomically } from './references.ts';
import { countTo } from './regions.ts';
import { isArray, type KernelValue, known, type Reference, scalar, UNDEFINED } from './values.ts';

function placeOf(context: Context, holder: KernelValue, key: KernelValue): Reference {
  const part = key.kind === 'static' && typeof key.value === 'string' ? key.value : toNumber(context, key);
  return { ...(referenceTo(context, holder, part, 'the collection', 'write') as Reference), vouched: true };
}

function clear(context: Context, place: Reference): void {
  const { node } = place;
  if (node.kind === 'scalar') storeScalar(context, place, node.column, known(0));
  else if (node.kind === 'struct') for (const field of node.fields.values()) clear(context, { ...place, node: field });
  else if (node.kind === 'array') {
    countTo(context, context.builder.constant('i32', node.schema.length), (index) => {
      clear(context, placeOf(context, place, scalar(index)));
      return true;
    });
  }
}

function detach(context: Context, value: KernelValue): KernelValue {
  if (value.kind !== 'reference') return value;
  const names = keysOf(context, value, 'the value');
  requireShort(context, names.length);
  const parts = names.map((name) => {
    const key: Key = isArray(value) ? known(Number(name)) : name;
    return [name, context.along(name, () => detach(context, getMember(context, value, key, 'the value')))] as const;
  });
  return createAggregate(context, isArray(value) ? Array.prototype : Object.prototype, parts);
}

const writing =
  (write: (context: Context, place: Reference, value: KernelValue) => void): Builtin =>
  (context, [holder, key, value = UNDEFINED]) => {
    write(context, placeOf(context, holder, key), value);
    return UNDEFINED;
  };

export const COLLECTION_FUNCTIONS: ReadonlyMap<unknown, Builtin> = new Map<unknown, Builtin>([
  [
    fetchAdd,
    (context, [holder, key, amount]) => updateAtomically(context, placeOf(context, holder, key), 'add', amount),
  ],
  [
    fillIfZero,
    (context, [holder, key, word]) => updateAtomically(context, placeOf(context, holder, key), 'fill', word),
  ],
  [put, writing(copyInto)],
  [replace, writing(writeReference)],
  [wipe, writing(clear)],
  [copyOf, (context, [value]) => detach(context, value)],
]);
