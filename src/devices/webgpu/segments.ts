/** A store on a GPU: one `GPUBuffer`, with a table of descriptors and then each segment's columns. */

import { columnStart, DESCRIPTOR } from '../../compiler/shader.ts';
import { DeviceBuffer } from '../../data/buffer.ts';
import type { Columns } from '../../data/columns.ts';
import { ARRAY_CLASS, type Column, type Layout, sizeOf } from '../../data/layout.ts';
import { type Allocation, grownLength } from '../engine.ts';
import { DeviceQueue, QueuedStore } from '../store.ts';
import { type Link, type Range, USAGE } from './link.ts';

/** A GPU fetches this many words at once, so a long column starts at a multiple of it. */
const LINE = 32;

export class GpuSegments implements Allocation {
  lengths: readonly number[] = [];
  table = new Uint32Array();
  buffer: GPUBuffer;
  private readonly link: Link;
  private readonly layout: Layout;
  private readonly usage: number;

  constructor(link: Link, layout: Layout, lengths: readonly number[], usage = 0) {
    this.link = link;
    this.layout = layout;
    this.usage = usage | USAGE.storage | USAGE.source | USAGE.target;
    this.buffer = this.place([...lengths]);
  }

  async read(segment: number, columns: readonly Column[]): Promise<Columns> {
    const ranges = columns.map((column) => this.rangeOf(segment, column));
    const memory = await this.link.read(this.buffer, ranges);
    let end = 0;
    return new Map(
      columns.map((column, k) => {
        const { words } = ranges[k];
        end += words;
        const Words = sizeOf(column.storage) < 4 ? Uint32Array : ARRAY_CLASS[column.storage];
        return [column, new Words(memory, 4 * (end - words), words)];
      }),
    );
  }

  write(segment: number, offset: number, data: Columns): void {
    for (const [column, values] of data) {
      const words = sizeOf(column.storage) < 4 ? new Uint32Array(values) : values;
      this.link.write(this.buffer, this.rangeOf(segment, column).start + offset * column.width, words);
    }
  }

  /** Gives the segments the lengths that `reserve` has asked for, with their contents intact. */
  grow(wishes: readonly number[]): void {
    const { link, layout, lengths, buffer } = this;
    const ranges = lengths.map((_, segment) => layout.columns.map((column) => this.rangeOf(segment, column)));
    this.buffer = this.place(
      lengths.map((length, k) => (wishes[k] > length ? grownLength(this, k, wishes[k]) : length)),
    );
    link.submit((encoder) => {
      for (const [segment, columns] of ranges.entries()) {
        for (const [k, { start, words }] of columns.entries()) {
          const target = this.rangeOf(segment, layout.columns[k]).start;
          if (words > 0) encoder.copyBufferToBuffer(buffer, 4 * start, this.buffer, 4 * target, 4 * words);
        }
      }
    });
    link.destroyBuffer(buffer);
  }

  free(): void {
    this.link.destroyBuffer(this.buffer);
  }

  rangeOf(segment: number, column: Column): Range {
    const word = (name: keyof typeof DESCRIPTOR): number => this.table[DESCRIPTOR.words * segment + DESCRIPTOR[name]];
    const start = word('base') + word('stride') * columnStart(this.layout, column);
    return { start, words: word('length') * column.width };
  }

  protected get hasTable(): boolean {
    return true;
  }

  private place(lengths: readonly number[]): GPUBuffer {
    const table = new Uint32Array(DESCRIPTOR.words * lengths.length);
    let end = this.hasTable ? table.length : 0;
    for (const [segment, length] of lengths.entries()) {
      const isPadded = this.hasTable && length >= LINE ** 2;
      const align = (words: number): number => (isPadded ? LINE * Math.ceil(words / LINE) : words);
      const descriptor = table.subarray(DESCRIPTOR.words * segment);
      descriptor[DESCRIPTOR.base] = align(end);
      descriptor[DESCRIPTOR.stride] = align(length);
      descriptor[DESCRIPTOR.length] = length;
      end = align(end) + align(length) * columnStart(this.layout);
    }
    const buffer = this.link.createBuffer(end, this.usage);
    if (this.hasTable) this.link.write(buffer, 0, table);
    this.table = table;
    this.lengths = lengths;
    return buffer;
  }
}

/** One segment that fills its buffer, for WebGPU or a renderer to read. Only vertices need the table. */
export class BareSegment extends GpuSegments {
  protected override get hasTable(): boolean {
    return false;
  }
}

/** A buffer for the engine's own kernels. */
export function privateBuffer(layout: Layout, segment: BareSegment): DeviceBuffer {
  return new DeviceBuffer(new QueuedStore(new DeviceQueue('device'), layout, segment), 0, layout.root);
}
