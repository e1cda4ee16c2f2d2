/** Reads and writes of buffers, and the rules of each access that keep invocations from racing. */

import { isReduction } from '../../data/access.ts';
import { firstWordOf, recordWords } from '../../data/image.ts';
import { type Column, type LayoutNode, type LinkNode, type Storage, sizeOf } from '../../data/layout.ts';
import { Mix } from '../../data/mix.ts';
import { ARENA_ADVICE, isClassSchema, type ListSchema } from '../../data/schema.ts';
import { isLibrary, notOwned, outOfRange } from '../diagnostic.ts';
import { type Binding, isFloat, type Site, typeOfStorage, type Update, type Value } from '../ir.ts';
import { createAggregate } from './cells.ts';
import type { Context } from './context.ts';
import { toBoolean, toIndex, toInt32, toNumber, valueAs } from './numbers.ts';
import { recordAt } from './objects.ts';
import {
  type BufferValue,
  type KernelValue,
  kindOf,
  type MemoryAccess,
  type Numeric,
  overlayOf,
  type Reference,
  scalar,
} from './values.ts';

export function lengthOf({ builder }: Context, { binding, tile }: BufferValue): Value {
  const kind = binding.mode === 'incoming' && !tile ? 'tileCount' : 'length';
  return builder.emit({ kind, binding }, { type: 'i32', args: tile ? [tile] : [] });
}

/** `number` as an index below `length`. */
export function checkIndex(context: Context, number: Numeric, length: Value, name: string): Value {
  const { index, shown } = toIndex(context, number);
  const site: Site = { location: context.location, explain: ([index, length]) => outOfRange(name, index, length) };
  return context.builder.emit({ kind: 'check', site }, { type: 'i32', args: [index, length, shown] });
}

/** `buffer[number]`. */
export function elementOf(
  context: Context,
  buffer: BufferValue,
  number: Numeric,
  use: 'read' | 'write',
): Reference | BufferValue {
  const { binding, tile, mix } = buffer;
  if (isReduction(binding.mode)) {
    context.refuse(
      `cannot index ${binding.name}: it is a reduction`,
      `Give it values with ${binding.name}.add(value).`,
    );
  }
  const owned = binding.mode === 'output' || binding.mode === 'inOut';
  const index = checkIndex(
    context,
    owned ? requireOwn(context, binding, number, use) : number,
    lengthOf(context, buffer),
    binding.name,
  );
  if (binding.mode === 'incoming' && !tile) return { kind: 'buffer', binding, tile: index, mix };
  return { kind: 'reference', binding, tile, node: binding.layout.root, index, createdAt: context.now(), mix };
}

/** `reference[number]`, for a fixed array. */
export function entryOf(context: Context, reference: Reference, number: Numeric, name: string): Reference {
  const { builder } = context;
  const { schema, element } = reference.node as LayoutNode & { kind: 'array' };
  const entry = checkIndex(context, number, builder.constant('i32', schema.length), name);
  const overlay = overlayOf(reference);
  if (overlay) return overlay.entry(context, reference, entry);
  const index = builder.operation('add', builder.operation('multiply', reference.index, schema.length), entry);
  return { ...reference, node: element, index, createdAt: timeOfPart(context, reference) };
}

/** A part that is named now is the one that is there now, unless the whole has been replaced. */
export function timeOfPart(context: Context, { node, createdAt }: Reference): number {
  return createdAt < (context.replacedAt.get(node) ?? 0) ? createdAt : context.now();
}

/** `list[number]`. */
export function listEntryOf(context: Context, list: Reference, number: Numeric, name: string): Reference {
  const { builder } = context;
  const { schema, head, at } = list.node as LinkNode;
  const { element } = schema as ListSchema;
  const entry = checkIndex(context, number, load(context, list, head), name);
  const overlay = overlayOf(list);
  if (overlay) return overlay.entry(context, list, entry);
  const offset = builder.operation('multiply', entry, recordWords(element, context.target.precision));
  return recordAt(context, element, builder.operation('add', load(context, list, at), offset), list.mix);
}

