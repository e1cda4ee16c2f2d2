/**
 * What compiled code and the CPU's workers agree on. A kernel becomes one function,
 * `(arguments, chunk, thread) => status`, that runs one *chunk*: a run of invocations, or one tile.
 * All addresses are byte offsets into the device's memory.
 */

import type { Column, Layout } from '../data/layout.ts';
import type { Binding, Block, Site } from './ir.ts';

export interface MachineKernel {
  /** Holds only `MachineInstruction`s. */
  readonly body: Block;
  /** Status `k + 1` means that the chunk stopped at `sites[k]`. */
  readonly sites: readonly Site[];
}

export const STATUS = { done: 0, cancelled: -1, shortage: -2 } as const;

/** Every column has this many spare entries on each side, so a vector with one lane in range is safe to load. */
export const MOST_LANES = 32;

export const MOST_THREADS = 256;

/** A word that is set to stop the run. */
export const CANCEL_ADDRESS = 64;

/**
 * Each thread has a *report* to say why it stopped: rows of `MOST_LANES` f64s. The first row marks the lanes that
 * failed, and each later one holds a value for the message.
 */
export const REPORTS_ADDRESS = 1 << 16;
export const REPORT_BYTES = 2048;

/** No buffer lies below this address, so a small constant can be split off any index into one. */
export const HEAP_ADDRESS: number = REPORTS_ADDRESS + MOST_THREADS * REPORT_BYTES;

/** The words that describe a segment. A column starts at `base + stride * column.offset + gapBefore(...)`. */
export const DESCRIPTOR = { base: 0, stride: 1, length: 2, wanted: 3, words: 4 } as const;

/** Whether elements are too large to pad a segment with spare ones. Its columns then have gaps between them. */
export function isBulky({ bytesPerElement }: Layout): boolean {
  return bytesPerElement >= 1024;
}

/** With no column, all the gaps. Each is an odd number of cache lines. */
export function gapBefore(layout: Layout, column?: Column): number {
  if (!isBulky(layout)) return 0;
  return (8 * MOST_LANES + 64) * layout.columns.filter(({ offset }) => offset < (column?.offset ?? Infinity)).length;
}

/** The words that open the argument block. */
export const HEADER = { sizeX: 0, sizeY: 1, sizeZ: 2, chunkSize: 3, words: 4 } as const;

/**
 * The byte offset of each binding's slot in the argument block, and then the block's size. A value lies in its slot.
 * A buffer's slot has the address of its descriptors and their number. A reduction's has the address of its
 * *partials*: one f64 for each chunk and column.
 */
export function slotOffsets(bindings: readonly Binding[]): number[] {
  const offsets = [4 * HEADER.words];
  for (const { mode, layout, position } of bindings) {
    offsets.push(offsets[position] + (mode === 'value' ? 8 * Math.ceil(layout.bytesPerElement / 8) : 8));
  }
  return offsets;
}

/** Depends on the count alone, so that a reduction gives the same bits for any number of threads. */
export function chunkSizeFor(invocations: number): number {
  return 64 * Math.max(1, Math.ceil(Math.sqrt(invocations) / 32));
}
