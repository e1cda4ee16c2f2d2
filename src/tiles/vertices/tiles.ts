/** *Tiles* are memories on one device, each of which only its own vertices touch. */

import * as v from 'valibot';
import type { Contents, TileBuffer } from '../../data/buffer.ts';
import { packContents } from '../../data/columns.ts';
import { layoutOf } from '../../data/layout.ts';
import { check, wholeFrom } from '../../data/options.ts';
import { describe, requireSchema, type Schema, u32 } from '../../data/schema.ts';
import { Device } from '../../devices/device.ts';
import { LINK } from '../bytes/c-layout.ts';
import { type Block, type BufferOf, blankBlock, isPacked, PackedBuffer, pack } from '../bytes/packed-buffer.ts';
import { Ledger, type MemoryReport } from './ledger.ts';
import type { PerTile } from './parameters.ts';

export interface TilesOptions {
  readonly count: number;
  /** The most bytes that one tile may hold, such as `IPU_TILE_BYTES`. By default there is no limit. */
  readonly budget?: number;
}

/** Each tile has a descriptor in each buffer, and a place in the host's tables. */
const MOST_TILES = 2 ** 20;

const Options = v.strictObject({
  count: v.pipe(wholeFrom(1), v.maxValue(MOST_TILES, `must be at most ${MOST_TILES}`)),
  budget: v.optional(wholeFrom(1)),
});

/**
 * @example
 * const tiles = createTiles(device, { count: 4, budget: IPU_TILE_BYTES });
 * const values = tiles.buffer('values', f32, 1000);
 */
export function createTiles(device: Device, options: TilesOptions): Tiles {
  if (!(device instanceof Device)) throw new TypeError(`createTiles takes a device first, not ${describe(device)}`);
  const { count, budget = Infinity } = check(Options, options, 'createTiles');
  return new Tiles(device, new Ledger(count, budget));
}

export class Tiles {
  readonly device: Device;
  /** How many there are in all, whichever are chosen. */
  readonly count: number;
  readonly budget: number;
  /** The tiles on which its vertices run and its buffers have elements, in rising order. */
  readonly chosen: readonly number[];
  /** @internal */
  readonly ledger: Ledger;

  /** @internal */
  constructor(device: Device, ledger: Ledger, chosen: readonly number[] = [...Array(ledger.count).keys()]) {
    this.device = device;
    this.count = ledger.count;
    this.budget = ledger.budget;
    this.chosen = Object.freeze(chosen);
    this.ledger = ledger;
  }

  /** The same tiles with only some chosen: those listed, or those that pass a test. */
  only(which: Iterable<number> | ((tile: number) => boolean)): Tiles {
    if (typeof which === 'function') return this.only(this.chosen.filter((tile) => which(tile)));
    if (typeof which?.[Symbol.iterator] !== 'function')
      throw new TypeError(`only takes an array of tiles or a test, not ${describe(which)}`);
    const [wanted, there] = [new Set(which), new Set(this.chosen)];
    for (const tile of wanted) {
      if (!there.has(tile))
        throw new RangeError(`cannot choose tile ${describe(tile)}: it is not among these ${there.size}`);
    }
    return new Tiles(
      this.device,
      this.ledger,
      [...wanted].sort((a, b) => a - b),
    );
  }

  /** An array on each chosen tile: of zeros with this length, or with these contents. The name is for the report. */
  buffer<S extends Schema>(
    name: string,
    schema: S,
    lengthOrContents: PerTile<number | Contents<NoInfer<S>>>,
  ): BufferOf<S> {
    requireNamed(name, schema);
    const given: unknown[] = Array(this.count).fill(0);
    for (const tile of this.chosen) {
      given[tile] = typeof lengthOrContents === 'function' ? lengthOrContents(tile) : lengthOrContents;
      if (typeof given[tile] === 'number') requireLength(`${name} on tile ${tile}`, given[tile] as number);
    }
    return (isPacked(schema) ? this.packed(name, schema, given) : this.plain(name, schema, given)) as BufferOf<S>;
  }

  /** Working memory for vertices, which counts once on every tile. */
  scratch<S extends Schema>(name: string, schema: S, length = 0): TileBuffer<S, 'thread'> {
    requireNamed(name, schema);
    requireLength(name, length);
    const { bytesPerElement } = layoutOf(schema, this.device.precision);
    this.ledger.requireRoom({ name, bytesOn: () => length * bytesPerElement });
    const buffer = this.device.scratchBuffer(schema, length);
    this.ledger.enter(buffer.store, { name, bytesOn: () => buffer.store.lengths[0] * bytesPerElement }, 'thread');
    return buffer;
  }

  /** What uses each tile's memory now. */
  report(): MemoryReport {
    return this.ledger.report();
  }

  /** Frees every buffer of all the tiles. */
  dispose(): void {
    this.ledger.dispose();
  }

  private plain(name: string, schema: Schema, given: readonly unknown[]): TileBuffer {
    const { root, bytesPerElement } = layoutOf(schema, this.device.precision);
    const parts = given.map((part, tile) =>
      typeof part === 'number' ? { count: part } : packContents(root, part, `tile ${tile}'s ${name}`),
    );
    const lengths = parts.map(({ count }) => count);
    const buffer = this.allocate(name, schema, lengths, (length) => length * bytesPerElement);
    for (const [tile, part] of parts.entries())
      if ('columns' in part) void buffer.store.write(tile, 0, part.columns, part.objects);
    return buffer;
  }

  private packed(name: string, schema: Schema, given: readonly unknown[]): PackedBuffer {
    const { precision } = this.device;
    const blocks = given.map((part, tile): Block => {
      if (typeof part === 'number') return blankBlock(schema, precision, part, `tile ${tile}'s ${name}`);
      const words = pack(schema, precision, part, `tile ${tile}'s ${name}`);
      return { size: words.length, words };
    });
    const sizes = blocks.map(({ size }) => size);
    // An array's own length and start are not counted, here or in a plain buffer.
    const words = this.allocate(name, u32, sizes, (length) => 4 * length - LINK.size);
    for (const [tile, block] of blocks.entries()) void words.tile(tile).write(block.words);
    return new PackedBuffer(
      schema,
      precision,
      blocks.map(({ words: [length] }) => length),
      words,
    );
  }

  private allocate<S extends Schema>(
    name: string,
    schema: S,
    lengths: readonly number[],
    bytesFor: (length: number) => number,
  ): TileBuffer<S> {
    this.ledger.requireRoom({ name, bytesOn: (tile) => bytesFor(lengths[tile]) });
    const buffer = this.device.tileBuffer(schema, lengths);
    this.ledger.enter(buffer.store, { name, bytesOn: (tile) => bytesFor(buffer.store.lengths[tile]) }, 'tile');
    return buffer;
  }
}

function requireNamed(name: unknown, schema: unknown): void {
  if (typeof name !== 'string') throw new TypeError(`a buffer on tiles takes a name first, not ${describe(name)}`);
  requireSchema(schema, `the type of '${name}'`);
}

function requireLength(what: string, length: number): void {
  if (!Number.isInteger(length) || length < 0)
    throw new RangeError(`the length of ${what} must be a whole number from 0, not ${describe(length)}`);
}
