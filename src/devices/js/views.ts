/**
 * A *view* makes columns look like the arrays and objects that a kernel's function expects. Scalars and vectors are
 * read as values. A struct or a fixed array is a reference, whose reads and writes go to the columns.
 */

import { type CollectionSchema, isCollection, nameParts } from '../../data/collection.ts';
import type { Columns } from '../../data/columns.ts';
import type { LayoutNode, LinkNode, StructNode, TypedArray } from '../../data/layout.ts';
import { isClassSchema } from '../../data/schema.ts';
import { BadIndex } from './failure.ts';

/** Reads and writes one node of a layout, by the index of its entries. */
export interface Accessor {
  get(index: number): unknown;
  set(index: number, value: unknown): void;
}

/** Gives the object or the list that a link's two words stand for. */
export type Follow = (link: LinkNode, head: number, at: number) => object;

type Parts = Readonly<Record<string | number, unknown>>;

/** Node shows a proxy's target, unless that has a method under this symbol. */
const INSPECT = Symbol.for('nodejs.util.inspect.custom');

/** The parameter that some columns belong to. */
export interface Origin {
  readonly name: string;
  readonly mode: string;
  readonly tiled?: boolean;
  readonly tile?: number;
}

export function accessorOf(node: LayoutNode, columns: Columns, origin?: Origin, follow?: Follow): Accessor {
  if (node.kind === 'link') {
    const [heads, starts] = [node.head, node.at].map((column) => columns.get(column) as TypedArray);
    return { get: (index) => follow?.(node, heads[index], starts[index]), set() {} };
  }
  if (node.kind === 'scalar') {
    const data = columns.get(node.column) as TypedArray;
    const isBoolean = node.column.storage === 'bool';
    return {
      get: isBoolean ? (index) => data[index] !== 0 : (index) => data[index],
      set(index, value) {
        data[index] = isBoolean ? Number(Boolean(value)) : (value as number);
      },
    };
  }
  if (node.kind === 'array') {
    const { length } = node.schema;
    const element = accessorOf(node.element, columns, origin, follow);
    return {
      get: (index) => arrayView(element, index * length, length),
      set(index, value) {
        const items = detach(node, value) as Parts;
        for (let k = 0; k < length; k++) element.set(index * length + k, items[k]);
      },
    };
  }
  const fields = new Map(Array.from(node.fields, ([key, field]) => [key, accessorOf(field, columns, origin, follow)]));
  const { schema } = node;
  const parts = [...fields.values()];
  // Where it is atomic, a vector is a reference too, as it must be for `forces[k].x += 1`.
  const atomic = origin?.mode === 'atomic' && !node.owned;
  const guarded = atomic && !(origin.tiled && node.owned === undefined);
  const handler = isCollection(schema) ? collectionHandler(node, fields, atomic, origin) : undefined;
  return {
    get:
      isClassSchema(schema) && !guarded
        ? (index) => new schema.valueClass(...(parts.map((part) => part.get(index)) as never[]))
        : structView(fields, handler),
    set(index, value) {
      const source = detach(node, value) as Parts;
      for (const [key, field] of fields) field.set(index, source[key]);
    },
  };
}

/** Gives the reference to each index's struct. */
export function structView(fields: ReadonlyMap<string, Accessor>, handler = structHandler(fields)): Accessor['get'] {
  return (index) => new Proxy(new StructTarget(index), handler);
}

/** What an array's view knows of the parameter that it stands for. */
export interface Parameter {
  readonly name: string;
  /** The only index that the running invocation may use, where just the device can tell. */
  readonly owner?: { readonly index: number };
  readonly columns?: Columns;
}

const COLUMNS = Symbol('columns');

/** What lies behind the view of a buffer. */
export function columnsIn(view: object): Columns {
  return (view as { [COLUMNS]: Columns })[COLUMNS];
}

