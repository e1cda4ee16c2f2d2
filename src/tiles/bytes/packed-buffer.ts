/**
 * A tile buffer whose values hold raw bytes or lists is *packed*: each tile's array is one block of words in C's
 * layout. It starts with the array's own two numbers, and has only offsets from there, so any tile can hold it.
 */

import type { TileBuffer } from '../../data/buffer.ts';
import {
  type HostValue,
  type ListSchema,
  type Precision,
  type ScalarSchema,
  type Schema,
  type StructSchema,
  type u32,
  u8,
  type Value,
} from '../../data/schema.ts';
import { ALIGNMENT, type CLayout, cLayoutOf, LINK, MOST_BYTES, roundUp } from './c-layout.ts';
import { copyOf, viewOf } from './view.ts';

export type ByteSchema = ScalarSchema<'u8'> & { readonly raw: true };

/** A `u8` of raw memory, which `reinterpret` can see as any type. */
export const byte: ByteSchema = Object.freeze(
  Object.assign((value: number | boolean) => u8(value), { kind: 'scalar', scalar: 'u8', raw: true } as const),
);

type IsPacked<S> = S extends ByteSchema | { readonly kind: 'list' }
  ? true
  : S extends { readonly kind: 'array'; readonly element: infer Element }
    ? IsPacked<Element>
    : S extends StructSchema<infer F>
      ? string extends keyof F
        ? false
        : IsPacked<F[keyof F]>
      : false;

/** The kind of buffer that holds an array of a schema on each tile. */
export type BufferOf<S extends Schema> = true extends IsPacked<S> ? PackedBuffer<S> : TileBuffer<S>;

export function isPacked(schema: Schema): boolean {
  if (schema.kind === 'struct') return Object.values(schema.fields).some(isPacked);
  return schema === byte || schema.kind === 'list' || (schema.kind === 'array' && isPacked(schema.element));
}

/** One tile's array. */
export interface PackedArray<S extends Schema> {
  readonly length: number;
  /** A copy. */
  read(): Promise<S extends ByteSchema ? Uint8Array : Value<S>[]>;
  /** Replaces all of it. Its lists may have other lengths, if they take no more room than it was made with. */
  write(contents: ArrayLike<HostValue<S>>): Promise<void>;
}

export class PackedBuffer<S extends Schema = Schema> {
  readonly schema: S;
  /** The length of each tile's array. */
  readonly lengths: readonly number[];
  /** @internal */
  readonly words: TileBuffer<typeof u32>;
  private readonly precision: Precision;

  /** @internal */
  constructor(schema: S, precision: Precision, lengths: readonly number[], words: TileBuffer<typeof u32>) {
    this.schema = schema;
    this.precision = precision;
    this.lengths = Object.freeze([...lengths]);
    this.words = words;
  }

  tile(index: number): PackedArray<S> {
    const { schema, precision } = this;
    const [words, length] = [this.words.tile(index), this.lengths[index]];
    return {
      length,
      read: async () => unpack(schema, precision, await words.read()) as never,
      write(contents) {
        if (contents?.length !== length)
          throw new RangeError(
            `cannot write ${contents?.length} elements: this array is written whole, and has ${length}`,
          );
        const block = pack(schema, precision, contents, 'contents');
        if (block.length > words.length) {
          const [wanted, room] = [block, words].map(({ length }) => 4 * length - LINK.size);
          throw new RangeError(
            `these lists take ${wanted} bytes, and the buffer was made with ${room} on tile ${index}`,
          );
        }
        return words.write(block);
      },
    };
  }

  dispose(): void {
    this.words.dispose();
  }
}

const lists = new WeakMap<Schema, ListSchema>();

/** The layout of a whole block. */
export function blockLayoutOf(element: Schema, precision: Precision): CLayout & { kind: 'list' } {
  const schema = lists.get(element) ?? { kind: 'list', element };
  lists.set(element, schema);
  return cLayoutOf(schema, precision) as CLayout & { kind: 'list' };
}

/** A block's size, and its words up to those that are all 0. */
export interface Block {
  readonly size: number;
  readonly words: Uint32Array;
}

/** That of an array of zeros and empty lists. */
export function blankBlock(schema: Schema, precision: Precision, length: number, name: string): Block {
  const size = wordsFor(roundUp(length * cLayoutOf(schema, precision).size, ALIGNMENT), name);
  return { size, words: Uint32Array.of(length, LINK.size) };
}

/** Checks and copies an array. */
export function pack(schema: Schema, precision: Precision, contents: unknown, name: string): Uint32Array {
  if (schema === byte && contents instanceof Uint8Array) {
    const { size, words } = blankBlock(schema, precision, contents.length, name);
    const block = new Uint32Array(size);
    block.set(words);
    new Uint8Array(block.buffer).set(contents, LINK.size);
    return block;
  }
  const layout = blockLayoutOf(schema, precision);
  const items = copyOf(layout, contents, () => name);
  const block = new Uint32Array(wordsFor(roomFor(layout, items), name));
  let end: number = LINK.size;
  const allocate = (wanted: number): number => {
    const start = end;
    end += roundUp(wanted, ALIGNMENT);
    return start;
  };
  viewOf({ data: new DataView(block.buffer), precision, checks: false, allocate }, layout, name).set(0, items);
  return block;
}

function unpack(schema: Schema, precision: Precision, block: Uint32Array): unknown {
  if (schema === byte) return new Uint8Array(block.buffer, LINK.size, block[0]).slice();
  const layout = blockLayoutOf(schema, precision);
  return copyOf(layout, viewOf({ data: new DataView(block.buffer), precision, checks: false }, layout, '').get(0));
}

function wordsFor(bytes: number, name: string): number {
  if (bytes > MOST_BYTES) throw new RangeError(`${name} would take ${bytes} bytes, and the most is ${MOST_BYTES}`);
  return (LINK.size + bytes) / 4;
}

/** The bytes that the entries of a value's lists take. */
function roomFor(layout: CLayout, value: unknown): number {
  if (layout.kind === 'scalar') return 0;
  if (layout.kind === 'struct')
    return [...layout.fields].reduce((sum, [key, field]) => sum + roomFor(field.layout, (value as never)[key]), 0);
  const items = value as unknown[];
  const own = layout.kind === 'list' ? roundUp(items.length * layout.element.size, ALIGNMENT) : 0;
  return items.reduce((sum: number, item) => sum + roomFor(layout.element, item), own);
}
