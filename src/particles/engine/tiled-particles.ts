/** The particles' records, spread over tiles, and the host's way to them: flat arrays in id order. */

import type { FlatField, TileBuffer } from '../../data/buffer.ts';
import type { TypedArray } from '../../data/layout.ts';
import { i32 } from '../../data/schema.ts';
import type { Device } from '../../devices/device.ts';
import { partition, tileCountFor } from '../../tiles/partition.ts';
import { TileSet } from '../../tiles/tile-set.ts';
import { type FlatFields, inSpace, rankOf, type System, widthOf } from '../system.ts';
import { Load, type RecordSchema } from './schemas.ts';

export interface Placement {
  readonly device: Device;
  readonly system: System;
  readonly Record: RecordSchema;
  /** Tiles within this distance of each other are peers. */
  readonly reach: number;
  /** The default follows from the number of particles. */
  readonly tileCount?: number;
}

export class TiledParticles {
  readonly tiles: TileSet;
  readonly records: TileBuffer<RecordSchema>;
  readonly counts: TileBuffer<typeof i32>;
  readonly forces: TileBuffer<typeof Load>;
  /** The most records that a tile began with. */
  readonly fullest: number;
  private readonly system: System;

  private constructor(system: System, tiles: TileSet, Record: RecordSchema, sizes: readonly number[]) {
    this.system = system;
    this.tiles = tiles;
    // Room for a fluid's swings in density, so that a tile seldom has to grow.
    this.records = tiles.arrays(Record, (tile) => Math.ceil(1.05 * sizes[tile]) + 64);
    this.counts = tiles.tables(
      i32,
      sizes.map((size) => [size]),
    );
    this.forces = tiles.arrays(Load);
    this.fullest = sizes.reduce((a, b) => Math.max(a, b));
  }

  /** `fields` has the ids and the positions. A missing mass or type is 1, and any other missing field is 0. */
  static async place(
    { device, system, Record, reach, tileCount }: Placement,
    fields: FlatFields,
  ): Promise<TiledParticles> {
    const position = inSpace(system.space, fields.position as ArrayLike<number>);
    const { members, ...split } = partition(system.space, position, tileCount ?? tileCountFor(system.count));
    const particles = new TiledParticles(
      system,
      new TileSet(device, split, reach),
      Record,
      members.map(({ length }) => length),
    );
    for (const [tile, rows] of members.entries()) {
      const writes = Object.keys(Record.fields).map(async (name) => {
        const [field, values] = [particles.fieldOf(tile, name), name === 'position' ? position : fields[name]];
        if (values) return field.write(pickRows(values, rows, widthOf(field.schema)));
        return name === 'mass' || name === 'type' ? field.write(new Float64Array(rows.length).fill(1)) : undefined;
      });
      // Tile by tile, so that the copies on their way to the device stay small.
      await Promise.all(writes);
    }
    return particles;
  }

  /** The array lies at the start of `memory`, if that is given. */
  async read(name: string, memory?: ArrayBuffer): Promise<TypedArray> {
    if (name === 'tile') return this.holders();
    const width = widthOf(this.fieldOf(0, name).schema);
    let flat: TypedArray | undefined;
    for (let tile = 0; tile < this.tiles.count; tile++) {
      const [rows, values] = await Promise.all([this.rowsOf(tile), this.fieldOf(tile, name).read()]);
      const length = this.system.count * width;
      flat ??= new (values.constructor as Float64ArrayConstructor)(
        memory ?? new ArrayBuffer(length * values.BYTES_PER_ELEMENT),
        0,
        length,
      );
      for (let k = 0; k < rows.length; k++) {
        for (let part = 0; part < width; part++) flat[rows[k] * width + part] = values[k * width + part];
      }
    }
    return flat as TypedArray;
  }

  async write(name: string, values: ArrayLike<number>): Promise<void> {
    for (let tile = 0; tile < this.tiles.count; tile++) {
      const field = this.fieldOf(tile, name);
      await field.write(pickRows(values, await this.rowsOf(tile), widthOf(field.schema)));
    }
  }

  private async holders(): Promise<Int32Array> {
    const holders = new Int32Array(this.system.count);
    for (let tile = 0; tile < this.tiles.count; tile++) for (const row of await this.rowsOf(tile)) holders[row] = tile;
    return holders;
  }

  private fieldOf(tile: number, name: string): FlatField {
    return name === 'force' ? this.forces.tile(tile).field('force') : this.records.tile(tile).field(name as 'id');
  }

  /** Where each of a tile's records comes in id order. */
  private async rowsOf(tile: number): Promise<Int32Array> {
    const [[count], ids] = await Promise.all([
      this.counts.tile(tile).read(),
      this.records.tile(tile).field('id').read(),
    ]);
    return ids.subarray(0, count).map((id) => rankOf(this.system, id));
  }
}

function pickRows(values: ArrayLike<number>, rows: Int32Array, width: number): Float64Array {
  const picked = new Float64Array(rows.length * width);
  for (let k = 0; k < rows.length; k++) {
    for (let part = 0; part < width; part++) picked[k * width + part] = values[rows[k] * width + part];
  }
  return picked;
}
