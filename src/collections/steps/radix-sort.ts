/**
 * A stable radix sort, least significant digit first. In each *pass*, every block counts its keys by digit, a scan
 * turns the counts into places, and the blocks move their keys there. Values move once, at the end, by the keys' indices.
 */

import { input, type KernelArguments, output, scatter } from '../../data/access.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { describe, f32, f64, i32, type Schema } from '../../data/schema.ts';
import { kernel } from '../../program/kernel.ts';
import { type Program, sequence } from '../../program/program.ts';
import { scalarAt, type Word, wordsOf } from '../key-words.ts';
import { type Block, Blocks, blockKernel, countOf, EXTENT } from './blocks.ts';
import { scan } from './scan.ts';
import { bySchemas, INTEGERS, type Integer, type Step, type StepOptions, Workspace } from './workspace.ts';

export interface SortOptions extends StepOptions {
  /** Buffers of any schema, which are reordered as the keys are. */
  readonly values?: DeviceBuffer | readonly DeviceBuffer[];
  /** Gets the index that each key had before. */
  readonly order?: DeviceBuffer<Integer>;
  /** Sorts by this many of an integer key's lowest bits, which takes fewer passes. */
  readonly bits?: number;
}

/** The bits of a key's word that one pass sorts by. */
type Digit = Readonly<Record<'word' | 'shift' | 'radix', number>>;

const KEYS = "radixSort's keys";

/**
 * Sorts keys in place, and keeps equal ones in their order. A struct is compared field by field.
 *
 * @example
 * await device.run(radixSort(codes, { values: bodies, bits: 30 }));
 */
export function radixSort(keys: DeviceBuffer, options: SortOptions = {}): Step {
  const space = new Workspace('radixSort', 'keys', keys, options, ['values', 'order', 'bits']);
  const { device, most } = space;
  const values = [options.values ?? []].flat().map((buffer) => space.require('values', buffer, most));
  const given = [keys, ...values, ...(options.order ? [space.require('order', options.order, most, INTEGERS)] : [])];
  if (given.some((a, k) => given.slice(0, k).some((b) => a.store === b.store && a.segment === b.segment)))
    throw new TypeError('radixSort was given one buffer twice');

  const widest = device.kind === 'webgpu' ? 4 : most < 2 ** 14 ? 8 : 11;
  const digits = digitsOf(wordsOf(keys.schema, device.precision, KEYS), widest, options.bits);
  const blocks = new Blocks(space, { cpu: Math.max(2 ** 15, Math.ceil(most / 64)), gpu: 64 });
  const countsLength = blocks.length * Math.max(...digits.map(({ radix }) => radix));
  const [cursors, places] = [space.buffer(i32, countsLength), space.buffer(i32, countsLength)];
  const findPlaces = scan(places, places, { allocate: space.buffer });

  const keyPair = [keys, space.buffer(keys.schema, most)];
  const order = options.order ?? (values.length > 0 ? space.buffer(i32, most) : undefined);
  const orderPair = order && [order, space.buffer(order.schema, most)];
  const { tally, move, moveIndexed } = passesFor(
    keys.schema,
    order?.schema ?? i32,
    device.precision === 'f64' ? f64 : f32,
  );
  const passes = digits.map((digit, pass) => {
    const [from, to] = [keyPair[pass & 1], keyPair[~pass & 1]];
    const args = { ...digit, from, to, cursors, places, blockCount: blocks.length };
    const left = digits.length - pass;
    const indices = orderPair && {
      before: orderPair[left & 1],
      after: orderPair[~left & 1],
      first: Number(pass === 0),
    };
    return sequence(
      tally(blocks, args),
      findPlaces,
      indices ? moveIndexed(blocks, { ...args, ...indices }) : move(blocks, args),
    );
  });

  const copy = (from: DeviceBuffer, to: DeviceBuffer): Program =>
    moversFor(from.schema, i32).copy.over(most, { from, to, ...space.extent() } as never);
  const reorder = (to: DeviceBuffer): Program => {
    const from = space.buffer(to.schema, most);
    const { gather } = moversFor(to.schema, (order as DeviceBuffer).schema);
    return sequence(copy(to, from), gather.over(most, { from, to, order, ...space.extent() } as never));
  };
  return space.step(...passes, ...(digits.length & 1 ? [copy(keyPair[1], keys)] : []), ...values.map(reorder));
}

