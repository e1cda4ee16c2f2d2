/** The compiled forms of the functions on rows in `intrinsics.ts`. */

import { type Column, sizeOf } from '../../data/layout.ts';
import { createLabel } from '../builder.ts';
import { addToRow, fetchRow, storeRow } from '../intrinsics.ts';
import { QUAD_BYTES, type Value } from '../ir.ts';
import type { Builtin } from './arrays.ts';
import { createAggregate } from './cells.ts';
import type { Context } from './context.ts';
import { itemsOf } from './members.ts';
import { storedAs } from './references.ts';
import { type KernelValue, scalar, UNDEFINED } from './values.ts';

/** `size` is the number of entries in a quad, and `args` are the column and the row's index. */
function rowOf(
  context: Context,
  row: KernelValue,
): { storage: 'f32' | 'f64'; width: number; size: number; args: Value[] } {
  const owned = row.kind === 'reference' && (row.binding.mode === 'local' || row.binding.mode === 'scratch');
  const node = owned && row.node.kind === 'array' ? row.node : undefined;
  const column: Column | undefined = node?.element.kind === 'scalar' ? node.element.column : undefined;
  if (
    !owned ||
    (column?.storage !== 'f32' && column?.storage !== 'f64') ||
    node?.schema.length !== column.width ||
    column.width % 4 > 0
  ) {
    return context.refuse(
      'a row is an array of 4, 8, 12 or more floats in a local or scratch buffer',
      'Read and write other arrays an entry at a time.',
    );
  }
  const { storage, width } = column;
  const start = context.builder.emit({ kind: 'column', binding: row.binding, column }, { type: 'i32' });
  return { storage, width, size: QUAD_BYTES / sizeOf(storage), args: [start, row.index] };
}

const fetching: Builtin = (context, [row]) => {
  const { storage, width, size, args } = rowOf(context, row);
  const quads = Array.from({ length: width / size }, createLabel);
  const entries = Array.from({ length: width }, (_, entry) => {
    const detail = { kind: 'rowLoad', storage, width, entry, quad: quads[Math.floor(entry / size)] } as const;
    return [String(entry), scalar(context.builder.emit(detail, { type: storage, args }))] as const;
  });
  return createAggregate(context, Array.prototype, entries);
};

const storing =
  (adds: boolean): Builtin =>
  (context, [row, given]) => {
    const { storage, width, size, args } = rowOf(context, row);
    const values = itemsOf(context, given, 'the values').map((item) => storedAs(context, item, storage));
    if (values.length !== width) context.refuse(`this row takes ${width} values`, 'Fill it up with zeros.');
    for (let entry = 0; entry < width; entry += size) {
      const detail = { kind: 'rowStore', storage, width, entry, adds } as const;
      context.builder.emit(detail, { args: [...args, ...values.slice(entry, entry + size)] });
    }
    return UNDEFINED;
  };

export const ROW_FUNCTIONS: ReadonlyMap<unknown, Builtin> = new Map<unknown, Builtin>([
  [fetchRow, fetching],
  [storeRow, storing(false)],
  [addToRow, storing(true)],
]);
