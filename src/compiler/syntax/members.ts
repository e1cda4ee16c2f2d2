/** Properties and entries: `a.b` and `a[k]`, to read and to write, on every kind of kernel value. */

import { isReduction } from '../../data/access.ts';
import { columnsOf, type LayoutNode } from '../../data/layout.ts';
import { ARENA_ADVICE, isClassSchema } from '../../data/schema.ts';
import { fromHost, pick, pickedCell, readCell, refuseAlias, writeCell } from './cells.ts';
import { memberOf } from './collections.ts';
import { isStaticMethod, requireConstant } from './constants.ts';
import type { Context } from './context.ts';
import { toNumber } from './numbers.ts';
import { fieldsOf, methodOf } from './objects.ts';
import {
  checkIndex,
  elementOf,
  entryOf,
  lengthOf,
  listEntryOf,
  load,
  readReference,
  storedAs,
  storeScalar,
  timeOfPart,
} from './references.ts';
import { countTo } from './regions.ts';
import { assumeSet, requireSet } from './unset.ts';
import {
  type Aggregate,
  type BufferValue,
  type Cell,
  holdsCollection,
  isArray,
  isList,
  isPlain,
  type KernelValue,
  kindOf,
  known,
  type Numeric,
  originalsOf,
  type Reference,
  scalar,
  typeOf,
  UNDEFINED,
} from './values.ts';

/** A property's name, or an index. */
export type Key = string | Numeric;

/** A local array lives in registers, and a run-time index tests each entry, so long ones belong in a buffer. */
const LONGEST_ARRAY = 256;

const LONGEST_UNROLLED_COPY = 16;

/** `name` is the object's source text. With `optional`, a missing property is `undefined` and not an error. */
export function getMember(
  context: Context,
  object: KernelValue,
  key: Key,
  name: string,
  optional = false,
): KernelValue {
  const reference = referenceTo(context, object, key, name, 'read');
  if (reference) return reference.kind === 'buffer' ? reference : readReference(context, reference);
  if (object.kind === 'object' && typeof key === 'string') return methodOf(context, assumeSet(object), key, name);
  if (holdsCollection(object)) {
    if (typeof key === 'string') return memberOf(context, assumeSet(object) as Reference, key, name);
    context.refuse(`cannot index ${name}, which is a collection`, 'Use its methods, such as at(index) or get(key).');
  }
  if (object.kind === 'static' && !isStaticMethod(object.value, key)) requireConstant(context, object.value, name);
  if (typeof key !== 'string') return getEntry(context, object, key, name, optional);
  const found = findProperty(context, object, key);
  if (found || optional) return found ?? UNDEFINED;
  const keys = keysOf(context, object, name);
  const advice =
    object.kind === 'scalar' && key.length === 1
      ? 'An invocation gets { x, y } only from a launch over [nx, ny].'
      : isList(object)
        ? 'A list has a length, indices and for…of.'
        : keys.length > 0 && !isArray(object)
          ? `It has: ${keys.join(', ')}.`
          : 'Check the name, and the type of the value.';
  return context.refuse(`${name} is ${kindOf(object)}, and has no '${key}' in a kernel`, advice);
}

export function setMember(context: Context, object: KernelValue, key: Key, name: string, value: KernelValue): void {
  const reference = referenceTo(context, object, key, name, 'write');
  if (object.kind === 'object' || (object.kind === 'reference' && object.base))
    context.refuse(`cannot change ${name}: a kernel only reads an object`, 'Change its fields on the host.');
  if (reference?.kind === 'reference') {
    writeReference(context, reference, value);
    return;
  }
  if (object.kind !== 'aggregate') {
    context.refuse(
      `cannot change ${name}, which is ${kindOf(object)}${object.kind === 'static' ? ' of the host' : ''}`,
      'A kernel changes only its locals and its buffers.',
    );
  }
  if (!isPlain(object)) {
    context.refuse(
      `cannot change part of ${name}: ${kindOf(object)} is immutable`,
      `Assign a new one, as in ${name} = vec3(x, ${name}.y, ${name}.z).`,
    );
  }
  for (const original of originalsOf(object)) {
    if (original.copied) refuseAlias(context);
    original.writtenAt = context.now();
  }
  writeCell(context, cellOf(context, object, key, name), value, true);
}