/** The entries from `first` on, as an array that checks its indices. A fixed array has no `parameter`. */
export function arrayView(element: Accessor, first: number, length: number, parameter?: Parameter): object {
  return new Proxy(ARRAY_TARGET, new ArrayHandler(element, first, length, parameter));
}

const ARRAY_TARGET: unknown[] = Object.assign([], {
  [INSPECT](this: unknown[]): unknown[] {
    return [...this];
  },
});

class ArrayHandler implements ProxyHandler<unknown[]> {
  private readonly element: Accessor;
  private readonly first: number;
  private readonly length: number;
  private readonly parameter: Parameter | undefined;

  constructor(element: Accessor, first: number, length: number, parameter?: Parameter) {
    this.element = element;
    this.first = first;
    this.length = length;
    this.parameter = parameter;
  }

  get(target: unknown[], key: string | symbol): unknown {
    if (key === 'length') return this.length;
    if (key === COLUMNS) return this.parameter?.columns;
    if (typeof key === 'symbol' || (Number.isNaN(+key) && key in target)) return Reflect.get(target, key);
    return this.element.get(this.checked(+key));
  }

  set(_: unknown[], key: string, value: unknown): boolean {
    this.element.set(this.checked(+key), value);
    return true;
  }

  /** `map` and its like skip the indices that an array does not have. */
  has(target: unknown[], key: string | symbol): boolean {
    return key in target || (typeof key === 'string' && this.holds(+key));
  }

  private holds(index: number): boolean {
    return index >>> 0 === index && index < this.length;
  }

  private checked(index: number): number {
    const { parameter } = this;
    if (parameter?.owner && parameter.owner.index !== index)
      throw new BadIndex('notOwned', parameter.name, index, parameter.owner.index);
    if (!this.holds(index)) throw new BadIndex('outOfRange', parameter?.name, index, this.length);
    return this.first + index;
  }
}

class StructTarget {
  readonly index: number;

  constructor(index: number) {
    this.index = index;
  }

  [INSPECT](this: Parts): object {
    return { ...this };
  }
}

/** Getters on a prototype would be faster, but a spread copies only an object's own properties. */
function structHandler(fields: ReadonlyMap<string | symbol, Accessor>): ProxyHandler<StructTarget> {
  return {
    get: ({ index }, key) => fields.get(key)?.get(index),
    set({ index }, key, value) {
      fields.get(key)?.set(index, value);
      return fields.has(key);
    },
    has: (_, key) => fields.has(key),
    ownKeys: () => [...fields.keys()],
    getOwnPropertyDescriptor: (_, key) =>
      fields.has(key) ? { configurable: true, enumerable: true, writable: true } : undefined,
  };
}

function collectionHandler(
  { schema, width, path }: StructNode,
  fields: ReadonlyMap<string | symbol, Accessor>,
  shared: boolean,
  { name, mode, tile }: Origin = { name: 'a collection', mode: 'value' },
): ProxyHandler<StructTarget> {
  const { prototype, sharedMethods } = (schema as CollectionSchema).behaviour;
  return {
    ...structHandler(fields),
    get({ index }, key, self) {
      if (fields.has(key)) return fields.get(key)?.get(index);
      if (key === 'toString')
        return () => nameParts(name, mode === 'value' ? undefined : Math.floor(index / width), path, tile).join('');
      const method = shared ? sharedMethods[key as string] : undefined;
      return method ? (...args: never[]) => method(self as never, ...args) : Reflect.get(prototype, key, self);
    },
  };
}

/** A copy that refers to no buffer: a value may be made of parts of the element that it replaces. */
function detach(node: LayoutNode, value: unknown): unknown {
  if (node.kind === 'scalar' || node.kind === 'link' || (node.kind === 'struct' && isClassSchema(node.schema)))
    return value;
  const parts = value as Parts;
  if (node.kind === 'array')
    return Array.from({ length: node.schema.length }, (_, k) => detach(node.element, parts[k]));
  const copy: Record<string, unknown> = {};
  for (const [key, field] of node.fields) copy[key] = detach(field, parts[key]);
  return copy;
}
