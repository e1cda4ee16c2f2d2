/**
 * A value in raw bytes has C's layout on a 64-bit machine: fields in order, each at a multiple of its alignment, and
 * padding at the end. A list is two `int32_t`s: its length, and the byte at which its entries start.
 */

import { isCollection } from '../../data/collection.ts';
import { type Storage, sizeOf as sizeOfStorage, storageOf } from '../../data/layout.ts';
import {
  type ArraySchema,
  describe,
  type ListSchema,
  type Precision,
  requireSchema,
  type ScalarSchema,
  type Schema,
  type StructSchema,
  schemaName,
} from '../../data/schema.ts';

export type CLayout = { readonly size: number; readonly alignment: number } & (
  | { readonly kind: 'scalar'; readonly schema: ScalarSchema; readonly storage: Storage }
  | { readonly kind: 'struct'; readonly schema: StructSchema; readonly fields: ReadonlyMap<string, CField> }
  | { readonly kind: 'array'; readonly schema: ArraySchema; readonly element: CLayout }
  | { readonly kind: 'list'; readonly schema: ListSchema; readonly element: CLayout }
);

export interface CField {
  readonly offset: number;
  readonly layout: CLayout;
}

/** Where a list's two numbers are. */
export const LINK = { length: 0, start: 4, size: 8 } as const;

/** Raw bytes and the entries of lists start at a multiple of this, which suits every scalar. */
export const ALIGNMENT = 8;

/** An offset is an i32, with room to add a size to it. */
export const MOST_BYTES = 2 ** 30;

/** C's `sizeof`. The precision settles `real`. */
export function sizeOf(schema: Schema, precision: Precision = 'mixed'): number {
  return fixedLayoutOf(schema, precision, 'sizeOf').size;
}

/** C's `_Alignof`. */
export function alignOf(schema: Schema, precision: Precision = 'mixed'): number {
  return fixedLayoutOf(schema, precision, 'alignOf').alignment;
}

/**
 * C's `offsetof`, for a field or a path of fields and indices.
 *
 * @example
 * offsetOf(TileData, ['particles', 3, 'mass']);
 */
export function offsetOf(
  schema: Schema,
  path: string | readonly (string | number)[],
  precision: Precision = 'mixed',
): number {
  let layout = fixedLayoutOf(schema, precision, 'offsetOf');
  let offset = 0;
  for (const step of [path].flat()) {
    const part = partOf(layout, step);
    if (!part) throw new RangeError(`offsetOf: ${schemaName(layout.schema)} has no part at ${describe(step)}`);
    offset += part.offset;
    layout = part.layout;
  }
  return offset;
}

function holdsList(schema: Schema): boolean {
  if (schema.kind === 'struct') return Object.values(schema.fields).some(holdsList);
  return schema.kind === 'list' || (schema.kind === 'array' && holdsList(schema.element));
}

/** That of a schema whose values all have one size. `what` names the function that was called. */
export function fixedLayoutOf(schema: unknown, precision: Precision, what: string): CLayout {
  requireSchema(schema, `the type given to ${what}`);
  if (!Object.hasOwn(layouts, precision))
    throw new TypeError(`${what}: the precision must be 'mixed' or 'f64', not ${describe(precision)}`);
  if (holdsList(schema))
    throw new TypeError(`${what}: a list has no fixed size. Use array(element, length) and a count, or an arena`);
  return cLayoutOf(schema, precision);
}

const layouts: Record<Precision, WeakMap<Schema, CLayout>> = { mixed: new WeakMap(), f64: new WeakMap() };

export function cLayoutOf(schema: Schema, precision: Precision): CLayout {
  const layout = layouts[precision].get(schema) ?? plan(schema, precision);
  if (layout.size > MOST_BYTES)
    throw new RangeError(`a value in raw bytes takes at most ${MOST_BYTES} of them, and this takes ${layout.size}`);
  layouts[precision].set(schema, layout);
  return layout;
}

export function roundUp(size: number, alignment: number): number {
  return alignment * Math.ceil(size / alignment);
}

function plan(schema: Schema, precision: Precision): CLayout {
  if (schema.kind === 'interface' || isCollection(schema)) {
    throw new TypeError(
      `${schemaName(schema)} cannot lie in raw bytes or beside a list, since it has no layout in C: give it a buffer of its own`,
    );
  }
  if (schema.kind === 'scalar') {
    const storage = storageOf(schema, precision);
    return { kind: 'scalar', schema, storage, size: sizeOfStorage(storage), alignment: sizeOfStorage(storage) };
  }
  if (schema.kind !== 'struct') {
    const element = cLayoutOf(schema.element, precision);
    return schema.kind === 'list'
      ? { kind: 'list', schema, element, size: LINK.size, alignment: 4 }
      : { kind: 'array', schema, element, size: element.size * schema.length, alignment: element.alignment };
  }
  const fields = new Map<string, CField>();
  let [end, alignment] = [0, 1];
  for (const [name, field] of Object.entries(schema.fields)) {
    const layout = cLayoutOf(field, precision);
    const offset = roundUp(end, layout.alignment);
    fields.set(name, { offset, layout });
    end = offset + layout.size;
    alignment = Math.max(alignment, layout.alignment);
  }
  return { kind: 'struct', schema, fields, size: roundUp(end, alignment), alignment };
}

function partOf(layout: CLayout, step: string | number): CField | undefined {
  if (layout.kind === 'struct') return layout.fields.get(step as string);
  if (layout.kind !== 'array' || (step as number) >>> 0 !== step || step >= layout.schema.length) return undefined;
  return { offset: step * layout.element.size, layout: layout.element };
}