/** Where `object[key]` lies in a buffer, if it does. */
export function referenceTo(
  context: Context,
  object: KernelValue,
  key: Key,
  name: string,
  use: 'read' | 'write',
): Reference | BufferValue | undefined {
  requireSet(context, object, name);
  if (object.kind === 'buffer') return typeof key === 'string' ? undefined : elementOf(context, object, key, use);
  if (object.kind === 'object') {
    const fields = object.above ? undefined : fieldsOf(context, object);
    return fields && referenceTo(context, fields, key, name, use);
  }
  if (object.kind !== 'reference') return undefined;
  if (typeof key !== 'string' && object.node.kind === 'link') return listEntryOf(context, assumeSet(object), key, name);
  if (typeof key !== 'string')
    return object.node.kind === 'array' ? entryOf(context, assumeSet(object), key, name) : undefined;
  const node = object.node.kind === 'struct' ? object.node.fields.get(key) : undefined;
  return node && { ...assumeSet(object), node, createdAt: timeOfPart(context, object), mix: object.mix?.part(key) };
}

/** The names that a spread copies. */
export function keysOf(context: Context, object: KernelValue, name: string): string[] {
  if (object.kind === 'aggregate') return [...object.cells.keys()];
  if (object.kind === 'static') return Object.keys(requireConstant(context, object.value, name));
  if (object.kind === 'object')
    context.refuse(`cannot take ${name} apart: it is ${kindOf(object)}`, 'Name each field.');
  if (object.kind !== 'reference' || object.node.kind === 'scalar' || object.node.kind === 'link') return [];
  const { node } = object;
  return node.kind === 'struct'
    ? [...node.fields.keys()]
    : Array.from({ length: node.schema.length }, (_, k) => String(k));
}

/** The entries of an array whose length is known now. */
export function itemsOf(context: Context, array: KernelValue, name: string): KernelValue[] {
  return Array.from({ length: fixedLength(context, array, name) }, (_, k) => getMember(context, array, known(k), name));
}

export function fixedLength(context: Context, array: KernelValue, name: string): number {
  if (!isArray(array))
    context.refuse(`expected an array of fixed length, and found ${kindOf(array)}`, 'Loop over its indices instead.');
  return requireShort(context, countEntries(context, array, name));
}

function countEntries(context: Context, array: KernelValue, name = 'the value'): number {
  const node = array.kind === 'reference' ? array.node : undefined;
  return node?.kind === 'array' ? node.schema.length : keysOf(context, array, name).length;
}

export function requireShort(context: Context, length: number): number {
  if (length <= LONGEST_ARRAY) return length;
  return context.refuse(
    `a local array holds at most ${LONGEST_ARRAY} entries, and this has ${length}`,
    'Pass it in a buffer.',
  );
}

export function writeReference(context: Context, reference: Reference, value: KernelValue): void {
  copyInto(context, reference, value);
  const { node } = reference;
  if (node.kind === 'scalar' || isClassSchema(node.schema)) return;
  const mark = (part: LayoutNode): void => {
    for (const key of [part, ...columnsOf(part)]) context.replacedAt.set(key, context.now());
    if (part.kind === 'array') mark(part.element);
    if (part.kind === 'struct') part.fields.forEach(mark);
  };
  mark(node);
}

