/**
 * A *ledger* lists the buffers on some tiles, and keeps each tile within its budget. It counts the bytes of the
 * values, which are the same on every device, and not the padding that a device adds.
 */

import type { Store } from '../../data/buffer.ts';
import { allocationOf } from '../../devices/store.ts';

/** The memory of one tile of a Graphcore IPU: 624 KiB. */
export const IPU_TILE_BYTES: number = 624 * 1024;

export interface MemoryUse {
  readonly name: string;
  readonly bytes: number;
}

export interface TileMemory {
  readonly tile: number;
  readonly bytes: number;
  /** The largest first. */
  readonly uses: readonly MemoryUse[];
}

export interface MemoryReport {
  readonly budget: number;
  readonly tiles: readonly TileMemory[];
  /** A table, in which neighbouring tiles that are alike share their lines. */
  toString(): string;
}

/** A tile would have held more than its budget. */
export class BudgetError extends RangeError {
  override readonly name = 'BudgetError';
  readonly tile: number;
  readonly needed: number;
  readonly budget: number;

  /** @internal */
  constructor(action: string, memory: TileMemory, budget: number) {
    const { tile, bytes } = memory;
    const heading = `cannot ${action}: tile ${tile} would hold ${bytes} bytes, and its budget is ${budget}`;
    super([heading, ...linesOf(memory)].join('\n'));
    this.tile = tile;
    this.needed = bytes;
    this.budget = budget;
  }
}

interface Entry {
  readonly name: string;
  readonly bytesOn: (tile: number) => number;
}

/** It also keeps a ledger for as long as any of its buffers. */
const ledgers = new WeakMap<Store, Ledger>();

export class Ledger {
  readonly count: number;
  readonly budget: number;
  private readonly entries = new Map<Store, Entry>();

  constructor(count: number, budget: number) {
    this.count = count;
    this.budget = budget;
  }

  holds(store: Store): boolean {
    return ledgers.get(store) === this;
  }

  /** Throws unless there is room for a new buffer. */
  requireRoom(entry: Entry): void {
    for (let tile = 0; tile < this.count; tile++) this.require(`make '${entry.name}'`, tile, [...this.live(), entry]);
  }

  /** A scratch buffer takes the same room on every tile. */
  enter(store: Store, entry: Entry, per: 'tile' | 'thread'): void {
    ledgers.set(store, this);
    this.entries.set(store, entry);
    if (this.budget < Infinity) allocationOf(store).admit = admitting(new WeakRef(store), per);
  }

  requireGrowth(store: Store, tile: number | undefined, length: number): void {
    const entry = this.entries.get(store) as Entry;
    const grown = { name: entry.name, bytesOn: () => length * store.layout.bytesPerElement };
    const entries = this.live().map((other) => (other === entry ? grown : other));
    for (const each of tile === undefined ? Array(this.count).keys() : [tile])
      this.require(`reserve ${length} elements of '${entry.name}'`, each, entries);
  }

  report(): MemoryReport {
    const { budget } = this;
    const entries = this.live();
    const tiles = Array.from({ length: this.count }, (_, tile) => memoryOf(tile, entries));
    return Object.defineProperty({ budget, tiles }, 'toString', { value: () => tableOf(tiles, budget) });
  }

  dispose(): void {
    for (const store of this.entries.keys()) store.dispose();
    this.entries.clear();
  }

  private live(): Entry[] {
    for (const store of this.entries.keys()) if (store.disposed) this.entries.delete(store);
    return [...this.entries.values()];
  }

  private require(action: string, tile: number, entries: readonly Entry[]): void {
    if (entries.reduce((sum, { bytesOn }) => sum + bytesOn(tile), 0) > this.budget)
      throw new BudgetError(action, memoryOf(tile, entries), this.budget);
  }
}

/** The device holds an allocation until its store is collected, so this must not hold the store. */
function admitting(held: WeakRef<Store>, per: 'tile' | 'thread'): (segment: number, length: number) => void {
  return (segment, length) => {
    const store = held.deref() as Store;
    // A run that was queued before the buffer was disposed may still grow it.
    if (!store.disposed) ledgers.get(store)?.requireGrowth(store, per === 'tile' ? segment : undefined, length);
  };
}

function memoryOf(tile: number, entries: readonly Entry[]): TileMemory {
  const uses = entries
    .map(({ name, bytesOn }) => ({ name, bytes: bytesOn(tile) }))
    .filter(({ bytes }) => bytes > 0)
    .sort((a, b) => b.bytes - a.bytes);
  return { tile, bytes: uses.reduce((sum, { bytes }) => sum + bytes, 0), uses };
}

function linesOf({ uses }: TileMemory): string[] {
  return uses.map(({ name, bytes }) => `${String(bytes).padStart(12)}  ${name}`);
}

function tableOf(tiles: readonly TileMemory[], budget: number): string {
  const texts = tiles.map((memory) => {
    const share = budget < Infinity ? ` of ${budget} (${((100 * memory.bytes) / budget).toFixed(1)}%)` : '';
    return [`${memory.bytes} bytes${share}`, ...linesOf(memory)].join('\n');
  });
  const firsts = [...texts.keys()].filter((tile) => texts[tile] !== texts[tile - 1]);
  const blocks = firsts.map((first, k) => {
    const last = (firsts[k + 1] ?? tiles.length) - 1;
    return `${last > first ? `tiles ${first} to ${last}` : `tile ${first}`}: ${texts[first]}`;
  });
  return blocks.join('\n');
}