/** One entry of a column under the reference. */
export function load(context: Context, reference: Reference, column: Column): Value {
  const { builder } = context;
  const { binding, base, index } = reference;
  const fixed = binding.mode === 'input' || binding.mode === 'incoming' || binding.mode === 'value';
  const stability = isCertain(reference) ? 'certain' : fixed ? 'fixed' : 'changing';
  const read = (storage: Storage, args: Value[]): Value =>
    builder.emit({ kind: 'load', storage, stability }, { type: typeOfStorage(storage), args });
  if (!base) return access(context, reference, column, { kind: 'load', storage: column.storage, stability });
  // In a record, an f64 takes two words and anything else one.
  const { storage } = column;
  const [start, first] =
    storage === 'f64'
      ? [builder.operation('shiftRight', base, 1), firstWordOf(column) / 2]
      : [base, firstWordOf(column)];
  const entry = builder.operation('add', builder.operation('add', start, index), first);
  const value = read(sizeOf(storage) < 4 ? 'i32' : storage, [
    columnOf(context, reference, binding.layout.columns[0]),
    entry,
  ]);
  return storage === 'bool' ? builder.operation('less', 0, value) : value;
}

/** Whether other workers may change it meanwhile. */
export function isAtomic({ binding, node, vouched }: Reference): boolean {
  return binding.mode === 'atomic' && !node.owned && !vouched;
}

/** Whether it can be touched only by atomics. A multi-vertex may also read and assign what is in no collection. */
export function isGuarded(reference: Reference): boolean {
  return isAtomic(reference) && !(reference.binding.tiled && reference.node.owned === undefined);
}

function access(
  context: Context,
  reference: Reference,
  column: Column,
  detail: MemoryAccess,
  ...value: Value[]
): Value {
  const start = columnOf(context, reference, column);
  return (
    overlayOf(reference)?.access(context, reference, column, detail, [start, ...value]) ??
    context.builder.emit(detail, { type: typeOfStorage(column.storage), args: [start, reference.index, ...value] })
  );
}

function isCertain({ binding, certain, index }: Reference): boolean {
  return (binding.mode === 'value' || certain === true) && index.kind === 'constant';
}

/** Scalars, vectors and objects are loaded at once. A struct or an array stays a reference, so that writes go through it. */
export function readReference(context: Context, reference: Reference): KernelValue {
  const { node, binding, mix = Mix.none } = reference;
  if (node.kind === 'link') {
    if (node.schema.kind === 'list') return reference;
    const [tag, at] = [node.head, node.at].map((column) => load(context, reference, column));
    return { kind: 'object', schema: node.schema, tag, at, mix, certain: isCertain(reference) };
  }
  if (node.kind === 'scalar') {
    if (isGuarded(reference)) refuseAtomic(context, binding, 'read');
    return scalar(load(context, reference, node.column));
  }
  if (node.kind === 'array' || !isClassSchema(node.schema) || isGuarded(reference)) return reference;
  const parts = Array.from(
    node.fields,
    ([name, field]) => [name, readReference(context, { ...reference, node: field })] as const,
  );
  return createAggregate(context, node.schema.valueClass.prototype, parts);
}

export function storeScalar(context: Context, reference: Reference, column: Column, value: KernelValue): void {
  const { binding } = reference;
  const { mode, name } = binding;
  if (isGuarded(reference)) refuseAtomic(context, binding, 'assign to');
  if (mode === 'value')
    context.refuse(
      `cannot write to ${name}: it is passed by value`,
      'Copy it into a local first, or pass a buffer declared as inOut(...).',
    );
  if (mode === 'input' || mode === 'incoming') {
    context.refuse(
      `cannot write to ${name}: it is declared as ${binding.tiled ? 'localInput' : mode}(...)`,
      `Declare it as ${binding.tiled ? 'local(...) or shared(...)' : 'output(...) or inOut(...)'}, or write to another buffer.`,
    );
  }
  // A collection's methods must not run side by side unless it is shared.
  if (reference.node.owned && mode !== 'atomic' && isLibrary(context.frame.environment.capture))
    for (const region of context.regions) region.serial = true;
  if (value.kind === 'buffer' || value.kind === 'reference')
    context.refuse(
      `cannot store ${kindOf(value)} in a number: a device has no pointers`,
      `Store an index. ${ARENA_ADVICE}`,
    );
  const { storage } = column;
  const exclusive = mode !== 'scatter' && mode !== 'atomic';
  access(context, reference, column, { kind: 'store', storage, exclusive }, storedAs(context, value, storage));
}

