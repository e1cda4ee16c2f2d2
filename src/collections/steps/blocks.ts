/**
 * A step cuts its elements into *blocks*, and walks each block in order. A CPU gives a long block to a thread, and a
 * GPU a short one to an invocation. The cut never depends on the number of threads.
 */

import { input, type KernelArguments, type Parameters, type ReadonlyElements } from '../../data/access.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { i32 } from '../../data/schema.ts';
import { kernel, vertex } from '../../program/kernel.ts';
import type { Program } from '../../program/program.ts';
import type { Workspace } from './workspace.ts';

/** How many elements there are, and how many there could be. */
export const EXTENT = { count: input(i32), most: i32 };

export interface Block {
  readonly index: number;
  readonly from: number;
  readonly to: number;
}

export class Blocks {
  readonly space: Workspace;
  readonly size: number;
  /** There is a block even for no elements, to write a total of 0. */
  readonly length: number;

  constructor(space: Workspace, sizes: { readonly cpu: number; readonly gpu: number }) {
    this.space = space;
    this.size = space.device.kind === 'webgpu' ? sizes.gpu : sizes.cpu;
    this.length = Math.max(1, Math.ceil(space.most / this.size));
  }
}

/** A kernel that runs once for each block. Its schemas are known only at run time, so `over` checks its arguments. */
export function blockKernel<const P extends Parameters>(
  parameters: P,
  body: (block: Block, args: KernelArguments<P>) => void,
): (blocks: Blocks, args: { readonly [K in keyof P]: DeviceBuffer | number | boolean }) => Program {
  const Cut = { ...EXTENT, blockSize: i32 };
  const run = (index: number, args: KernelArguments<typeof Cut>): void => {
    'use kernel';
    const from = (index * args.blockSize) | 0;
    const to = from + Math.min(args.blockSize, countOf(args) - from);
    body({ index, from, to }, args as never);
  };
  const all: typeof Cut = { ...parameters, ...Cut };
  const [onCpu, onGpu] = [vertex(all, run), kernel(all, run)];
  return ({ space, size, length }, args) =>
    (space.device.kind === 'webgpu' ? onGpu : onCpu).over(length, { ...args, ...space.extent(), blockSize: size });
}

export function countOf({ count, most }: { count: ReadonlyElements<number>; most: number }): number {
  'use kernel';
  if (count[0] < 0 || count[0] > most) throw new Error(`the count is ${count[0]}, and must be from 0 to ${most}`);
  return count[0];
}
