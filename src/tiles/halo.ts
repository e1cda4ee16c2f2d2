/**
 * A tile's *halo* is a copy of its peers' records that lie within reach of it. Records travel in *clusters*: runs of
 * one for each lane. Each link has an *outlet* at its sender and an *inlet* at its receiver. The copies go out through
 * the sender's mailbox, and what the receiver works out for them, their *reactions*, comes back through its own.
 *
 * These are parts for vertices, generic in what is sent, so that a step needs no launch for its halos alone.
 */

import { anyLane, forLanes, reserve } from '../compiler/intrinsics.ts';
import type { Elements, ReadonlyElements } from '../data/access.ts';
import type { TileBuffer } from '../data/buffer.ts';
import { i32, struct, type Value } from '../data/schema.ts';
import type { Vec3 } from '../data/vector.ts';
import { centreOf, gapSquared, RegionSchema, WideVector } from './space.ts';
import type { TileSet } from './tile-set.ts';

/**
 * `offset` takes a position to the receiver's frame, whose origin is its centre. `target` is the receiver as the
 * sender sees it. The outlet's clusters are those from `start` up to `end` in the picks and in the mailbox.
 */
export const Outlet = struct({ peer: i32, inlet: i32, offset: WideVector, target: RegionSchema, start: i32, end: i32 });

/** `start` is the first of its clusters in the halo. */
export const Inlet = struct({ peer: i32, outlet: i32, start: i32 });

type Mail<T> = ReadonlyElements<ReadonlyElements<T>>;

interface Sender {
  readonly outlets: Elements<Value<typeof Outlet>>;
  /** The clusters that each outlet sends. */
  readonly picks: Elements<number>;
}

interface Receiver<Slot> {
  readonly inlets: Elements<Value<typeof Inlet>>;
  readonly outlets: Mail<Pick<Value<typeof Outlet>, 'start' | 'end'>>;
  readonly mailbox: Mail<Slot>;
}

export function createChannels(tiles: TileSet): {
  outlets: TileBuffer<typeof Outlet>;
  inlets: TileBuffer<typeof Inlet>;
  picks: TileBuffer<typeof i32>;
} {
  const { regions } = tiles.partition;
  const outlets = regions.map((): Value<typeof Outlet>[] => []);
  const inlets = regions.map((): Value<typeof Inlet>[] => []);
  for (const { from, to, shift } of tiles.links) {
    const target = { low: regions[to].low.sub(shift), high: regions[to].high.sub(shift) };
    const inlet = inlets[to].push({ peer: from, outlet: outlets[from].length, start: 0 }) - 1;
    outlets[from].push({ peer: to, inlet, offset: shift.sub(centreOf(regions[to])), target, start: 0, end: 0 });
  }
  return { outlets: tiles.tables(Outlet, outlets), inlets: tiles.tables(Inlet, inlets), picks: tiles.arrays(i32) };
}

/**
 * Chooses the clusters for each outlet, and gives their number. They hold `parcel` records each, which is `lanes` or 1.
 * A record goes to the peers within its own reach. One whose position is NaN is nowhere.
 */
export function pickClusters(
  { outlets, picks }: Sender,
  lanes: number,
  parcel: number,
  clusters: number,
  recordAt: (index: number) => { readonly position: Vec3; readonly reach: number },
): number {
  'use kernel';
  let count = 0;
  const pick = (index: number, near: boolean): void => {
    if (count < picks.length) picks[count] = index;
    count += Number(near);
  };
  for (const outlet of outlets) {
    const target = { ...outlet.target };
    const isNear = (index: number): boolean => {
      const { position, reach } = recordAt(index);
      return gapSquared({ low: position, high: position }, target) <= reach * reach;
    };
    outlet.start = count;
    for (let cluster = 0; cluster < clusters; cluster++) {
      const first = cluster * lanes;
      const near = anyLane(lanes, (lane) => isNear(first + lane));
      if (parcel === lanes) pick(cluster, near);
      else if (near) for (let k = first; k < first + lanes; k++) pick(k, isNear(k));
    }
    outlet.end = count;
  }
  reserve(picks, count);
  return count;
}

/** Fills the mailbox with what `copyOf` makes of each picked record. */
export function postHalo<Slot>(
  { outlets, picks }: Sender,
  mailbox: Elements<Slot>,
  lanes: number,
  copyOf: (index: number, offset: Vec3) => Slot,
): void {
  'use kernel';
  for (const { start, end, offset } of outlets) {
    for (let k = start; k < end; k++) {
      const first = picks[k] * lanes;
      forLanes(lanes, (lane) => {
        mailbox[k * lanes + lane] = copyOf(first + lane, offset);
      });
    }
  }
}

/** Places each inlet's clusters in the halo, and gives their number. */
export function layOutHalo({ inlets, outlets }: Receiver<unknown>): number {
  'use kernel';
  let count = 0;
  for (const inlet of inlets) {
    const { start, end } = outlets[inlet.peer][inlet.outlet];
    inlet.start = count;
    count += end - start;
  }
  return count;
}

/** Hands `take` each copy in the halo, with its index there. */
export function receiveHalo<Slot>(
  { inlets, outlets, mailbox }: Receiver<Slot>,
  lanes: number,
  take: (index: number, copy: Slot) => void,
): void {
  'use kernel';
  for (const { peer, outlet, start: place } of inlets) {
    const { start, end } = outlets[peer][outlet];
    const mail = mailbox[peer];
    forLanes((end - start) * lanes, (k) => take(place * lanes + k, mail[start * lanes + k]));
  }
}

/** Hands `collect` the reaction to each copy that this tile sent, always in the same order. */
export function collectReactions<Reaction>(
  {
    outlets,
    picks,
    inlets,
    reactions,
  }: Sender & { readonly inlets: Mail<{ readonly start: number }>; readonly reactions: Mail<Reaction> },
  lanes: number,
  collect: (index: number, reaction: Reaction) => void,
): void {
  'use kernel';
  for (const { peer, inlet, start, end } of outlets) {
    const mail = reactions[peer];
    const shift = inlets[peer][inlet].start - start;
    for (let k = start; k < end; k++) {
      const first = picks[k] * lanes;
      forLanes(lanes, (lane) => collect(first + lane, mail[(k + shift) * lanes + lane]));
    }
  }
}
