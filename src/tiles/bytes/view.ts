/** Typed views of raw bytes, for the host and for the `js` device. An accessor's index here is a byte's. */

import { fits, misfit } from '../../data/columns.ts';
import type { Storage } from '../../data/layout.ts';
import { describe, isClassSchema, type Precision } from '../../data/schema.ts';
import { type Accessor, arrayView, structView } from '../../devices/js/views.ts';
import { type CLayout, LINK } from './c-layout.ts';

export interface Memory {
  readonly data: DataView;
  readonly precision: Precision;
  /** Whether a write is checked, as the host's are. A kernel's converts as a typed array does. */
  readonly checks: boolean;
  /** Gives the start of new room for a list's entries. */
  readonly allocate?: (size: number) => number;
}

/** Some bytes in a memory. */
export interface Span {
  readonly memory: Memory;
  readonly start: number;
  readonly length: number;
}

/** Where the views of arrays of `u8` lie. */
export const spans = new WeakMap<object, Span>();

type Parts = Readonly<Record<string | number, unknown>> & { readonly length: number };

const DATA_TYPES = {
  f32: 'Float32',
  f64: 'Float64',
  i32: 'Int32',
  u32: 'Uint32',
  u16: 'Uint16',
  u8: 'Uint8',
  bool: 'Uint8',
} as const satisfies Record<Storage, string>;

/** `name` is what an error calls the value. */
export function viewOf(memory: Memory, layout: CLayout, name: string): Accessor {
  const { data, checks, allocate } = memory;
  const taken = (value: unknown): Parts =>
    (allocate ? value : copyOf(layout, value, checks ? () => name : undefined)) as Parts;
  if (layout.kind === 'scalar') {
    const { storage } = layout;
    const [get, set] = [data[`get${DATA_TYPES[storage]}`].bind(data), data[`set${DATA_TYPES[storage]}`].bind(data)];
    return {
      get: (at) => (storage === 'bool' ? get(at, true) !== 0 : get(at, true)),
      set: (at, value) => set(at, Number(storage === 'bool' ? Boolean(taken(value)) : taken(value)), true),
    };
  }
  if (layout.kind === 'struct') {
    const { schema } = layout;
    const fields = new Map<string, Accessor>();
    for (const [key, { offset, layout: inner }] of layout.fields)
      fields.set(key, moved(viewOf(memory, inner, `${name}.${key}`), offset, 1));
    return {
      get: isClassSchema(schema)
        ? (at) => new schema.valueClass(...(Array.from(fields.values(), (field) => field.get(at)) as never[]))
        : structView(fields),
      set(at, value) {
        const parts = taken(value);
        for (const [key, field] of fields) field.set(at, parts[key]);
      },
    };
  }
  const { size } = layout.element;
  const element = viewOf(memory, layout.element, `${name}[…]`);
  const ofBytes = layout.element.kind === 'scalar' && layout.element.storage === 'u8';
  const entriesAt = (at: number): [number, number] =>
    layout.kind === 'array'
      ? [at, layout.schema.length]
      : [data.getInt32(at + LINK.start, true), data.getInt32(at + LINK.length, true)];
  return {
    get(at) {
      const [start, length] = entriesAt(at);
      const view = arrayView(moved(element, start, size), 0, length);
      if (ofBytes) spans.set(view, { memory, start, length });
      return view;
    },
    set(at, value) {
      const items = taken(value);
      if (layout.kind === 'list' && allocate) {
        data.setInt32(at + LINK.length, items.length, true);
        data.setInt32(at + LINK.start, allocate(items.length * size), true);
      }
      const [start, length] = entriesAt(at);
      for (let k = 0; k < length; k++) element.set(start + k * size, items[k]);
    },
  };
}

/** A copy that refers to no memory. With a `name` to put in errors, it is checked too. */
export function copyOf(layout: CLayout, value: unknown, name?: () => string): unknown {
  if (layout.kind === 'scalar') {
    if (name && !fits(layout.storage, value)) throw misfit(layout.storage, value, name());
    return value;
  }
  const parts = value as Parts;
  const isArray = Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
  const refusal = (wanted: string): Error => new TypeError(`${name?.()} must be ${wanted}, not ${describe(value)}`);
  if (layout.kind === 'struct') {
    if (name && (typeof value !== 'object' || value === null || isArray))
      throw refusal(`an object with ${[...layout.fields.keys()].join(', ')}`);
    const entries = Array.from(layout.fields, ([key, field]) => [
      key,
      copyOf(field.layout, parts[key], name && (() => `${name()}.${key}`)),
    ]);
    if (!isClassSchema(layout.schema)) return Object.fromEntries(entries);
    return new layout.schema.valueClass(...(entries.map(([, part]) => part) as never[]));
  }
  if (name && layout.kind === 'array' && !(isArray && parts.length === layout.schema.length))
    throw refusal(`an array of ${layout.schema.length}`);
  if (name && !isArray) throw refusal('an array');
  return Array.from({ length: parts.length }, (_, k) =>
    copyOf(layout.element, parts[k], name && (() => `${name()}[${k}]`)),
  );
}

function moved(accessor: Accessor, offset: number, stride: number): Accessor {
  return {
    get: (index) => accessor.get(offset + index * stride),
    set: (index, value) => accessor.set(offset + index * stride, value),
  };
}
