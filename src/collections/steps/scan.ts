/** Prefix sums of a whole buffer: each block is summed, and then walked again from the total before it. */

import { type Elements, input, type KernelArguments, type ReadonlyElements, scatter } from '../../data/access.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { bool, i32, type ScalarSchema } from '../../data/schema.ts';
import { type Block, Blocks, blockKernel } from './blocks.ts';
import { totalBefore, treeOfTotals } from './totals.ts';
import { bySchemas, type Step, type StepOptions, Workspace } from './workspace.ts';

type Summable = ScalarSchema<'i32' | 'u32' | 'f32' | 'f64' | 'real'>;

export interface ScanOptions<S extends Summable> extends StepOptions {
  /** Whether each sum takes in its own number too. */
  readonly inclusive?: boolean;
  /** Its first element gets the sum of all the numbers. */
  readonly total?: DeviceBuffer<S>;
}

export const SCAN_BLOCKS = { cpu: 4096, gpu: 64 };

/**
 * Gives each element of `sums` the sum of the numbers before it. The two buffers may be one.
 *
 * @example
 * await device.run(scan(counts, starts, { total }));
 */
export function scan<S extends Summable>(
  numbers: DeviceBuffer<S>,
  sums: DeviceBuffer<S>,
  options: ScanOptions<S> = {},
): Step {
  const space = new Workspace('scan', 'numbers', numbers, options, ['inclusive', 'total']);
  const { schema } = space.require('numbers', numbers, 0, ['i32', 'u32', 'f32', 'f64', 'real']);
  space.require('sums', sums, space.most, schema);
  const total = space.require('total', options.total ?? space.buffer(schema, 1), 1, schema);
  const blocks = new Blocks(space, SCAN_BLOCKS);
  const { totals, grow } = treeOfTotals(blocks, schema);
  const { sumBlock, scanInto, scanInPlace } = kernelsFor(schema);
  const args = { numbers, sums, totals, total, blockCount: blocks.length, inclusive: options.inclusive ?? false };
  const inPlace = numbers.store === sums.store && numbers.segment === sums.segment;
  return space.step(sumBlock(blocks, args), grow, (inPlace ? scanInPlace : scanInto)(blocks, args));
}

const kernelsFor = bySchemas((schema: typeof i32) => {
  const Scan = { totals: input(schema), total: scatter(schema), blockCount: i32, inclusive: bool };
  const scanBlock = (
    { index, from, to }: Block,
    numbers: ReadonlyElements<number>,
    sums: Elements<number>,
    { totals, total, blockCount, inclusive }: KernelArguments<typeof Scan>,
  ): void => {
    'use kernel';
    // The block's own sum is kept apart, so that small floats are not lost in a large start.
    const start = totalBefore(totals, index, blockCount);
    let sum = 0;
    for (let k = from; k < to; k++) {
      const before = sum;
      sum += numbers[k];
      sums[k] = start + (inclusive ? sum : before);
    }
    if (index === blockCount - 1) total[0] = start + sum;
  };
  return {
    sumBlock: blockKernel({ numbers: input(schema), totals: scatter(schema) }, (block, { numbers, totals }) => {
      'use kernel';
      let sum = 0;
      for (let k = block.from; k < block.to; k++) sum += numbers[k];
      totals[block.index] = sum;
    }),
    scanInto: blockKernel({ ...Scan, numbers: input(schema), sums: scatter(schema) }, (block, args) => {
      'use kernel';
      scanBlock(block, args.numbers, args.sums, args);
    }),
    scanInPlace: blockKernel({ ...Scan, sums: scatter(schema) }, (block, args) => {
      'use kernel';
      scanBlock(block, args.sums, args.sums, args);
    }),
  };
});
