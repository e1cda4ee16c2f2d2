/** Turns how many outputs each element has into where they start, so that a filter's output has a fixed order. */

import { input, output, scatter } from '../../data/access.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { i32 } from '../../data/schema.ts';
import { kernel } from '../../program/kernel.ts';
import { exclusiveScan } from '../../collections/scan.ts';
import type { Workspace } from './workspace.ts';

const BLOCK = 256;

const sumBlocks = kernel({ counts: input(i32), sums: output(i32) }, (block, { counts, sums }) => {
  'use kernel';
  let sum = 0;
  for (let k = block * BLOCK; k < Math.min((block + 1) * BLOCK, counts.length); k++) sum += counts[k];
  sums[block] = sum;
});

const scanBlocks = kernel({ counts: scatter(i32), starts: input(i32) }, (block, { counts, starts }) => {
  'use kernel';
  let start = starts[block];
  for (let k = block * BLOCK; k < Math.min((block + 1) * BLOCK, counts.length); k++) {
    const count = counts[k];
    counts[k] = start;
    start += count;
  }
});

/** Replaces each count by the sum of those before it, and gives the total. */
export async function countsToOffsets(
  { device, buffer }: Workspace,
  counts: DeviceBuffer<typeof i32>,
): Promise<number> {
  const sums = buffer(i32, Math.ceil(counts.length / BLOCK));
  await device.run(sumBlocks.over(sums.length, { counts, sums }));
  const starts = await sums.read();
  const total = exclusiveScan(starts, starts.length);
  await sums.write(starts);
  await device.run(scanBlocks.over(sums.length, { counts, starts: sums }));
  return total;
}
