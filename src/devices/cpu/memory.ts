/** A CPU device's memory, as the host's allocator and the engine reach it. */

import { HEAP_ADDRESS } from '../../compiler/machine.ts';
import { ARRAY_CLASS, type Storage, type TypedArray } from '../../data/layout.ts';

const PAGE_BYTES = 1 << 16;
/** Addresses have 32 bits. The last page stays unused, so that the size fits them too. */
const MOST_PAGES = (1 << 16) - 1;
/** A shared memory that cannot have 256 MiB is not worth starting with. */
const FEWEST_PAGES = 1 << 12;

export const MOST_BYTES: number = MOST_PAGES * PAGE_BYTES;

/** Scalars that lie side by side. */
export interface Range {
  readonly storage: Storage;
  readonly address: number;
  readonly length: number;
}

/** These take effect in order, and before any later read or run. */
export interface Edits {
  /** Grows the memory to hold every address below `end`. */
  cover(end: number): void;
  clear(address: number, bytes: number): void;
  write(storage: Storage, address: number, values: ArrayLike<number>): void;
  copy(to: number, from: number, bytes: number): void;
}

export interface Memory extends Edits {
  /** The bytes that it can grow to. */
  readonly capacity: number;
  /** The data is valid until the next edit or run. */
  read(ranges: readonly Range[]): Promise<TypedArray[]>;
}

/** A memory that this thread can touch. */
export class DirectMemory implements Memory {
  readonly capacity: number;
  private held: WebAssembly.Memory | undefined;

  constructor(shared: boolean) {
    // A shared memory reserves its maximum at once, and a phone refuses a large one.
    for (let maximum = MOST_PAGES; ; maximum = Math.ceil(maximum / 2)) {
      try {
        this.held = new WebAssembly.Memory({ initial: HEAP_ADDRESS / PAGE_BYTES, maximum, shared });
        this.capacity = maximum * PAGE_BYTES;
        return;
      } catch (cause) {
        if (maximum > FEWEST_PAGES) continue;
        throw new RangeError(
          'there is no room for the memory of another device: dispose of those that are not in use',
          {
            cause,
          },
        );
      }
    }
  }

  get wasm(): WebAssembly.Memory {
    if (!this.held) throw new Error('this device has been disposed');
    return this.held;
  }

  /** Growing interrupts every thread, so it is done in large steps. */
  cover(end: number): void {
    const pages = this.wasm.buffer.byteLength / PAGE_BYTES;
    const needed = Math.ceil(end / PAGE_BYTES);
    if (needed <= pages) return;
    try {
      this.wasm.grow(Math.min(this.capacity / PAGE_BYTES, Math.max(needed, Math.ceil(pages * 1.5))) - pages);
    } catch (cause) {
      throw new RangeError(`the system would not give this device ${mebibytes(end)} of memory`, { cause });
    }
  }

  clear(address: number, bytes: number): void {
    // V8 fills shared memory an entry at a time.
    this.view('f64', address, bytes / 8).fill(0);
  }

  write(storage: Storage, address: number, values: ArrayLike<number>): void {
    this.view(storage, address, values.length).set(values);
  }

  copy(to: number, from: number, bytes: number): void {
    this.write('u8', to, this.view('u8', from, bytes));
  }

  async read(ranges: readonly Range[]): Promise<TypedArray[]> {
    return ranges.map(({ storage, address, length }) => this.view(storage, address, length));
  }

  view(storage: Storage, address: number, length: number): TypedArray {
    return new ARRAY_CLASS[storage](this.wasm.buffer, address, length);
  }

  /** A process has room for only so many memories, so one must not last for as long as its buffers are in reach. */
  release(): void {
    this.held = undefined;
  }
}

export function mebibytes(bytes: number): string {
  return `${Math.round(bytes / 2 ** 20)} MiB`;
}
