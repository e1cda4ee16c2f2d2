/** Stream compaction: each block counts what it keeps, and then writes that from the total before it. */

import { type Elements, input, type KernelArguments, scatter } from '../../data/access.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { i32, type ScalarSchema, type Schema } from '../../data/schema.ts';
import { type Block, Blocks, blockKernel } from './blocks.ts';
import { SCAN_BLOCKS } from './scan.ts';
import { totalBefore, treeOfTotals } from './totals.ts';
import { bySchemas, INTEGERS, type Integer, type Step, type StepOptions, Workspace } from './workspace.ts';

export interface CompactOptions extends StepOptions {
  /** Its first element gets the number that were kept. */
  readonly total?: DeviceBuffer<Integer>;
}

/**
 * Copies the values whose entry in `keep` is true to the start of `into`, in their order.
 *
 * @example
 * await device.run(compact(bodies, alive, survivors, { total }));
 */
export function compact<S extends Schema>(
  values: DeviceBuffer<S>,
  keep: DeviceBuffer<ScalarSchema>,
  into: DeviceBuffer<S>,
  options: CompactOptions = {},
): Step {
  const space = new Workspace('compact', 'values', values, options, ['total']);
  space.require('into', into, 0, values.schema);
  return compaction(space, 'copyValues', { values, keep, into }, options);
}

/** Writes the indices at which `keep` is true to the start of `indices`, in rising order. */
export function compactIndices(
  keep: DeviceBuffer<ScalarSchema>,
  indices: DeviceBuffer<Integer>,
  options: CompactOptions = {},
): Step {
  const space = new Workspace('compactIndices', 'keep', keep, options, ['total']);
  space.require('indices', indices, 0, INTEGERS);
  return compaction(space, 'copyIndices', { values: keep, keep, into: indices }, options);
}

function compaction(
  space: Workspace,
  copy: 'copyValues' | 'copyIndices',
  buffers: Record<'values' | 'keep' | 'into', DeviceBuffer>,
  options: CompactOptions,
): Step {
  const keep = space.require('keep', buffers.keep, space.most, [
    'bool',
    'u8',
    'u16',
    ...INTEGERS,
    'f32',
    'f64',
    'real',
  ]);
  const total = space.require('total', options.total ?? space.buffer(i32, 1), 1, INTEGERS);
  const blocks = new Blocks(space, SCAN_BLOCKS);
  const { totals, grow } = treeOfTotals(blocks, i32);
  const args = { ...buffers, totals, total, blockCount: blocks.length };
  const copyKept = copiersFor(keep.schema, buffers.into.schema, total.schema)[copy];
  return space.step(countKept(keep.schema)(blocks, args), grow, copyKept(blocks, args));
}

const countKept = bySchemas((flag: typeof i32) =>
  blockKernel({ keep: input(flag), totals: scatter(i32) }, ({ index, from, to }, { keep, totals }) => {
    'use kernel';
    let kept = 0;
    for (let k = from; k < to; k++) kept += keep[k] ? 1 : 0;
    totals[index] = kept;
  }),
);

const copiersFor = bySchemas((flag: typeof i32, value: typeof i32, integer: typeof i32) => {
  const Copy = {
    keep: input(flag),
    totals: input(i32),
    into: scatter(value),
    total: scatter(integer),
    blockCount: i32,
  };
  const copyBlock = (block: Block, args: KernelArguments<typeof Copy>, valueAt: (k: number) => number): void => {
    'use kernel';
    const { keep, totals, into, total, blockCount } = args;
    let at = totalBefore(totals, block.index, blockCount);
    const end = at + totals[block.index];
    if (block.index === blockCount - 1) finish(into, total, end);
    // Each value is written, and one that is not kept is overwritten by the next. A branch would be mispredicted.
    for (let k = block.from; at < Math.min(end, into.length); k++) {
      into[at] = valueAt(k);
      at += keep[k] ? 1 : 0;
    }
  };
  return {
    copyValues: blockKernel({ ...Copy, values: input(value) }, (block, args) => {
      'use kernel';
      copyBlock(block, args, (k) => args.values[k]);
    }),
    copyIndices: blockKernel(Copy, (block, args) => {
      'use kernel';
      copyBlock(block, args, (k) => k);
    }),
  };
});

function finish(into: Elements<unknown>, total: Elements<number>, kept: number): void {
  'use kernel';
  total[0] = kept;
  if (kept > into.length) throw new Error(`compact keeps ${kept} elements, and has room for ${into.length}`);
}
