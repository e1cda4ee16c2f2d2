/** The one memory that a CPU device's threads share, and the host's allocator for it. */

import { HEAP_ADDRESS } from '../../compiler/machine.ts';
import { ARRAY_CLASS, type Storage, type TypedArray } from '../../data/layout.ts';

const PAGE_BYTES = 1 << 16;
/** Addresses have 32 bits. The last page stays unused, so that the size fits them too. */
const MOST_PAGES = (1 << 16) - 1;
/** A cache line, so that two blocks never share one. */
const ALIGNMENT = 64;

export interface Span {
  address: number;
  bytes: number;
}

export class Heap {
  readonly memory: WebAssembly.Memory = new WebAssembly.Memory({
    initial: HEAP_ADDRESS / PAGE_BYTES,
    maximum: MOST_PAGES,
    shared: true,
  });
  /** In order of address. The last one runs to the end of the address space. */
  private readonly gaps: Span[] = [{ address: HEAP_ADDRESS, bytes: MOST_PAGES * PAGE_BYTES - HEAP_ADDRESS }];
  /** Nothing has been written from here on. Left alone, such pages take no physical memory. */
  private untouched = HEAP_ADDRESS;

  /** A block of zeros. */
  allocate(size: number): Span {
    const bytes = Math.max(1, Math.ceil(size / ALIGNMENT)) * ALIGNMENT;
    const at = this.gaps.findIndex((gap) => gap.bytes >= bytes);
    if (at < 0)
      throw new RangeError(
        `cannot allocate ${mebibytes(bytes)}: a CPU device holds 4096 MiB, and the largest free block is ${mebibytes(this.largestGap())}`,
      );
    const gap = this.gaps[at];
    const { address } = gap;
    this.cover(address + bytes);
    gap.address += bytes;
    gap.bytes -= bytes;
    if (gap.bytes === 0) this.gaps.splice(at, 1);
    this.view('i32', address, Math.max(0, Math.min(bytes, this.untouched - address)) / 4).fill(0);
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

  view(storage: Storage, address: number, length: number): TypedArray {
    return new ARRAY_CLASS[storage](this.memory.buffer, address, length);
  }

  /** Growing interrupts every thread, so it is done in large steps. */
  private cover(end: number): void {
    const pages = this.memory.buffer.byteLength / PAGE_BYTES;
    const needed = Math.ceil(end / PAGE_BYTES);
    if (needed > pages) this.memory.grow(Math.min(MOST_PAGES, Math.max(needed, Math.ceil(pages * 1.5))) - pages);
  }

  private largestGap(): number {
    return this.gaps.reduce((largest, { bytes }) => Math.max(largest, bytes), 0);
  }
}

function mebibytes(bytes: number): string {
  return `${Math.round(bytes / 2 ** 20)} MiB`;
}
