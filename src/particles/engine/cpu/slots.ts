/** Fills a thread's slots with a tile's own clusters and then its halo, and finds the clusters near a particle. */

import { anyLane, forLanes } from '../../../compiler/intrinsics.ts';
import { type Elements, incoming, type KernelArguments, local, scratch } from '../../../data/access.ts';
import { i32 } from '../../../data/schema.ts';
import type { Vec3 } from '../../../data/vector.ts';
import { Inlet, Outlet, receiveHalo } from '../../../tiles/halo.ts';
import { ZERO } from '../../../tiles/space.ts';
import { type Build, clustersFor, type Slot, slotOf, TileState, workingSlotSchema } from './schemas.ts';

/** The parameters of a vertex that calls `fillSlots`. */
export function slotParameters(build: Build) {
  return { ...haloParameters(build), slots: scratch(workingSlotSchema(build)) };
}

/** Those of a vertex that reads its tile's records and its halo. */
export function haloParameters({ Record, Slot }: Build) {
  return {
    records: local(Record),
    counts: local(i32),
    state: local(TileState),
    inlets: local(Inlet),
    outlets: incoming(Outlet),
    mailbox: incoming(Slot),
  };
}

/** Gives the index of the halo's first slot. */
export function fillSlots(tile: KernelArguments<ReturnType<typeof slotParameters>>, lanes: number): number {
  'use kernel';
  const { records, counts, state, slots } = tile;
  const own = clustersFor(counts[0], lanes) * lanes;
  const offset = state[0].centre.negate();
  forLanes(own, (k) => {
    slots[k] = { ...slotOf(records[k], offset), push: ZERO };
  });
  receiveHalo(tile, lanes, (k, slot) => {
    slots[own + k] = { ...slot, push: ZERO };
  });
  return own;
}

/** A run of cluster numbers in a list. */
export interface Run {
  readonly list: Elements<number>;
  readonly from: number;
  readonly to: number;
}

/**
 * Appends the clusters that have a particle within `radius` of `position` to `kept`, from `at` on, and gives their
 * end. Every cluster is written, and only the count depends on the test, so that there is no branch to mispredict.
 */
export function keepNear(
  slots: Elements<Slot>,
  lanes: number,
  position: Vec3,
  radius: number,
  { list, from, to }: Run,
  kept: Elements<number>,
  at: number,
): number {
  'use kernel';
  let end = at;
  for (let k = from; k < to; k++) {
    const cluster = list[k];
    kept[end] = cluster;
    end += Number(
      anyLane(lanes, (lane) => position.sub(slots[cluster * lanes + lane].position).lengthSquared() < radius * radius),
    );
  }
  return end;
}
