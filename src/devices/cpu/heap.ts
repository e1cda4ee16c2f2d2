/** The host's allocator for a CPU device's memory. */

import { HEAP_ADDRESS } from '../../compiler/machine.ts';
import { type Memory, mebibytes } from './memory.ts';

/** A cache line, so that two blocks never share one. */
const ALIGNMENT = 64;

export interface Span {
  address: number;
  bytes: number;
}

export class Heap {
  readonly memory: Memory;
  /** In order of address. The last one runs to the end of the address space. */
  private readonly gaps: Span[];
  /** Nothing has been written from here on. Left alone, such pages take no physical memory. */
  private untouched = HEAP_ADDRESS;

  constructor(memory: Memory) {
    this.memory = memory;
    this.gaps = [{ address: HEAP_ADDRESS, bytes: memory.capacity - HEAP_ADDRESS }];
  }

  /** A block of zeros. */
  allocate(size: number): Span {
    const bytes = Math.max(1, Math.ceil(size / ALIGNMENT)) * ALIGNMENT;
    const at = this.gaps.findIndex((gap) => gap.bytes >= bytes);
    if (at < 0)
      throw new RangeError(
        `cannot allocate ${mebibytes(bytes)}: a CPU device holds ${mebibytes(this.memory.capacity)}, and the largest free block is ${mebibytes(this.largestGap())}`,
      );
    const gap = this.gaps[at];
    const { address } = gap;
    if (address + bytes > this.untouched) this.memory.cover(address + bytes);
    gap.address += bytes;
    gap.bytes -= bytes;
    if (gap.bytes === 0) this.gaps.splice(at, 1);
    if (address < this.untouched) this.memory.clear(address, Math.min(bytes, this.untouched - address));
    this.untouched = Math.max(this.untouched, address + bytes);
    return { address, bytes };
  }

  free({ address, bytes }: Span): void {
    const { gaps } = this;
    const at = gaps.findLastIndex((gap) => gap.address < address) + 1;
    gaps.splice(at, 0, { address, bytes });
    for (const k of [at, at - 1]) {
      if (gaps[k] && gaps[k + 1]?.address === gaps[k].address + gaps[k].bytes)
        gaps[k].bytes += gaps.splice(k + 1, 1)[0].bytes;
    }
  }

  private largestGap(): number {
    return this.gaps.reduce((largest, { bytes }) => Math.max(largest, bytes), 0);
  }
}