/** Joins a value into an atomic entry, and gives what the entry held before. */
export function updateAtomically(
  context: Context,
  reference: Reference,
  joiner: Update,
  value: KernelValue,
): KernelValue {
  const { node, binding } = reference;
  if (node.kind !== 'scalar') return refuseAtomic(context, binding, 'assign to');
  if (sizeOf(node.column.storage) < 4) {
    context.refuse(
      `cannot update a ${node.column.storage} in ${binding.name} in one step, as others may change it meanwhile`,
      isGuarded(reference)
        ? 'Use i32 or u32.'
        : 'Use i32 or u32, or write x = x + 1 if no other worker is at that place.',
    );
  }
  const type = typeOfStorage(node.column.storage);
  if (isFloat(type) && !['add', 'min', 'max'].includes(joiner)) refuseAtomic(context, binding, 'change the bits of');
  return scalar(access(context, reference, node.column, { kind: 'atomic', joiner }, storedAs(context, value, type)));
}

/** What a typed array of this kind would hold after `array[0] = value`. */
export function storedAs(context: Context, value: KernelValue, storage: Storage): Value {
  const number = toNumber(context, value);
  if (storage === 'bool') return toBoolean(context, value);
  if (storage === 'f32' || storage === 'f64') return valueAs(context, number, storage);
  return context.builder.convert(toInt32(context, number), typeOfStorage(storage));
}

export function refuseAtomic(context: Context, { name }: Binding, action: string): never {
  return context.refuse(
    `cannot ${action} an element of ${name}: other invocations change an atomic buffer meanwhile`,
    `Update a number with +=, -=, ++, --, &=, |=, ^= or ${name}[k] = Math.max(${name}[k], x), and read it in a later launch.`,
  );
}

function columnOf(context: Context, reference: Reference, column: Column): Value {
  const { binding, tile, createdAt } = reference;
  if (createdAt < (context.replacedAt.get(column) ?? 0)) {
    context.refuse(
      `this names an element of ${binding.name} that an assignment may have replaced since`,
      `A struct in a buffer is a reference. Take a copy first, as in { ...${binding.name}[i] }, or index the buffer again.`,
    );
  }
  const stored = overlayOf(reference) ? binding.layout.columns[0] : column;
  return context.builder.emit({ kind: 'column', binding, column: stored }, { type: 'i32', args: tile ? [tile] : [] });
}

function requireOwn(context: Context, { name, mode }: Binding, number: Numeric, use: 'read' | 'write'): Numeric {
  const { builder } = context;
  const { index: own, dimensions } = context.own as NonNullable<Context['own']>;
  if (number.kind === 'scalar' && number.value === own) return number;
  if (dimensions === 1) {
    context.refuse(
      `cannot ${use} ${context.text()}: an ${mode} buffer gives each invocation only its own element, ${name}[i]`,
      use === 'write'
        ? 'Declare it as atomic(...) to add from many invocations, or as scatter(...) if no two write the same element.'
        : 'Read from a second buffer declared as input(...). To write elsewhere, declare it as atomic(...) or scatter(...).',
    );
  }
  // The kernel works out its index from a width of its own, so only the device can tell whether it is right.
  const { index, shown } = toIndex(context, number);
  const site: Site = {
    location: context.location,
    explain: ([index, own]) => notOwned(name, index, own),
    advice: 'In a launch over [nx, ny, nz], an invocation owns element (z * ny + y) * nx + x.',
  };
  const differs = builder.operation('not', builder.operation('equal', builder.operation('subtract', index, own), 0));
  builder.if(differs, () => builder.emit({ kind: 'fail', site }, { args: [shown, own] }));
  return scalar(own);
}
