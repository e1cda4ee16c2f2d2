/**
 * A buffer is stored by field. Each scalar leaf of its schema is a *column*: a flat array with one entry for each
 * element, or `width` entries where the leaf lies inside fixed arrays. A *layout* says where the columns are.
 */

import { isCollection } from './collection.ts';
import type {
  ArraySchema,
  InterfaceSchema,
  ListSchema,
  Precision,
  ScalarName,
  ScalarSchema,
  Schema,
  StructSchema,
} from './schema.ts';

/** What a column holds, once the precision has settled `real`. */
export type Storage = Exclude<ScalarName, 'real'>;

export type TypedArray = Float32Array | Float64Array | Int32Array | Uint32Array | Uint16Array | Uint8Array;

interface TypedArrayClass {
  new (length: number): TypedArray;
  new (memory: ArrayBufferLike, offset: number, length: number): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
}

export const ARRAY_CLASS: Readonly<Record<Storage, TypedArrayClass>> = {
  f32: Float32Array,
  f64: Float64Array,
  i32: Int32Array,
  u32: Uint32Array,
  u16: Uint16Array,
  u8: Uint8Array,
  bool: Uint8Array,
};

export interface Column {
  readonly storage: Storage;
  readonly width: number;
  /** The field names that lead to it. */
  readonly path: readonly string[];
  /** The column starts at `offset` times the number of elements that there is room for. */
  offset: number;
}

/** An object or a list. `head` holds the object's tag or the list's length, and `at` its word in the object heap. */
export interface LinkNode {
  readonly kind: 'link';
  readonly schema: InterfaceSchema | ListSchema;
  readonly head: Column;
  readonly at: Column;
}

/** Its `width` and `path` are as a column's. */
export interface StructNode extends Pick<Column, 'width' | 'path'> {
  readonly kind: 'struct';
  readonly schema: StructSchema;
  readonly fields: ReadonlyMap<string, LayoutNode>;
}

/** The schema's tree, with a column at each leaf. */
export type LayoutNode = (
  | LinkNode
  | StructNode
  | { readonly kind: 'scalar'; readonly schema: ScalarSchema; readonly column: Column }
  | { readonly kind: 'array'; readonly schema: ArraySchema; readonly element: LayoutNode }
) & {
  /** Whether it lies in a collection whose methods keep workers apart, so that it needs no atomics. Outside any collection, it is undefined. */
  readonly owned?: boolean;
};

export interface Layout {
  readonly root: LayoutNode;
  readonly columns: readonly Column[];
  readonly links: readonly LinkNode[];
  /** The collections that workers can share, each after those inside it. */
  readonly collections: readonly StructNode[];
  readonly bytesPerElement: number;
}

const layouts: Record<Precision, WeakMap<Schema, Layout>> = { mixed: new WeakMap(), f64: new WeakMap() };

export function layoutOf(schema: Schema, precision: Precision): Layout {
  const known = layouts[precision].get(schema);
  if (known) return known;
  const layout = planLayout(schema, precision);
  layouts[precision].set(schema, layout);
  return layout;
}

export function storageOf({ scalar }: ScalarSchema, precision: Precision): Storage {
  if (scalar !== 'real') return scalar;
  return precision === 'f64' ? 'f64' : 'f32';
}

export function sizeOf(storage: Storage): number {
  return ARRAY_CLASS[storage].BYTES_PER_ELEMENT;
}

/** The columns under a node. */
export function columnsOf(node: LayoutNode): Column[] {
  if (node.kind === 'scalar') return [node.column];
  if (node.kind === 'link') return [node.head, node.at];
  return node.kind === 'array' ? columnsOf(node.element) : [...node.fields.values()].flatMap(columnsOf);
}

/** A list needs an object to own its memory. */
export function requireNoList(schema: Schema, what: string): void {
  if (layoutOf(schema, 'mixed').links.every((link) => link.schema.kind !== 'list')) return;
  throw new TypeError(
    `${what} holds a list(...), which only the fields of an object and the data of a vertex can: use array(element, length), arrayList(element, capacity), or a buffer of the elements`,
  );
}

function planLayout(schema: Schema, precision: Precision): Layout {
  const links: LinkNode[] = [];
  const collections: StructNode[] = [];
  const plan = (schema: Schema, width: number, path: string[], owned?: boolean): LayoutNode => {
    if (schema.kind === 'interface' || schema.kind === 'list') {
      const column = (): Column => ({ storage: 'i32', width, path, offset: 0 });
      return links[links.push({ kind: 'link', schema, head: column(), at: column() }) - 1];
    }
    if (schema.kind === 'array') {
      return { kind: 'array', schema, owned, element: plan(schema.element, width * schema.length, path, owned) };
    }
    if (schema.kind === 'scalar') {
      return {
        kind: 'scalar',
        schema,
        owned,
        column: { storage: storageOf(schema, precision), width, path, offset: 0 },
      };
    }
    const fields = Object.entries(schema.fields).map(([name, field]) => {
      const inner = owned || (isCollection(schema) ? schema.behaviour.guarded !== name : owned);
      return [name, plan(field, width, [...path, name], inner)] as const;
    });
    const node = { kind: 'struct', schema, owned, width, path, fields: new Map(fields) } as const;
    if (isCollection(schema) && !owned) collections.push(node);
    return node;
  };
  const root = plan(schema, 1, []);
  const columns = columnsOf(root);
  let bytesPerElement = 0;
  // Widest first, so that every column is aligned whatever the number of elements.
  for (const column of columns.toSorted((a, b) => sizeOf(b.storage) - sizeOf(a.storage))) {
    column.offset = bytesPerElement;
    bytesPerElement += column.width * sizeOf(column.storage);
  }
  return { root, columns, links, collections, bytesPerElement };
}
