/** Sees raw bytes as typed values. Each function has a JavaScript body, and a compiled form beside it. */

import type { Value as IrValue, Site } from '../../compiler/ir.ts';
import { defineBuiltin } from '../../compiler/syntax/builtins.ts';
import type { Context } from '../../compiler/syntax/context.ts';
import { getMember } from '../../compiler/syntax/members.ts';
import { toIndex, toInt32, toNumber } from '../../compiler/syntax/numbers.ts';
import { readReference } from '../../compiler/syntax/references.ts';
import { requireSet } from '../../compiler/syntax/unset.ts';
import {
  type BufferValue,
  type KernelValue,
  kindOf,
  known,
  overlayOf,
  type Static,
} from '../../compiler/syntax/values.ts';
import type { ReadonlyElements } from '../../data/access.ts';
import { describe, type Precision, type Schema, type Value } from '../../data/schema.ts';
import { columnsIn } from '../../devices/js/views.ts';
import { type CLayout, fixedLayoutOf } from './c-layout.ts';
import { referenceAt } from './overlay.ts';
import { blockLayoutOf } from './packed-buffer.ts';
import { type Span, spans, viewOf } from './view.ts';

type Reinterpret = <S extends Schema>(
  bytes: ReadonlyElements<number> | ArrayBufferLike,
  schema: S,
  offset?: number,
  precision?: Precision,
) => Value<S>;

/**
 * The value that lies in C's layout at `offset` in these bytes. A struct or an array is a view: writing to it changes
 * the bytes. Its size and alignment are checked. On the host `precision` settles `real`, and in a kernel the device does.
 *
 * @example
 * const data = reinterpret(memory, TileData);
 * data.particlesShedThisIter = 0;
 */
export const reinterpret: Reinterpret = defineBuiltin<Reinterpret>(
  (bytes, schema, offset = 0, precision = 'mixed') => {
    const { memory, start, length } = spans.get(bytes) ?? spanOf(bytes, precision);
    const layout = fixedLayoutOf(schema, memory.precision, 'reinterpret');
    if (offset >>> 0 !== offset || offset + layout.size > length)
      throw new RangeError(tooSmall(layout, offset, length));
    if ((start + offset) % layout.alignment !== 0) throw new RangeError(misaligned(layout, start + offset));
    return viewOf(memory, layout, 'view').get(start + offset) as never;
  },
  (context, [given = known(undefined), schema, offset = known(0)]) => {
    const { builder, location } = context;
    const bytes = requireSet(context, given, 'the bytes');
    const entries =
      bytes.kind === 'reference' && 'element' in bytes.node.schema ? bytes.node.schema.element : undefined;
    const overlay = bytes.kind === 'reference' && overlayOf(bytes);
    if (!overlay || entries?.kind !== 'scalar' || entries.scalar !== 'u8') {
      return context.refuse(
        `reinterpret takes raw bytes, not ${kindOf(bytes)} of other values`,
        'Declare them as local(byte), and make them with tiles.buffer(name, byte, length).',
      );
    }
    const layout = layoutIn(context, schema);
    const length = toInt32(context, toNumber(context, getMember(context, bytes, 'length', 'the bytes')));
    const { index, shown } = toIndex(context, toNumber(context, offset));
    const failIf = (wrong: IrValue, args: IrValue[], explain: Site['explain']): void =>
      builder.if(wrong, () => builder.emit({ kind: 'fail', site: { location, explain } }, { args }));
    const last = builder.operation('subtract', length, layout.size);
    const inside = builder.operation(
      'and',
      builder.operation('lessEqual', 0, index),
      builder.operation('lessEqual', index, last),
    );
    failIf(builder.operation('not', inside), [shown, length], ([at, all]) => tooSmall(layout, at, all));
    // Lanes that are switched off go on, with an offset that is safe to load from.
    const start = overlay.entry(
      context,
      bytes,
      builder.operation('select', inside, index, builder.constant('i32', 0)),
    ).index;
    const excess = builder.operation('and', start, layout.alignment - 1);
    failIf(builder.operation('less', 0, excess), [excess], ([at]) => misaligned(layout, at));
    return readReference(context, referenceAt(context, bytes, layout, start));
  },
);

/** The array that a packed buffer's words hold. */
export const unpacked = defineBuiltin(
  (words: object, schema: Schema, precision: Precision): unknown => {
    const [block] = columnsIn(words).values();
    const memory = { data: new DataView(block.buffer), precision, checks: false };
    return viewOf(memory, blockLayoutOf(schema, precision), '').get(0);
  },
  (context, [words, schema]) => {
    const layout = blockLayoutOf((schema as Static).value as Schema, context.target.precision);
    return referenceAt(context, words as BufferValue, layout, context.builder.constant('i32', 0));
  },
);

function spanOf(bytes: unknown, precision: Precision): Span {
  const isBuffer = Object.prototype.toString.call(bytes).endsWith('ArrayBuffer]');
  const view = isBuffer ? new Uint8Array(bytes as ArrayBuffer) : bytes;
  if (!ArrayBuffer.isView(view))
    throw new TypeError(`reinterpret takes a Uint8Array or an ArrayBuffer, not ${describe(bytes)}`);
  const memory = { data: new DataView(view.buffer), precision, checks: true };
  return { memory, start: view.byteOffset, length: view.byteLength };
}

function layoutIn(context: Context, schema: KernelValue | undefined): CLayout {
  try {
    return fixedLayoutOf(schema?.kind === 'static' ? schema.value : schema, context.target.precision, 'reinterpret');
  } catch (error) {
    return context.refuse((error as Error).message, 'Make the schema outside the kernel.');
  }
}

function tooSmall({ size }: CLayout, offset: number, length: number): string {
  return `cannot reinterpret ${size} bytes at offset ${offset}: there are ${length} in all`;
}

function misaligned({ alignment }: CLayout, start: number): string {
  return `cannot reinterpret bytes that start ${start % alignment} past a multiple of ${alignment}, which is this type's alignment`;
}
