/**
 * The second half of a rebuild, for grains: lists each pair whose extents overlap, once, and gives it its history. Each
 * grain has an extent of its own, so small grains do not pay for large ones.
 */

import { anyLane, forLanes, reserve, sumLanes } from '../../../../compiler/intrinsics.ts';
import { type KernelArguments, local, scratch } from '../../../../data/access.ts';
import { f64, i32 } from '../../../../data/schema.ts';
import { vertex } from '../../../../program/kernel.ts';
import { layOutHalo, receiveHalo } from '../../../../tiles/halo.ts';
import { RegionSchema } from '../../../../tiles/space.ts';
import { boundsParameters, forClusters, reserveBounds } from '../bounds.ts';
import { clustersFor, Extents, extentOf, NOWHERE } from '../schemas.ts';
import { haloParameters } from '../slots.ts';
import { forMemosOf, indexMemos, memoParameters } from './memos.ts';
import { Census, Find, type GrainBuild, Place } from './schemas.ts';

/** A link is tight if no more than this share of the skin lies between its grains and their range. */
const TIGHT = 0.03;

function searchParameters(build: GrainBuild) {
  return {
    ...haloParameters(build),
    ...boundsParameters(RegionSchema),
    ...memoParameters(build),
    census: local(Census),
    links: local(build.Link),
    touches: local(build.Touch),
    forces: local(build.Load),
    reactions: local(build.Load),
    places: scratch(Place),
    finds: scratch(Find),
    skin: f64,
    hits: scratch(i32),
    extents: Extents,
  };
}

type Tile = KernelArguments<ReturnType<typeof searchParameters>>;

export function linking(build: GrainBuild) {
  const { lanes, spheres, paired, remembers, pair, wall, interaction } = build;
  const { walled } = interaction;
  return vertex(searchParameters(build), (_, tile) => {
    'use kernel';
    const { records, counts, state, census, places, links, touches, known, extents } = tile;
    const count = counts[0];
    const [own, halo] = [clustersFor(count, lanes) * lanes, layOutHalo(tile)];
    const clusters = clustersFor(own + halo, lanes);
    reserveBounds(tile, lanes, clusters);
    reserve(places, clusters * lanes);
    reserve(tile.hits, clusters + 1);
    reserve(tile.forces, own);
    reserve(tile.reactions, halo);
    reserve(touches, 1);
    state[0].haloClusters = halo;

    forLanes(own, (k) => {
      const { position, id } = records[k];
      places[k] = { position: position.sub(state[0].centre), id, extent: extentOf(records[k], extents, spheres) };
    });
    receiveHalo(tile, 1, (k, slot) => {
      places[own + k] = { position: slot.position, id: slot.id, extent: extentOf(slot, extents, spheres) };
    });
    for (let k = own + halo; k < clusters * lanes; k++) places[k].position = NOWHERE;

    const shift = remembers ? indexMemos(tile, lanes) : 0;
    const found = paired ? findLinks(tile, lanes, count, clusters) : 0;
    const padded = clustersFor(found, lanes) * lanes;
    reserve(tile.finds, found);
    reserve(links, padded);
    // Tight links come first, so that most vectors of the others have nothing to do.
    let [tight, loose] = [0, sumLanes(found, 0, (k) => tile.finds[k].tight)];
    for (let k = 0; k < found; k++) {
      const find = { ...tile.finds[k] };
      const link = links[find.tight ? tight : loose];
      link.self = find.self;
      link.other = find.other;
      tight += find.tight;
      loose += 1 - find.tight;
    }
    forLanes(found, (k) => {
      const { self, other } = links[k];
      const [first, second] = [places[self].id, places[other].id];
      links[k] = {
        self: first < second ? self : other,
        other: first < second ? other : self,
        id: Math.min(first, second),
        partner: Math.max(first, second),
        history: pair.blank,
      };
    });
    // The slot after the halo is nowhere.
    for (let k = found; k < padded; k++)
      links[k] = { self: own + halo, other: own + halo, id: 0, partner: 0, history: pair.blank };

    let touched = 0;
    for (let k = 0; remembers && k < found; k++) {
      forMemosOf(tile, shift, links[k].id, links[k].partner, (index) => {
        links[k].history = known[index].history;
      });
    }
    for (let slot = 0; remembers && walled && slot < count; slot++) {
      forMemosOf(tile, shift, records[slot].id, -1, (index) => {
        const { partner, face, history } = known[index];
        if (++touched < touches.length) touches[touched] = { slot, wall: ~partner, face, history };
      });
    }
    reserve(touches, touched + 1);
    touches[0].history = wall.blank;
    census[0] = { links: found, touches: touched };
  });
}

/** Gives the number of links. Once the list is full, the search goes on only to learn how long it must be. */
function findLinks(tile: Tile, lanes: number, count: number, clusters: number): number {
  'use kernel';
  const { places, finds, candidates, hits } = tile;
  const boundsAt = (k: number) => {
    const { position, extent } = places[k];
    return { low: position.sub(extent), high: position.add(extent) };
  };
  let used = 0;
  forClusters(tile, lanes, clustersFor(count, lanes), clusters, boundsAt, 0, (cluster, found) => {
    for (let i = cluster * lanes; i < Math.min(count, (cluster + 1) * lanes); i++) {
      const { position, extent } = places[i];
      const isNear = (j: number, less = 0): boolean =>
        position.sub(places[j].position).lengthSquared() < (extent - less + places[j].extent) ** 2;
      let near = 0;
      for (let k = 0; k < found; k++) {
        const first = candidates[k] * lanes;
        hits[near] = first;
        near += Number(anyLane(lanes, (lane) => isNear(first + lane)));
      }
      for (let k = 0; k < near; k++) {
        const first = hits[k];
        let bits = sumLanes(lanes, 0, (lane) => (isNear(first + lane) && first + lane > i ? 1 << lane : 0));
        for (; bits !== 0; bits &= bits - 1) {
          const other = first + 31 - Math.clz32(bits & -bits);
          if (used < finds.length)
            finds[used] = { self: i, other, tight: Number(isNear(other, (1 - TIGHT) * tile.skin)) };
          used++;
        }
      }
    }
  });
  return used;
}