export function copyInto(context: Context, reference: Reference, value: KernelValue): void {
  const stores: (() => void)[] = [];
  // Every part is read before any is written, since the value may refer to the same memory.
  const plan = (target: Reference, source: KernelValue): void => {
    const { node } = target;
    const part = (key: Key): [Reference, KernelValue] => [
      referenceTo(context, target, key, '', 'write') as Reference,
      getMember(context, source, key, 'the value'),
    ];
    if (node.kind === 'scalar') stores.push(() => storeScalar(context, target, node.column, source));
    else if (node.schema.kind === 'list') {
      context.refuse(
        `cannot assign a list in ${target.binding.name}: only the host sets its length`,
        `Assign its entries one by one. ${ARENA_ADVICE}`,
      );
    } else if (node.kind === 'link') {
      context.refuse(
        `cannot store an object in ${target.binding.name}: only the host puts objects in a buffer`,
        "Assign the element's other fields one by one, or store an index into a buffer of objects.",
      );
    } else if (node.kind === 'struct') for (const name of node.fields.keys()) plan(...part(name));
    else {
      const { length } = node.schema;
      if (!isArray(source) || countEntries(context, source) !== length) {
        context.refuse(`this must be an array of ${length} entries`, "A buffer's arrays keep their length.");
      }
      // A loop reads as it writes, so it is only for arrays that are apart or that are one and the same.
      const streams = source.kind === 'reference' && (source.binding !== target.binding || value.kind === 'reference');
      if (streams && length > LONGEST_UNROLLED_COPY) {
        stores.push(() =>
          countTo(context, context.builder.constant('i32', length), (index) => {
            copyInto(context, ...part(scalar(index)));
            return true;
          }),
        );
      } else for (let k = 0; k < requireShort(context, length); k++) plan(...part(known(k)));
    }
  };
  plan(reference, value);
  for (const store of stores) store();
}

function getEntry(context: Context, array: KernelValue, key: Numeric, name: string, optional: boolean): KernelValue {
  if (key.kind === 'static') {
    const found = findProperty(context, array, String(key.value));
    if (found || optional) return found ?? UNDEFINED;
  }
  const items = itemsOf(context, array, name);
  for (const item of items) {
    if (item.kind === 'static' && typeOf(item) === 'object')
      requireConstant(context, item.value, `an entry of ${name}`);
  }
  const index = checkIndex(context, key, context.builder.constant('i32', items.length), name);
  return items.length === 0 ? known(0) : pick(context, index, items);
}

function findProperty(context: Context, object: KernelValue, key: string): KernelValue | undefined {
  if (object.kind === 'static') {
    return key in (object.value as object)
      ? fromHost(context, (object.value as Record<string, unknown>)[key])
      : undefined;
  }
  if (object.kind === 'buffer') {
    if (!isReduction(object.binding.mode)) return key === 'length' ? scalar(lengthOf(context, object)) : undefined;
    return key === 'add'
      ? { kind: 'builtin', call: ([value]) => reduce(context, object, object.binding.layout.root, value) }
      : undefined;
  }
  if (isList(object) && key === 'length') return scalar(load(context, object, object.node.head));
  if (isArray(object) && key === 'length') return known(countEntries(context, object));
  const cell = object.kind === 'aggregate' ? object.cells.get(key) : undefined;
  if (cell) return readCell(context, cell);
  const prototype = isArray(object)
    ? Array.prototype
    : object.kind === 'aggregate' && !isPlain(object)
      ? object.prototype
      : undefined;
  return prototype && key in prototype ? known((prototype as Record<string, unknown>)[key]) : undefined;
}

function reduce(context: Context, buffer: BufferValue, node: LayoutNode, value: KernelValue = UNDEFINED): KernelValue {
  if (node.kind === 'struct') {
    for (const [name, field] of node.fields)
      reduce(context, buffer, field, getMember(context, value, name, 'the value'));
  } else if (node.kind === 'scalar') {
    const { column } = node;
    const args = [storedAs(context, column.storage === 'bool' ? value : toNumber(context, value), column.storage)];
    context.builder.emit({ kind: 'reduce', binding: buffer.binding, column }, { args });
  }
  return UNDEFINED;
}

function cellOf(context: Context, object: Aggregate, key: Key, name: string): Cell {
  const text = typeof key === 'string' ? key : key.kind === 'static' ? String(key.value) : undefined;
  const cell = text === undefined ? undefined : object.cells.get(text);
  if (cell) return cell;
  if (typeof key !== 'string' && isArray(object)) {
    const index = checkIndex(context, key, context.builder.constant('i32', object.cells.size), name);
    return pickedCell(index, [...object.cells.values()]);
  }
  return context.refuse(
    `cannot add ${text ? `'${text}'` : 'a property'} to ${name}: objects and arrays keep the parts that they were made with`,
    'Give it a first value where it is made.',
  );
}
