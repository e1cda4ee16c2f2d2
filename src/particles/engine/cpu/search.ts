/**
 * The second half of a rebuild: gives each particle its *outer list*, of the clusters with a particle within the
 * cutoff and the skin. A pair is listed once, by whichever particle comes first in the slots.
 */

import { reserve } from '../../../compiler/intrinsics.ts';
import { local } from '../../../data/access.ts';
import { real, struct, u16 } from '../../../data/schema.ts';
import { vertex } from '../../../program/kernel.ts';
import { layOutHalo } from '../../../tiles/halo.ts';
import type { Region } from '../../../tiles/space.ts';
import { boundsParameters, forClusters, reserveBounds } from './bounds.ts';
import { type Build, clustersFor, ListEnds } from './schemas.ts';
import { fillSlots, keepNear, slotParameters } from './slots.ts';

/** A list holds cluster numbers in 16 bits. */
const MOST_CLUSTERS = 2 ** 16;

export function boundsSchema({ Slot }: Build) {
  return struct({ low: Slot.fields.position, high: Slot.fields.position });
}

export function searching(build: Build) {
  const { lanes, Load } = build;
  const parameters = {
    ...slotParameters(build),
    outer: local(u16),
    inner: local(u16),
    ends: local(ListEnds),
    reach: real,
    forces: local(Load),
    reactions: local(Load),
    ...boundsParameters(boundsSchema(build)),
  };
  return vertex(parameters, (_, tile) => {
    'use kernel';
    const { counts, state, slots, outer, ends, reach, candidates } = tile;
    const count = counts[0];
    const own = clustersFor(count, lanes);
    const clusters = own + layOutHalo(tile);
    if (clusters > MOST_CLUSTERS) {
      throw new Error(
        `the cutoff is too long for this density: ${clusters * lanes} particles are within reach of one tile, and the limit is ${MOST_CLUSTERS * lanes}`,
      );
    }
    reserveBounds(tile, lanes, clusters);
    reserve(slots, clusters * lanes);
    for (const array of [ends, tile.forces]) reserve(array, own * lanes + 1);
    reserve(tile.reactions, (clusters - own) * lanes);
    reserve(outer, clusters);
    state[0].haloClusters = clusters - own;
    state[0].travelled = Infinity;

    fillSlots(tile, lanes);
    const boundsAt = (k: number): Region => ({ low: slots[k].position, high: slots[k].position });
    let [used, needed] = [0, 0];
    forClusters(tile, lanes, own, clusters, boundsAt, reach, (cluster, found) => {
      for (let i = cluster * lanes; i < Math.min(count, (cluster + 1) * lanes); i++) {
        needed = Math.max(needed, used + found);
        // Once the list is full, the search goes on only to learn how long it must be.
        const at = used + found <= outer.length ? used : 0;
        used +=
          keepNear(slots, lanes, slots[i].position, reach, { list: candidates, from: 0, to: found }, outer, at) - at;
        ends[i + 1].outer = used;
      }
    });
    for (const list of [outer, tile.inner]) reserve(list, needed);
  });
}
