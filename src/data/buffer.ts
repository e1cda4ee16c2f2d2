/**
 * A *buffer* is an array of one schema in a device's memory, which the host reaches by queued reads and writes.
 * Its memory is a *store* of one or more *segments*: one for a plain buffer, and one for each tile in a tile buffer.
 */

import { type Columns, type Objects, packContents, unpackFlat, unpackValue } from './columns.ts';
import { type Column, columnsOf, type Layout, type LayoutNode, type TypedArray } from './layout.ts';
import { describe, type HostValue, type ScalarSchema, type Schema, type StructSchema, type Value } from './schema.ts';

export interface Store {
  /** Its device, to compare by identity. */
  readonly owner: object;
  readonly layout: Layout;
  /** The number of elements in each segment. A vertex's `reserve` raises them. */
  readonly lengths: readonly number[];
  readonly disposed: boolean;
  /** Calls `use` once earlier work is done. The data is valid only during the call. */
  read<T>(segment: number, columns: readonly Column[], use: (data: Columns) => T): Promise<T>;
  write(segment: number, offset: number, data: Columns, objects?: Objects): Promise<void>;
  /** The objects that a segment holds once earlier writes are done. A later write replaces the result. */
  objectsIn(segment: number): Objects;
  gpuBuffer(segment: number, node: LayoutNode): GPUBuffer;
  dispose(): void;
}

interface ArrayOfScalar {
  real: Float32Array | Float64Array;
  f32: Float32Array;
  f64: Float64Array;
  i32: Int32Array;
  u32: Uint32Array;
  u16: Uint16Array;
  u8: Uint8Array;
  bool: Uint8Array;
}

/** The typed array that holds a schema's scalars in turn. */
export type Flat<S> = S extends ScalarSchema<infer Name> ? ArrayOfScalar[Name] : TypedArray;

/** What fills a buffer: an array of values, or a flat typed array. */
export type Contents<S> = readonly HostValue<S>[] | TypedArray;

type FieldsOf<S> = S extends StructSchema<infer F> ? F : never;

/** One field of every element, or all of them. */
export class BufferField<S extends Schema = Schema> {
  /** @internal */
  readonly store: Store;
  /** @internal */
  readonly segment: number;
  protected readonly node: LayoutNode;

  /** @internal */
  constructor(store: Store, segment: number, node: LayoutNode) {
    this.store = store;
    this.segment = segment;
    this.node = node;
  }

  get schema(): S {
    return this.node.schema as S;
  }

  get length(): number {
    return this.store.lengths[this.segment];
  }

  /** Replaces elements from `offset` on. The contents are copied at once, so the caller may reuse them. */
  write(contents: Contents<S>, offset = 0): Promise<void> {
    const { count, columns, objects } = packContents(this.node, contents, 'contents');
    if (!Number.isInteger(offset) || offset < 0 || offset + count > this.length) {
      throw new RangeError(`cannot write ${count} elements at offset ${offset}: the buffer has length ${this.length}`);
    }
    return this.store.write(this.segment, offset, columns, objects);
  }

  /** One field of every element: `bodies.field('position').read()`. */
  field<K extends keyof FieldsOf<S> & string>(name: K): FlatField<FieldsOf<S>[K]> {
    const fields = this.node.kind === 'struct' ? this.node.fields : new Map<string, LayoutNode>();
    const field = fields.get(name);
    if (!field)
      throw new TypeError(`there is no field '${name}'; the fields are: ${[...fields.keys()].join(', ') || 'none'}`);
    return new FlatField(this.store, this.segment, field);
  }

  /**
   * On a `webgpu` device: a `GPUBuffer` to draw these numbers or vectors from. It is always the same one, and is kept
   * up to date on the GPU. Each number takes 4 bytes, and a `vec3` takes 16.
   */
  gpuBuffer(): GPUBuffer {
    return this.store.gpuBuffer(this.segment, this.node);
  }

  protected readFlat(into?: TypedArray): Promise<TypedArray> {
    return this.store.read(this.segment, columnsOf(this.node), (data) =>
      unpackFlat(this.node, data, this.length, into),
    );
  }
}

export class FlatField<S extends Schema = Schema> extends BufferField<S> {
  /** A copy as a flat typed array, with a vector's x, y and z interleaved. */
  read(): Promise<Flat<S>>;
  read<Into extends TypedArray>(into: Into): Promise<Into>;
  read(into?: TypedArray): Promise<TypedArray> {
    return this.readFlat(into);
  }
}

export class DeviceBuffer<S extends Schema = Schema> extends BufferField<S> {
  /** A copy of the contents: a typed array for a buffer of scalars, and else an array of values. */
  read(): Promise<S extends ScalarSchema ? Flat<S> : Value<S>[]>;
  /** Fills a flat typed array with the contents. */
  read<Into extends TypedArray>(into: Into): Promise<Into>;
  read(into?: TypedArray): Promise<unknown> {
    if (into || this.node.kind === 'scalar') return this.readFlat(into);
    const objects = this.store.objectsIn(this.segment);
    return this.store.read(this.segment, columnsOf(this.node), (data) =>
      Array.from({ length: this.length }, (_, i) => unpackValue(this.node, data, i, objects)),
    );
  }

  /** Frees the memory once queued work is done. Garbage collection does the same, later. */
  dispose(): void {
    this.store.dispose();
  }
}

/** An array for each tile, each with its own length. A scratch buffer has one for each thread instead. */
export class TileBuffer<S extends Schema = Schema, Part extends 'tile' | 'thread' = 'tile'> {
  /** @internal */
  readonly store: Store;
  readonly per: Part;

  /** @internal */
  constructor(store: Store, per: Part) {
    this.store = store;
    this.per = per;
  }

  get schema(): S {
    return this.store.layout.root.schema as S;
  }

  /** The length of each tile's array, as it is now. */
  get lengths(): number[] {
    return [...this.store.lengths];
  }

  /** One tile's array, for the host to read or write. Disposing of it frees every tile's. */
  tile(index: number): DeviceBuffer<S> {
    const count = this.store.lengths.length;
    if (!Number.isInteger(index) || index < 0 || index >= count)
      throw new RangeError(`cannot take tile ${describe(index)}: the buffer has ${count} tiles`);
    return new DeviceBuffer(this.store, index, this.store.layout.root);
  }

  dispose(): void {
    this.store.dispose();
  }
}