function digitsOf(words: readonly Word[], widest: number, bits: number | undefined): Digit[] {
  const all = words.reduce((sum, word) => sum + word.bits, 0);
  let left = bits ?? all;
  if (!Number.isInteger(left) || left < 1 || left > all)
    throw new RangeError(`radixSort's bits must be a whole number from 1 to ${all}, not ${describe(bits)}`);
  if (left < all && words.some(({ float }) => float)) throw new TypeError('radixSort sorts floats by all their bits');
  const digits: Digit[] = [];
  for (let word = words.length - 1; left > 0; left -= words[word--].bits) {
    const used = Math.min(left, words[word].bits);
    const width = Math.ceil(used / Math.ceil(used / widest));
    for (let shift = 0; shift < used; shift += width)
      digits.push({ word, shift, radix: 1 << Math.min(width, used - shift) });
  }
  return digits;
}

/** `float` is what `real` stands for. */
const passesFor = bySchemas((key: typeof i32, integer: typeof i32, float: Schema) => {
  const words = wordsOf(key, float === f64 ? 'f64' : 'mixed', KEYS);
  // A block counts in its own row of cursors. The places go by digit, and then by block.
  const Pass = { from: input(key), cursors: scatter(i32), blockCount: i32, word: i32, shift: i32, radix: i32 };
  const Move = { ...Pass, places: input(i32), to: scatter(key) };
  const digitOf = (key: unknown, { word, shift, radix }: Digit): number => {
    'use kernel';
    const bits = words.reduce((bits, part, k) => (k === 0 || k === word ? part.encode(scalarAt(key, part)) : bits), 0);
    return (bits >> shift) & (radix - 1);
  };
  const moveBlock = (
    block: Block,
    args: KernelArguments<typeof Move>,
    moved: (k: number, at: number) => void,
  ): void => {
    'use kernel';
    const { from, to, cursors, places, blockCount, radix } = args;
    const row = (block.index * radix) | 0;
    for (let digit = 0; digit < radix; digit++) cursors[row + digit] = places[digit * blockCount + block.index];
    for (let k = block.from; k < block.to; k++) {
      const key = from[k];
      const at = cursors[row + digitOf(key, args)]++;
      to[at] = key;
      moved(k, at);
    }
  };
  return {
    tally: blockKernel({ ...Pass, places: scatter(i32) }, (block, args) => {
      'use kernel';
      const { from, cursors, places, blockCount, radix } = args;
      const row = (block.index * radix) | 0;
      for (let digit = 0; digit < radix; digit++) cursors[row + digit] = 0;
      for (let k = block.from; k < block.to; k++) cursors[row + digitOf(from[k], args)]++;
      for (let digit = 0; digit < radix; digit++) places[digit * blockCount + block.index] = cursors[row + digit];
    }),
    move: blockKernel(Move, (block, args) => {
      'use kernel';
      moveBlock(block, args, () => {});
    }),
    moveIndexed: blockKernel(
      { ...Move, before: input(integer), after: scatter(integer), first: i32 },
      (block, args) => {
        'use kernel';
        moveBlock(block, args, (k, at) => {
          args.after[at] = args.first ? k : args.before[k] | 0;
        });
      },
    ),
  };
});

const moversFor = bySchemas((value: typeof i32, integer: typeof i32) => {
  const Copy = { ...EXTENT, from: input(value), to: output(value) };
  return {
    copy: kernel(Copy, (k, args) => {
      'use kernel';
      if (k < countOf(args)) args.to[k] = args.from[k];
    }),
    gather: kernel({ ...Copy, order: input(integer) }, (k, args) => {
      'use kernel';
      if (k < countOf(args)) args.to[k] = args.from[args.order[k]];
    }),
  };
});
