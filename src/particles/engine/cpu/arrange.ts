/**
 * The first half of a rebuild: sorts a tile's records into clusters, and chooses its part of the peers' halos.
 * The records are cut by count into slabs along x, each slab into columns along y, and each column into clusters
 * along z. So every cluster but the last is full, however uneven the density, and the order depends on state alone.
 */

import { SortItem, sortByKey } from '../../../collections/sort.ts';
import { forLanes, maxLanes, reserve } from '../../../compiler/intrinsics.ts';
import { local, scratch } from '../../../data/access.ts';
import { f64, i32 } from '../../../data/schema.ts';
import { type Vec3, vec3 } from '../../../data/vector.ts';
import { vertex } from '../../../program/kernel.ts';
import { Outlet, pickClusters, postHalo } from '../../../tiles/halo.ts';
import { type Build, clustersFor, Extents, extentOf, NOWHERE, slotOf, TileState } from './schemas.ts';

/** How a tile stops the run, with every record intact, for the host to split space anew. */
export const CROWDED = 'a tile is crowded';

export function arranging({ lanes, parcel, spheres, Record, Slot }: Build) {
  const parameters = {
    records: local(Record),
    counts: local(i32),
    state: local(TileState),
    // Where each particle is now, as in its slot, to tell later how far it has moved.
    anchors: local(Slot.fields.position),
    mostRecords: i32,
    items: scratch(SortItem),
    spare: scratch(SortItem),
    bins: scratch(i32),
    sorted: scratch(Record),
    outlets: local(Outlet),
    picks: local(i32),
    mailbox: local(Slot),
    extents: Extents,
    /** The greatest extent of any particle. */
    widest: f64,
  };
  return vertex(parameters, (_, tile) => {
    'use kernel';
    const { records, counts, state, anchors, items, spare, bins, sorted, mailbox } = tile;
    const [count, { centre }] = [counts[0], state[0]];
    if (count > tile.mostRecords) throw new Error(CROWDED);
    const clusters = clustersFor(count, lanes);
    for (const array of [records, anchors, items, spare, bins, sorted]) reserve(array, clusters * lanes);

    const far = vec3(-Infinity, -Infinity, -Infinity);
    const { low, high } = maxLanes(count, { low: far, high: far }, (k) => ({
      low: records[k].position.negate(),
      high: records[k].position,
    }));
    const { column, slab } = shapeColumns(high.add(low), clusters);
    forLanes(count, (k) => {
      items[k] = { key: 0, id: records[k].id, index: k, bin: 0 };
    });
    for (let axis = 0; axis < 3; axis++) {
      forLanes(count, (k) => {
        const { x, y, z } = records[items[k].index].position.add(low);
        items[k].key = axis === 0 ? x : axis === 1 ? y : z;
      });
      const run = axis === 0 ? count : (axis === 1 ? slab : column) * lanes;
      for (let from = 0; from < count; from += run) sortByKey(items, from, Math.min(count, from + run), tile);
    }
    forLanes(count, (k) => {
      sorted[k] = records[k];
    });
    forLanes(count, (k) => {
      records[k] = sorted[items[k].index];
      anchors[k] = records[k].position.sub(centre);
    });
    for (let k = count; k < clusters * lanes; k++) records[k].position = NOWHERE;

    const picked = pickClusters(tile, lanes, parcel, clusters, (k) => ({
      position: records[k].position,
      reach: extentOf(records[k], tile.extents, spheres) + tile.widest,
    }));
    reserve(mailbox, parcel * picked);
    postHalo(tile, mailbox, parcel, (k, offset) => slotOf(records[k], offset));
  });
}

/** The clusters in a column and in a slab, such that a cluster is near to a cube. */
function shapeColumns(extent: Vec3, clusters: number): { column: number; slab: number } {
  'use kernel';
  let [nx, ny, nz] = [1, 1, 1];
  while (nx * ny * nz < clusters) {
    const { x, y, z } = extent.div(vec3(nx, ny, nz));
    if (z >= x && z >= y) nz++;
    else if (y >= x) ny++;
    else nx++;
  }
  const column = Math.max(1, Math.ceil(clusters / (nx * ny)));
  return { column, slab: column * ny };
}
