/** The tiles of a partition on a device, and the buffers that last as long as they do. */

import type { DeviceBuffer, TileBuffer } from '../data/buffer.ts';
import type { HostValue, Schema } from '../data/schema.ts';
import type { Device } from '../devices/device.ts';
import type { Partition } from './partition.ts';
import { halfShellOf, type Link } from './peers.ts';

export class TileSet {
  readonly device: Device;
  readonly partition: Partition;
  readonly count: number;
  readonly links: readonly Link[];
  private readonly buffers: { dispose(): void }[] = [];

  /** Tiles within `reach` of each other are peers. */
  constructor(device: Device, { space, regions, cuts }: Partition, reach: number) {
    this.device = device;
    this.partition = { space, regions, cuts };
    this.count = regions.length;
    this.links = halfShellOf(this.partition, reach);
  }

  /** An array of zeros for each tile. */
  arrays<S extends Schema>(schema: S, lengthOf: (tile: number) => number = () => 0): TileBuffer<S> {
    return this.own(
      this.device.tileBuffer(
        schema,
        this.partition.regions.map((_, tile) => lengthOf(tile)),
      ),
    );
  }

  /** An array for each tile, with these rows. */
  tables<S extends Schema>(schema: S, rows: readonly (readonly HostValue<S>[])[]): TileBuffer<S> {
    const buffer = this.arrays(schema, (tile) => rows[tile].length);
    for (const [tile, contents] of rows.entries()) void buffer.tile(tile).write(contents);
    return buffer;
  }

  scratch<S extends Schema>(schema: S): TileBuffer<S, 'thread'> {
    return this.own(this.device.scratchBuffer(schema));
  }

  /** One array for all tiles. */
  shared<S extends Schema>(schema: S, lengthOrContents: number | readonly HostValue<S>[]): DeviceBuffer<S> {
    return this.own(this.device.buffer(schema, lengthOrContents));
  }

  dispose(): void {
    for (const buffer of this.buffers.splice(0)) buffer.dispose();
  }

  private own<B extends { dispose(): void }>(buffer: B): B {
    this.buffers.push(buffer);
    return buffer;
  }
}
