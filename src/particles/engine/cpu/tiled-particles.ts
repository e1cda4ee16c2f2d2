/** The particles' records, spread over tiles, and the host's way to them: flat arrays in id order. */

import { nextTask } from '#threads';
import type { FlatField, TileBuffer } from '../../../data/buffer.ts';
import type { TypedArray } from '../../../data/layout.ts';
import { i32 } from '../../../data/schema.ts';
import { partition, tileCountFor } from '../../../tiles/partition.ts';
import { TileSet } from '../../../tiles/tile-set.ts';
import { type FlatFields, inSpace, rankOf, type System, widthOf } from '../../system.ts';
import type { Setup } from '../backend.ts';
import { DEFAULTS, type RecordSchema } from '../record.ts';
import { pickRows, putRows } from '../rows.ts';
import { type Margins, marginsOf } from './margins.ts';
import { type LoadSchema, loadSchema } from './schemas.ts';

export class TiledParticles {
  readonly tiles: TileSet;
  readonly records: TileBuffer<RecordSchema>;
  readonly counts: TileBuffer<typeof i32>;
  readonly forces: TileBuffer<LoadSchema>;
  /** The most records that a tile began with. */
  readonly fullest: number;
  readonly margins: Margins;
  private readonly system: System;

  private constructor(
    { system, Record, interaction }: Setup,
    tiles: TileSet,
    margins: Margins,
    sizes: readonly number[],
  ) {
    this.margins = margins;
    this.system = system;
    this.tiles = tiles;
    // Room for a fluid's swings in density, so that a tile seldom has to grow.
    this.records = tiles.arrays(Record, (tile) => Math.ceil(1.05 * sizes[tile]) + 64);
    this.counts = tiles.tables(
      i32,
      sizes.map((size) => [size]),
    );
    this.forces = tiles.arrays(loadSchema(interaction.spheres));
    this.fullest = sizes.reduce((a, b) => Math.max(a, b));
  }

  /** `fields` has the ids and the positions. */
  static async place(setup: Setup, fields: FlatFields): Promise<TiledParticles> {
    const { device, system, Record, tileCount } = setup;
    const margins = marginsOf(setup.interaction, fields);
    const position = inSpace(system.space, fields.position as ArrayLike<number>);
    await nextTask();
    const { members, ...split } = await partition(system.space, position, tileCount ?? tileCountFor(system.count));
    const particles = new TiledParticles(
      setup,
      new TileSet(device, split, 2 * margins.widest),
      margins,
      members.map(({ length }) => length),
    );
    for (const [tile, rows] of members.entries()) {
      const writes = Object.keys(Record.fields).map(async (name) => {
        const [field, values] = [particles.fieldOf(tile, name), name === 'position' ? position : fields[name]];
        if (values) return field.write(pickRows(values, rows, widthOf(field.schema)));
        return DEFAULTS.has(name)
          ? field.write(new Float64Array(rows.length).fill(DEFAULTS.get(name) as number))
          : undefined;
      });
      // Tile by tile, so that the copies on their way to the device stay small.
      await Promise.all([...writes, nextTask()]);
    }
    return particles;
  }

  async read(name: string, into: TypedArray): Promise<void> {
    for (let tile = 0; tile < this.tiles.count; tile++) {
      const rows = await this.rowsOf(tile);
      if (name === 'tile') for (const row of rows) into[row] = tile;
      else putRows(await this.fieldOf(tile, name).read(), rows, into.length / this.system.count, into);
    }
  }

  async write(name: string, values: ArrayLike<number>): Promise<void> {
    for (let tile = 0; tile < this.tiles.count; tile++) {
      const field = this.fieldOf(tile, name);
      await field.write(pickRows(values, await this.rowsOf(tile), widthOf(field.schema)));
    }
  }

  private fieldOf(tile: number, name: string): FlatField {
    return name === 'force' || name === 'torque'
      ? this.forces.tile(tile).field(name)
      : this.records.tile(tile).field(name as 'id');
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
