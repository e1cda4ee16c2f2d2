/** Converts between columns and the host's forms: objects, and *flat* arrays that list each element's scalars in turn. */

import { type CollectionSchema, isCollection } from './collection.ts';
import {
  ARRAY_CLASS,
  type Column,
  columnsOf,
  type LayoutNode,
  type LinkNode,
  type Storage,
  type TypedArray,
} from './layout.ts';
import { requireImplementation, type Target, VirtualObject } from './objects.ts';
import { describe, type InterfaceSchema, isClassSchema } from './schema.ts';

/** The data of some columns, for a run of elements. */
export type Columns = ReadonlyMap<Column, TypedArray>;

/** What the host gives for an interface. */
export type Held = Target | VirtualObject;

/** The objects that go with some columns, entry by entry. A link's columns are filled in only when a run needs them. */
export type Objects = Map<LinkNode, Held[]>;

export interface Packed {
  readonly count: number;
  readonly columns: Columns;
  readonly objects?: Objects;
}

const RANGES: Partial<Record<Storage, readonly [number, number]>> = {
  i32: [-(2 ** 31), 2 ** 31 - 1],
  u32: [0, 2 ** 32 - 1],
  u16: [0, 65535],
  u8: [0, 255],
  bool: [0, 1],
};

export function createColumns(node: LayoutNode, count: number): Columns {
  return new Map(columnsOf(node).map((column) => [column, new ARRAY_CLASS[column.storage](count * column.width)]));
}

/** Checks and copies host contents, given as an array of values or as a flat typed array. */
export function packContents(node: LayoutNode, contents: unknown, name: string): Packed {
  if (!Array.isArray(contents) && !holdsNumbers(contents)) {
    throw new TypeError(`${name} must be an array or a typed array of numbers, not ${describe(contents)}`);
  }
  const items = contents as ArrayLike<unknown>;
  if (ArrayBuffer.isView(contents)) return packFlat(node, items as ArrayLike<number>, name);
  const columns = createColumns(node, items.length);
  const objects: Objects = new Map();
  for (let i = 0; i < items.length; i++) packValue(node, columns, i, items[i], () => `${name}[${i}]`, objects);
  return { count: items.length, columns, objects };
}

/** Checks one host value and writes it as element `index`. */
export function packValue(
  node: LayoutNode,
  columns: Columns,
  index: number,
  value: unknown,
  name: () => string,
  objects?: Objects,
): void {
  if (node.kind === 'scalar') {
    if (!fits(node.column.storage, value)) throw misfit(node.column.storage, value, name());
    (columns.get(node.column) as TypedArray)[index] = Number(value);
  } else if (node.kind === 'link') {
    if (!(value instanceof VirtualObject && value.interface === node.schema))
      requireImplementation(node.schema as InterfaceSchema, value, name);
    const entries = objects?.get(node) ?? [];
    entries[index] = value as Held;
    objects?.set(node, entries);
  } else if (node.kind === 'array') {
    const { length } = node.schema;
    const items = value as ArrayLike<unknown> | undefined;
    if (items?.length !== length)
      throw new TypeError(`${name()} must be an array of ${length}, not ${describe(value)}`);
    for (let k = 0; k < length; k++)
      packValue(node.element, columns, index * length + k, items[k], () => `${name()}[${k}]`, objects);
  } else {
    if (isCollection(node.schema)) value = collectionOf(node.schema, value, name);
    if (typeof value !== 'object' || value === null || Array.isArray(value)) {
      throw new TypeError(
        `${name()} must be an object with ${[...node.fields.keys()].join(', ')}, not ${describe(value)}`,
      );
    }
    for (const [key, field] of node.fields) {
      packValue(field, columns, index, (value as Record<string, unknown>)[key], () => `${name()}.${key}`, objects);
    }
  }
}

/** A copy of the same schema goes as it is, and anything else that can be iterated fills a new one. */
function collectionOf(schema: CollectionSchema, value: unknown, name: () => string): unknown {
  if (!(Symbol.iterator in Object(value)))
    throw new TypeError(`${name()} must be an array, a Map or a copy of ${schema.name}, not ${describe(value)}`);
  const isCopy = (value as Record<symbol, unknown>)[Symbol.toStringTag] === schema.name;
  return isCopy ? value : schema.create(value as Iterable<unknown>);
}

