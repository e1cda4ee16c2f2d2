/**
 * Takes histories through a rebuild. They are *packed* into memos, which go to their grains' tiles, and from there into
 * the halos. So whichever tile lists a pair next has its memo, and finds it by the two ids in a hash table.
 */

import { forLanes, reserve } from '../../../../compiler/intrinsics.ts';
import { incoming, type KernelArguments, local, scratch } from '../../../../data/access.ts';
import { f64, i32 } from '../../../../data/schema.ts';
import { vertex } from '../../../../program/kernel.ts';
import { Inlet, layOutHalo, Outlet, pickClusters, postHalo, receiveHalo } from '../../../../tiles/halo.ts';
import { clustersFor, NOWHERE } from '../schemas.ts';
import { Census, type GrainBuild } from './schemas.ts';

/** The id of a memo that only fills up a cluster. */
const NOBODY = -1;

/** It changes nothing but the memos, so the host may run it to read the histories. */
export function packing({ Record, Link, Touch, Memo, pair, wall, memo }: GrainBuild) {
  const parameters = {
    records: local(Record),
    census: local(Census),
    links: local(Link),
    touches: local(Touch),
    memos: local(Memo),
    memoCounts: local(i32),
  };
  return vertex(parameters, (_, { records, census, links, touches, memos, memoCounts }) => {
    'use kernel';
    reserve(memos, census[0].links + census[0].touches);
    let count = 0;
    for (let k = 0; k < census[0].links; k++) {
      const { self, other, id, partner, history } = links[k];
      // A tile's own grains come before its halo, and each link has one of them.
      const { position } = records[Math.min(self, other)];
      memos[count] = { position, id, partner, face: 0, history: { ...memo.blank, ...history } };
      count += Number(!pair.isBlank(history));
    }
    for (let k = 1; k <= census[0].touches; k++) {
      const { slot, wall: index, face, history } = touches[k];
      const { position, id } = records[slot];
      memos[count] = { position, id, partner: ~index, face, history: { ...memo.blank, ...history } };
      count += Number(!wall.isBlank(history));
    }
    memoCounts[0] = count;
  });
}

/** Fills the mailboxes with the memos that are within reach of each peer. */
export function postingMemos({ lanes, Memo }: GrainBuild) {
  const parameters = {
    memos: local(Memo),
    memoCounts: local(i32),
    outlets: local(Outlet),
    picks: local(i32),
    mailbox: local(Memo),
    reach: f64,
  };
  return vertex(parameters, (_, tile) => {
    'use kernel';
    const { memos, mailbox, reach } = tile;
    const count = tile.memoCounts[0];
    const clusters = clustersFor(count, lanes);
    reserve(memos, clusters * lanes);
    for (let k = count; k < clusters * lanes; k++) {
      memos[k].position = NOWHERE;
      memos[k].id = NOBODY;
    }
    const picked = pickClusters(tile, lanes, lanes, clusters, (k) => ({ position: memos[k].position, reach }));
    reserve(mailbox, lanes * picked);
    postHalo(tile, mailbox, lanes, (k) => memos[k]);
  });
}

/** The parameters of a vertex that calls `indexMemos`. */
export function memoParameters({ Memo }: GrainBuild) {
  return {
    memos: local(Memo),
    memoCounts: local(i32),
    memoInlets: local(Inlet),
    memoOutlets: incoming(Outlet),
    memoMailbox: incoming(Memo),
    known: scratch(Memo),
    table: scratch(i32),
  };
}

type Tile = KernelArguments<ReturnType<typeof memoParameters>>;

/**
 * Copies the tile's memos, and then its halo's, to `known`, and enters them in `table`. Gives the `shift` that finds
 * them there. The halo's are only for pairs.
 */
export function indexMemos(tile: Tile, lanes: number): number {
  'use kernel';
  const { memos, known, table } = tile;
  const receiver = { inlets: tile.memoInlets, outlets: tile.memoOutlets, mailbox: tile.memoMailbox };
  const own = tile.memoCounts[0];
  const count = own + layOutHalo(receiver) * lanes;
  // The table is less than a third full.
  const shift = Math.clz32(3 * count + 1);
  const size = 1 << (32 - shift);
  reserve(known, count);
  reserve(table, size);
  forLanes(own, (k) => {
    known[k] = memos[k];
  });
  receiveHalo(receiver, lanes, (k, memo) => {
    known[own + k] = memo;
  });
  forLanes(size, (k) => {
    table[k] = -1;
  });
  for (let k = 0; k < count; k++) {
    const { id, partner } = known[k];
    if (id === NOBODY || (k >= own && partner < 0)) continue;
    let at = hashOf(id, partner, shift);
    while (table[at] >= 0) at = (at + 1) & (size - 1);
    table[at] = k;
  }
  return shift;
}

/** Visits the index in `known` of each memo of this pair. With a `partner` of -1, of each of this grain's walls. */
export function forMemosOf(
  { known, table }: Tile,
  shift: number,
  id: number,
  partner: number,
  visit: (index: number) => void,
): void {
  'use kernel';
  for (let at = hashOf(id, partner, shift); table[at] >= 0; at = (at + 1) & ((1 << (32 - shift)) - 1)) {
    const memo = known[table[at]];
    if (memo.id === id && Math.max(memo.partner, -1) === partner) visit(table[at]);
  }
}

/** Fibonacci hashing. All of a grain's walls hash alike. */
function hashOf(id: number, partner: number, shift: number): number {
  'use kernel';
  return (Math.imul(Math.imul(id, 0x2c1b3c6d) ^ Math.max(partner, -1), 0x9e3779b1) >>> shift) | 0;
}
