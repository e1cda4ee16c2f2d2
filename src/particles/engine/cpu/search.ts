/**
 * The second half of a rebuild: gives each particle its *outer list*, of the clusters with a particle within the
 * cutoff and the skin. A pair is listed once, by whichever particle comes first in the slots. The search narrows from
 * the bounds of *groups* of consecutive clusters, to the bounds of clusters, to the particles themselves.
 */

import { forLanes, reserve } from '../../../compiler/intrinsics.ts';
import { type Elements, local, scratch } from '../../../data/access.ts';
import { i32, real, struct, u16 } from '../../../data/schema.ts';
import { vec3 } from '../../../data/vector.ts';
import { vertex } from '../../../program/kernel.ts';
import { layOutHalo } from '../../../tiles/halo.ts';
import { gapSquared, lower, type Region, upper } from '../../../tiles/space.ts';
import { type Build, Load, clustersFor, ListEnds } from './schemas.ts';
import { fillSlots, keepNear, slotParameters } from './slots.ts';

/** A list holds cluster numbers in 16 bits. */
const MOST_CLUSTERS = 2 ** 16;

const EMPTY: Region = Object.freeze({
  low: vec3(Infinity, Infinity, Infinity),
  high: vec3(-Infinity, -Infinity, -Infinity),
});

export function boundsSchema({ Slot }: Build) {
  return struct({ low: Slot.fields.position, high: Slot.fields.position });
}

export function searching(build: Build) {
  const { lanes } = build;
  const groupSize = Math.max(lanes, 8);
  const Bounds = boundsSchema(build);
  const parameters = {
    ...slotParameters(build),
    outer: local(u16),
    inner: local(u16),
    ends: local(ListEnds),
    reach: real,
    forces: local(Load),
    reactions: local(vec3),
    boxes: scratch(Bounds),
    groups: scratch(Bounds),
    marks: scratch(i32),
    nearGroups: scratch(i32),
    candidates: scratch(i32),
  };
  return vertex(parameters, (_, tile) => {
    'use kernel';
    const { counts, state, slots, outer, ends, reach, boxes, groups, marks, nearGroups, candidates } = tile;
    const count = counts[0];
    const own = clustersFor(count, lanes);
    const clusters = own + layOutHalo(tile);
    if (clusters > MOST_CLUSTERS) {
      throw new Error(
        `the cutoff is too long for this density: ${clusters * lanes} particles are within reach of one tile, and the limit is ${MOST_CLUSTERS * lanes}`,
      );
    }
    const groupCount = clustersFor(clusters, groupSize);
    for (const array of [boxes, groups, marks, nearGroups, candidates]) reserve(array, (groupCount + 1) * groupSize);
    reserve(slots, clusters * lanes);
    for (const array of [ends, tile.forces]) reserve(array, own * lanes + 1);
    reserve(tile.reactions, (clusters - own) * lanes);
    reserve(outer, clusters);
    state[0].haloClusters = clusters - own;
    state[0].travelled = Infinity;

    fillSlots(tile, lanes);
    enclose(boxes, clusters, lanes, (k) => ({ low: slots[k].position, high: slots[k].position }));
    for (let k = clusters; k < groupCount * groupSize; k++) boxes[k] = EMPTY;
    enclose(groups, groupCount, groupSize, (k) => boxes[k]);

    /** Appends the indices of those of `length` bounds from `first` that are within reach of `box`. */
    const select = (
      bounds: Elements<Region>,
      first: number,
      length: number,
      box: Region,
      after: number,
      into: Elements<number>,
      at: number,
    ): number => {
      forLanes(length, (k) => {
        marks[k] = Number(gapSquared(box, bounds[first + k]) < reach * reach && first + k > after);
      });
      let end = at;
      for (let k = 0; k < length; k++) {
        into[end] = first + k;
        end += marks[k];
      }
      return end;
    };

    let [used, needed] = [0, 0];
    for (let cluster = 0; cluster < own; cluster++) {
      const box = { ...boxes[cluster] };
      const group = Math.floor(cluster / groupSize);
      const groupsFound = select(groups, group, groupCount - group, box, -1, nearGroups, 0);
      let found = 0;
      for (let k = 0; k < groupsFound; k++)
        found = select(boxes, nearGroups[k] * groupSize, groupSize, box, cluster, candidates, found);
      // Its own cluster comes last: the traversal has just written to that, and must not wait for the write.
      candidates[found++] = cluster;
      for (let i = cluster * lanes; i < Math.min(count, (cluster + 1) * lanes); i++) {
        needed = Math.max(needed, used + found);
        // Once the list is full, the search goes on only to learn how long it must be.
        const at = used + found <= outer.length ? used : 0;
        used +=
          keepNear(slots, lanes, slots[i].position, reach, { list: candidates, from: 0, to: found }, outer, at) - at;
        ends[i + 1].outer = used;
      }
    }
    for (const list of [outer, tile.inner]) reserve(list, needed);
  });
}

/** Makes each of `count` bounds enclose its `size` consecutive parts. */
function enclose(bounds: Elements<Region>, count: number, size: number, partAt: (index: number) => Region): void {
  'use kernel';
  forLanes(count, (k) => {
    let { low, high } = EMPTY;
    for (let member = 0; member < size; member++) {
      const part = partAt(k * size + member);
      low = lower(low, part.low);
      high = upper(high, part.high);
    }
    bounds[k] = { low, high };
  });
}