/** A copy of element `index`, as the host sees it. */
export function unpackValue(node: LayoutNode, columns: Columns, index: number, objects?: Objects): unknown {
  if (node.kind === 'link') return objects?.get(node)?.[index];
  if (node.kind === 'scalar') {
    const value = (columns.get(node.column) as TypedArray)[index];
    return node.column.storage === 'bool' ? value !== 0 : value;
  }
  if (node.kind === 'array') {
    const { length } = node.schema;
    return Array.from({ length }, (_, k) => unpackValue(node.element, columns, index * length + k, objects));
  }
  const entries = Array.from(node.fields, ([key, field]) => [key, unpackValue(field, columns, index, objects)]);
  if (isCollection(node.schema))
    return Object.assign(Object.create(node.schema.behaviour.prototype), Object.fromEntries(entries));
  if (!isClassSchema(node.schema)) return Object.fromEntries(entries);
  return new node.schema.valueClass(...(entries.map(([, value]) => value) as never[]));
}

export function unpackFlat(node: LayoutNode, columns: Columns, count: number, into?: TypedArray): TypedArray {
  const scalars = scalarsOf(node, 0);
  const { length } = scalars;
  if (into && !holdsNumbers(into))
    throw new TypeError(`the array to read into must be a typed array of numbers, not ${describe(into)}`);
  if (into && into.length !== count * length) {
    throw new RangeError(`the array to read into has length ${into.length}, and must have ${count * length}`);
  }
  const [storage, ...others] = new Set(scalars.map(({ column }) => column.storage));
  const flat = into ?? new ARRAY_CLASS[storage && others.length === 0 ? storage : 'f64'](count * length);
  for (const [at, { column, entry }] of scalars.entries()) {
    const data = columns.get(column) as TypedArray;
    if (length === 1) flat.set(data.subarray(0, count));
    else for (let i = 0; i < count; i++) flat[i * length + at] = data[i * column.width + entry];
  }
  return flat;
}

function packFlat(node: LayoutNode, flat: ArrayLike<number>, name: string): Packed {
  const scalars = scalarsOf(node, 0);
  const { length } = scalars;
  const count = flat.length / length;
  if (!Number.isInteger(count)) {
    throw new RangeError(`${name} has ${flat.length} numbers, which is not a multiple of the ${length} in one element`);
  }
  const columns = createColumns(node, count);
  for (const [at, { column, entry }] of scalars.entries()) {
    const data = columns.get(column) as TypedArray;
    const { storage, width } = column;
    const safe = !RANGES[storage] || (storage !== 'bool' && flat instanceof ARRAY_CLASS[storage]);
    for (let i = 0; !safe && i < count; i++) {
      if (!fits(storage, flat[i * length + at]))
        throw misfit(storage, flat[i * length + at], `${name}[${i * length + at}]`);
    }
    if (length === 1) data.set(flat);
    else for (let i = 0; i < count; i++) data[i * width + entry] = flat[i * length + at];
  }
  return { count, columns };
}

/** One element's scalars in flat order, each as its column and its entry among that column's `width`. */
function scalarsOf(node: LayoutNode, entry: number): { column: Column; entry: number }[] {
  if (node.kind === 'scalar') return [{ column: node.column, entry }];
  if (node.kind === 'link')
    throw new TypeError('a typed array cannot hold objects: read or write this buffer as an array of values');
  if (node.kind === 'struct') return [...node.fields.values()].flatMap((field) => scalarsOf(field, entry));
  const { length } = node.schema;
  return Array.from({ length }, (_, k) => scalarsOf(node.element, entry * length + k)).flat();
}

function holdsNumbers(value: unknown): boolean {
  return ArrayBuffer.isView(value) && ![DataView, BigInt64Array, BigUint64Array].some((type) => value instanceof type);
}

export function fits(storage: Storage, value: unknown): boolean {
  if (typeof value !== 'number') return storage === 'bool' && typeof value === 'boolean';
  const range = RANGES[storage];
  return !range || (Number.isInteger(value) && value >= range[0] && value <= range[1]);
}

export function misfit(storage: Storage, value: unknown, name: string): TypeError {
  const range = RANGES[storage];
  const wanted =
    storage === 'bool' ? 'true or false' : range ? `a whole number from ${range.join(' to ')}` : 'a number';
  return new TypeError(`${name} must be ${wanted}, not ${describe(value)}`);
}
