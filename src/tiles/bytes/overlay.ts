/**
 * How compiled code reaches a value in C's layout, in a buffer of words. A reference's index counts *units*: the
 * alignment of the outermost struct around it that is an entry or a whole. So neighbouring floats are one apart, and
 * lanes load them together.
 */

import type { Value } from '../../compiler/ir.ts';
import type { Context } from '../../compiler/syntax/context.ts';
import { lengthOf, load, timeOfPart } from '../../compiler/syntax/references.ts';
import type { BufferValue, MemoryAccess, Overlay, Reference } from '../../compiler/syntax/values.ts';
import { type Column, type LayoutNode, type LinkNode, type Storage, sizeOf } from '../../data/layout.ts';
import { type CLayout, LINK } from './c-layout.ts';

/** The value that starts at this byte of a buffer. */
export function referenceAt(
  context: Context,
  { binding, tile }: BufferValue | Reference,
  layout: CLayout,
  start: Value,
): Reference {
  const index = context.builder.operation('shiftRight', start, Math.log2(layout.alignment));
  return { kind: 'reference', binding, tile, node: rootOf(layout), index, createdAt: context.now() };
}

/** A run-time choice joins two references only if they have one node. */
const roots = new WeakMap<CLayout, LayoutNode>();

function rootOf(layout: CLayout): LayoutNode {
  const root = roots.get(layout) ?? nodeOf(layout, layout.alignment, 0);
  roots.set(layout, root);
  return root;
}

/** Its columns' offsets are in bytes, from the unit that the index names. */
function nodeOf(layout: CLayout, unit: number, offset: number): LayoutNode & { overlay: Overlay } {
  const column = (storage: Storage, at = 0): Column => ({ storage, width: 1, path: [], offset: offset + at });
  const overlay: Overlay = {
    entry(context, reference, entry) {
      const { builder } = context;
      const { element } = layout as CLayout & { kind: 'array' | 'list' };
      const first =
        layout.kind === 'list'
          ? referenceAt(context, reference, element, startOf(context, reference)).index
          : indexIn(context, reference, unit, offset, element.alignment);
      const index = builder.operation(
        'add',
        first,
        builder.operation('multiply', entry, element.size / element.alignment),
      );
      return { ...reference, node: rootOf(element), index, createdAt: timeOfPart(context, reference) };
    },
    access: (context, reference, { storage, offset }, access, [words, value]) =>
      accessEntry(context, storage, access, words, indexIn(context, reference, unit, offset, sizeOf(storage)), value),
  };
  switch (layout.kind) {
    case 'scalar':
      return { kind: 'scalar', schema: layout.schema, column: column(layout.storage), overlay };
    case 'array':
      return { kind: 'array', schema: layout.schema, element: rootOf(layout.element), overlay };
    case 'list':
      return {
        kind: 'link',
        schema: layout.schema,
        head: column('i32', LINK.length),
        at: column('i32', LINK.start),
        overlay,
      };
    case 'struct': {
      const fields = Array.from(
        layout.fields,
        ([name, field]) => [name, nodeOf(field.layout, unit, offset + field.offset)] as const,
      );
      return { kind: 'struct', schema: layout.schema, width: 1, path: [], fields: new Map(fields), overlay };
    }
  }
}

/** Where something lies, in steps of `size` bytes. */
function indexIn({ builder }: Context, { index }: Reference, unit: number, offset: number, size: number): Value {
  return builder.operation('add', builder.operation('multiply', index, unit / size), offset / size);
}

/** Lanes that are switched off may follow a list that is not there, and must still stay in the buffer. */
function startOf(context: Context, list: Reference): Value {
  const { builder } = context;
  const start = builder.convert(load(context, list, (list.node as LinkNode).at), 'u32');
  const end = builder.operation('multiply', lengthOf(context, { ...list, kind: 'buffer' }), 4);
  return builder.convert(builder.operation('min', start, builder.convert(end, 'u32')), 'i32');
}

function accessEntry(
  context: Context,
  storage: Storage,
  access: MemoryAccess,
  words: Value,
  index: Value,
  value?: Value,
): Value {
  const { builder } = context;
  if (storage === 'bool') {
    const result = accessEntry(context, 'u8', access, words, index, value && builder.convert(value, 'i32'));
    return value ? result : builder.operation('less', 0, result);
  }
  if (context.target.wordsOnly && sizeOf(storage) !== 4)
    return (storage === 'f64' ? accessTwoWords : accessInWord)(context, storage, access, words, index, value);
  // What lies beside an entry may be another field, which is another worker's.
  const detail = access.kind === 'atomic' ? access : { ...access, storage, exclusive: false };
  const type = sizeOf(storage) < 4 ? 'i32' : (storage as Value['type']);
  return builder.emit(detail, { type, args: value ? [words, index, value] : [words, index] });
}

/** A store is two atomics, since another worker may be writing the rest of the word. */
const accessInWord: typeof accessEntry = (context, storage, access, words, index, value) => {
  const { builder } = context;
  const bits = 8 * sizeOf(storage);
  const mask = builder.constant('i32', 2 ** bits - 1);
  const word = builder.operation('shiftRight', index, Math.log2(32 / bits));
  const shift = builder.operation('and', builder.operation('multiply', index, bits), 31);
  const inWord = (how: MemoryAccess, operand?: Value): Value => accessEntry(context, 'i32', how, words, word, operand);
  if (!value) return builder.operation('and', builder.operation('shiftRight', inWord(access), shift), mask);
  inWord({ kind: 'atomic', joiner: 'and' }, builder.operation('xor', builder.operation('shiftLeft', mask, shift), -1));
  return inWord(
    { kind: 'atomic', joiner: 'or' },
    builder.operation('shiftLeft', builder.operation('and', value, mask), shift),
  );
};

const accessTwoWords: typeof accessEntry = (context, _storage, access, words, index, value) => {
  const { builder } = context;
  if (access.kind === 'atomic') context.refuse('a GPU cannot update an f64 in one step', 'Use f32 or an integer.');
  const [low, high] = (['lowWord', 'highWord'] as const).map((half, k) => {
    const word = builder.operation('add', builder.operation('multiply', index, 2), k);
    return accessEntry(context, 'i32', access, words, word, value && builder.operation(half, value));
  });
  return value ?? builder.operation('doubleFromWords', high, low);
};
