/** A store in the heap: a table of descriptors, and a block for each segment that can move as it grows. */

import { DESCRIPTOR, gapBefore, isBulky, MOST_LANES } from '../../compiler/machine.ts';
import type { Columns } from '../../data/columns.ts';
import { type Column, type Layout, sizeOf } from '../../data/layout.ts';
import { type Allocation, grownLength } from '../engine.ts';
import type { Heap, Span } from './heap.ts';

/** Room for a vector that starts before the first column. */
const LEAD_BYTES = MOST_LANES * 8;

export class Segments implements Allocation {
  readonly lengths: number[] = [];
  private readonly heap: Heap;
  private readonly layout: Layout;
  private readonly table: Span;
  private readonly blocks: Span[] = [];

  constructor(heap: Heap, layout: Layout, lengths: readonly number[]) {
    this.heap = heap;
    this.layout = layout;
    this.table = heap.allocate(4 * DESCRIPTOR.words * lengths.length);
    try {
      for (const [segment, length] of lengths.entries()) this.place(segment, length);
    } catch (error) {
      this.free();
      throw error;
    }
  }

  descriptorAddress(segment: number): number {
    return this.table.address + 4 * DESCRIPTOR.words * segment;
  }

  columnAddress(segment: number, column: Column): number {
    const base = this.blocks[segment].address + LEAD_BYTES + gapBefore(this.layout, column);
    return base + strideFor(this.layout, this.lengths[segment]) * column.offset;
  }

  async read(segment: number, columns: readonly Column[]): Promise<Columns> {
    const ranges = columns.map((column) => ({
      storage: column.storage,
      address: this.columnAddress(segment, column),
      length: this.lengths[segment] * column.width,
    }));
    const data = await this.heap.memory.read(ranges);
    return new Map(columns.map((column, k) => [column, data[k]]));
  }

  write(segment: number, offset: number, data: Columns): void {
    for (const [column, values] of data)
      this.heap.memory.write(column.storage, this.columnAddress(segment, column) + offset * bytesOf(column), values);
  }

  /** Gives the segments what `reserve` has asked for. With `evenly`, all of them get the most that any asked for. */
  async grow(evenly: boolean): Promise<void> {
    const { memory } = this.heap;
    const { columns } = this.layout;
    const [table] = await memory.read([
      { storage: 'u32', address: this.table.address, length: DESCRIPTOR.words * this.lengths.length },
    ]);
    const wishes = this.lengths.map((_, segment) => table[DESCRIPTOR.words * segment + DESCRIPTOR.wanted]);
    const most = wishes.reduce((a, b) => Math.max(a, b), 0);
    for (const [segment, wish] of wishes.entries()) {
      const wanted = evenly ? most : wish;
      if (wanted <= this.lengths[segment]) continue;
      const [block, length] = [this.blocks[segment], this.lengths[segment]];
      const sources = columns.map((column) => this.columnAddress(segment, column));
      this.place(segment, grownLength(this, segment, wanted));
      for (const [k, column] of evenly ? [] : columns.entries())
        memory.copy(this.columnAddress(segment, column), sources[k], length * bytesOf(column));
      this.heap.free(block);
    }
  }

  /** After a failure, so that no later run grows them. */
  forgetWishes(): void {
    for (const segment of this.lengths.keys())
      this.heap.memory.write('u32', this.descriptorAddress(segment) + 4 * DESCRIPTOR.wanted, [0]);
  }

  free(): void {
    for (const block of [this.table, ...this.blocks]) this.heap.free(block);
  }

  private place(segment: number, length: number): void {
    const stride = strideFor(this.layout, length);
    this.blocks[segment] = this.heap.allocate(
      LEAD_BYTES + gapBefore(this.layout) + stride * this.layout.bytesPerElement,
    );
    this.lengths[segment] = length;
    const descriptor = new Uint32Array(DESCRIPTOR.words);
    descriptor[DESCRIPTOR.base] = this.blocks[segment].address + LEAD_BYTES;
    descriptor[DESCRIPTOR.stride] = stride;
    descriptor[DESCRIPTOR.length] = length;
    this.heap.memory.write('u32', this.descriptorAddress(segment), descriptor);
  }
}

function bytesOf({ storage, width }: Column): number {
  return width * sizeOf(storage);
}

/** An odd number of cache lines of floats, so that the columns of a struct do not compete for one cache set. */
function strideFor(layout: Layout, length: number): number {
  // Lanes that are switched off may load from element 0.
  if (isBulky(layout)) return Math.max(1, length);
  return 16 * (Math.ceil((length + MOST_LANES) / 16) | 1);
}
