import fc from 'fast-check';
import { array, i32, struct, u8, vec3 } from 'tilework';
import { expect, test } from 'vitest';
import { createExchange } from '#src/tiles/exchange';
import { TileSet } from '#src/tiles/tile-set';
import { onEveryDevice, widestOf } from '../support/devices.ts';
import { grid, holds, layouts, three } from './layouts.ts';

const cargoOf = (label: number) => ({ flag: label % 256, history: [label / 4, -label - 1] });

const anywhere = three(grid(-60, 60));
const destinations = fc.oneof(
  fc.array(anywhere, { maxLength: 60, size: 'max' }),
  anywhere.map((point) => Array.from({ length: 40 }, () => point)),
);

onEveryDevice((open, kind) => {
  const { wide } = widestOf(kind);
  const Parcel = struct({ label: i32, position: vec3.of(wide), cargo: struct({ flag: u8, history: array(wide, 2) }) });

  test.each([1, 24])('every record reaches the tile that holds it, whole and once, in batches of %i', async (batch) => {
    const device = await open();
    const property = fc.asyncProperty(layouts, destinations, fc.nat(2), async (layout, targets, spread) => {
      const split = await layout.split;
      const tiles = new TileSet(device, split, 1);
      // The layout's own points lie on its cuts.
      const points = [...targets, ...layout.points];
      const parcels = points.map(([x, y, z], label) => ({ label, position: vec3(x, y, z), cargo: cargoOf(label) }));
      const { regions } = split;
      const rows = regions.map((_, tile) => parcels.filter(({ label }) => (label * spread) % regions.length === tile));
      const records = tiles.tables(Parcel, rows);
      const counts = tiles.tables(
        i32,
        rows.map(({ length }) => [length]),
      );
      await device.run(createExchange(tiles, records, counts, batch));
      const labels = [];
      for (const [tile, region] of regions.entries()) {
        const [count] = await counts.tile(tile).read();
        for (const { label, position, cargo } of (await records.tile(tile).read()).slice(0, count)) {
          const point = [position.x, position.y, position.z];
          const slips = layout.periods.map(
            (period, axis) => (point[axis] - points[label][axis]) % (period || Infinity),
          );
          expect([holds(region, point), slips.map(Math.abs), cargo]).toEqual([true, [0, 0, 0], cargoOf(label)]);
          labels.push(label);
        }
      }
      expect(labels.sort((a, b) => a - b)).toEqual([...points.keys()]);
      tiles.dispose();
    });
    await fc.assert(property, { seed: batch, numRuns: 12 });
  });
});
