/** Counts keys by bin. Where a row of bins for each block takes little room, no thread waits for another's atomics. */

import { atomic, type Elements, input, output, scatter } from '../../data/access.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { describe, f32, f64, i32, type ScalarSchema } from '../../data/schema.ts';
import { kernel } from '../../program/kernel.ts';
import { Blocks, blockKernel } from './blocks.ts';
import { bySchemas, INTEGERS, type Integer, type Step, type StepOptions, Workspace } from './workspace.ts';

export interface HistogramOptions extends StepOptions {
  /** With both, the bins divide this range evenly. The last takes in `max`, and keys outside are not counted. */
  readonly min?: number;
  readonly max?: number;
}

/**
 * Replaces `counts[k]` by the number of keys that equal `k`, or that fall in bin `k` of a range.
 *
 * @example
 * await device.run(histogram(speeds, counts, { min: 0, max: 5 }));
 */
export function histogram(
  keys: DeviceBuffer<ScalarSchema>,
  counts: DeviceBuffer<Integer>,
  options: HistogramOptions = {},
): Step {
  const space = new Workspace('histogram', 'keys', keys, options, ['min', 'max']);
  const bins = space.require('counts', counts, 1, INTEGERS).length;
  const { min = Number.NaN, max = Number.NaN } = options;
  const ranged = options.min !== undefined || options.max !== undefined;
  space.require(ranged ? 'keys' : 'keys, with no min and max,', keys, 0, [
    ...(['u8', 'u16', ...INTEGERS] as const),
    ...(ranged ? (['f32', 'f64', 'real'] as const) : []),
  ]);
  if (ranged && !(Number.isFinite(min) && Number.isFinite(max) && min < max)) {
    throw new RangeError(
      `histogram needs a finite min below a finite max, not ${describe(options.min)} and ${describe(options.max)}`,
    );
  }
  const onGpu = space.device.kind === 'webgpu';
  const { tallyRows, tallyTogether } = talliesFor(keys.schema, counts.schema, !ranged ? i32 : onGpu ? f32 : f64);
  const blocks = new Blocks(space, { cpu: 2 ** 15, gpu: 16 });
  const args = { keys, bins, min: ranged ? min : 0, max: ranged ? max : 0 };
  const rowCount = onGpu || 4 * bins > blocks.size ? 0 : blocks.length;
  const rows = space.buffer(i32, rowCount * bins);
  const sum = sumRows(counts.schema).over(bins, { rows, rowCount, counts: counts as DeviceBuffer<typeof i32> });
  return rowCount > 0
    ? space.step(tallyRows(blocks, { ...args, rows }), sum)
    : space.step(sum, tallyTogether(blocks, { ...args, counts }));
}

const sumRows = bySchemas((integer: typeof i32) =>
  kernel({ rows: input(i32), rowCount: i32, counts: output(integer) }, (bin, { rows, rowCount, counts }) => {
    'use kernel';
    let sum = 0;
    for (let row = 0; row < rowCount; row++) sum += rows[row * counts.length + bin];
    counts[bin] = sum;
  }),
);

/** `edge` is the type of the range's ends, and `i32` for no range. */
const talliesFor = bySchemas((key: typeof i32, integer: typeof i32, edge: typeof i32) => {
  const Keys = { keys: input(key), bins: i32, min: edge, max: edge };
  const ranged = edge !== i32;
  const tally = (counts: Elements<number>, first: number, key: number, { bins, min, max }: Bins): void => {
    'use kernel';
    if (!ranged) {
      if (key < 0 || key >= bins) throw new Error(`histogram has ${bins} bins, and met the key ${key}`);
      counts[first + i32(key)]++;
    } else if (key >= min && key <= max) counts[first + Math.min(i32(((key - min) * bins) / (max - min)), bins - 1)]++;
  };
  return {
    tallyRows: blockKernel({ ...Keys, rows: scatter(i32) }, ({ index, from, to }, args) => {
      'use kernel';
      const first = (index * args.bins) | 0;
      for (let bin = 0; bin < args.bins; bin++) args.rows[first + bin] = 0;
      for (let k = from; k < to; k++) tally(args.rows, first, args.keys[k], args);
    }),
    tallyTogether: blockKernel({ ...Keys, counts: atomic(integer) }, ({ from, to }, args) => {
      'use kernel';
      for (let k = from; k < to; k++) tally(args.counts, 0, args.keys[k], args);
    }),
  };
});

type Bins = Readonly<Record<'bins' | 'min' | 'max', number>>;
