/** Finds the clusters near each cluster. It narrows from the bounds of *groups* of consecutive clusters to their own. */

import { forLanes, reserve } from '../../../compiler/intrinsics.ts';
import { type Elements, type KernelArguments, scratch } from '../../../data/access.ts';
import { i32 } from '../../../data/schema.ts';
import { vec3 } from '../../../data/vector.ts';
import { gapSquared, lower, type Region, type RegionSchema, upper } from '../../../tiles/space.ts';
import type { TileSet } from '../../../tiles/tile-set.ts';
import { clustersFor } from './schemas.ts';

const EMPTY: Region = Object.freeze({
  low: vec3(Infinity, Infinity, Infinity),
  high: vec3(-Infinity, -Infinity, -Infinity),
});

export function boundsParameters(Bounds: typeof RegionSchema) {
  const index = scratch(i32);
  return { boxes: scratch(Bounds), groups: scratch(Bounds), marks: index, nearGroups: index, candidates: index };
}

export function boundsBuffers(tiles: TileSet, Bounds: typeof RegionSchema) {
  return {
    boxes: tiles.scratch(Bounds),
    groups: tiles.scratch(Bounds),
    marks: tiles.scratch(i32),
    nearGroups: tiles.scratch(i32),
    candidates: tiles.scratch(i32),
  };
}

type Tile = KernelArguments<ReturnType<typeof boundsParameters>>;

export function reserveBounds(
  { boxes, groups, marks, nearGroups, candidates }: Tile,
  lanes: number,
  clusters: number,
): void {
  'use kernel';
  const groupSize = Math.max(lanes, 8);
  for (const array of [boxes, groups, marks, nearGroups, candidates])
    reserve(array, (clustersFor(clusters, groupSize) + 1) * groupSize);
}

/**
 * Visits each of the first `own` clusters, with the first `found` candidates set to the later clusters that are within
 * reach of it, and then to itself. `boundsAt` gives the bounds of one slot.
 */
export function forClusters(
  { boxes, groups, marks, nearGroups, candidates }: Tile,
  lanes: number,
  own: number,
  clusters: number,
  boundsAt: (slot: number) => Region,
  reach: number,
  visit: (cluster: number, found: number) => void,
): void {
  'use kernel';
  const groupSize = Math.max(lanes, 8);
  const groupCount = clustersFor(clusters, groupSize);
  enclose(boxes, clusters, lanes, boundsAt);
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
      marks[k] = Number(gapSquared(box, bounds[first + k]) <= reach * reach && first + k > after);
    });
    let end = at;
    for (let k = 0; k < length; k++) {
      into[end] = first + k;
      end += marks[k];
    }
    return end;
  };

  for (let cluster = 0; cluster < own; cluster++) {
    const box = { ...boxes[cluster] };
    const group = Math.floor(cluster / groupSize);
    const groupsFound = select(groups, group, groupCount - group, box, -1, nearGroups, 0);
    let found = 0;
    for (let k = 0; k < groupsFound; k++)
      found = select(boxes, nearGroups[k] * groupSize, groupSize, box, cluster, candidates, found);
    // Its own cluster comes last: the traversal has just written to that, and must not wait for the write.
    candidates[found++] = cluster;
    visit(cluster, found);
  }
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
