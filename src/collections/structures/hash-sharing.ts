/**
 * A hash map that workers share. In one launch they all set, or all update, or all delete, since each of those commutes
 * only with itself (Shun and Blelloch, 2014). A delete only stamps its slot, and settling takes the key out and counts
 * the rest. A *cluster* is a run of taken slots.
 */

import { fetchAdd, put, wipe } from '../../compiler/collection-intrinsics.ts';
import { array, f32, i32, type Schema } from '../../data/schema.ts';
import { isSingle } from '../../math/bits.ts';
import { hasherOf } from './contents.ts';
import { type Claim, fillOnce, type HashTable, type Table } from './hash-table.ts';
import { outOfRoom, reporterOf } from './room.ts';
import type { Settling } from './settle.ts';

export interface Self extends Table {
  used: number;
  /** What the workers of this launch do. */
  use: number;
  /** By workers that test for room: the places that they hold or are trying for, and the keys that they have added. */
  reserved: number;
  added: number;
  /** Whether any slot has a stamp. */
  stamped: number;
  /** Whether two workers have set one key to different values. */
  clashed: number;
  needed: number;
  /** The keys in each part of the slots. */
  tallies: number[];
}

const USE = Object.freeze({ set: 1, entry: 2, delete: 3 });
const STAMP = Object.freeze({ deleted: 1, startsCluster: 2 });

/** What `needed` holds after a clash. */
const CLASH = -1;

const PER_LAUNCH = Object.freeze(['use', 'jammed', 'stamped', 'clashed', 'reserved', 'added'] as const);

const PART_SLOTS = 256;

/** A worker whose key could take the last place waits this long for others, who may be adding the same keys. */
const MOST_TRIES = 2 ** 20;

export function sharing(table: HashTable, value: Schema, capacity: number) {
  const { slots, spare, codeOf, isTaken, next, find, claim, remove } = table;
  const fingerprintOf = hasherOf(value);
  const parts = Math.ceil(spare / PART_SLOTS);

  const claimOrJam = (self: Self, key: unknown, use: number): Claim => {
    'use kernel';
    declare(self, use);
    const claimed = claim(self, codeOf(key));
    if (claimed.slot === spare) self.jammed = 1;
    return claimed;
  };
  /** Gives the spare if there is no room. */
  const tryClaim = (self: Self, key: unknown, use: number): Claim => {
    'use kernel';
    declare(self, use);
    const [code, room] = [codeOf(key), capacity - self.used];
    let [slot, fresh, full] = [-1, false, false];
    for (let tries = 0; slot < 0 && !full && tries < MOST_TRIES; tries++) {
      full = fetchAdd(self, 'added', 0) >= room;
      slot = find(self, code);
      if (slot >= 0 || full) continue;
      if (fetchAdd(self, 'reserved', 1) < room) ({ slot, fresh } = claim(self, code));
      if (fresh) fetchAdd(self, 'added', 1);
      else fetchAdd(self, 'reserved', -1);
    }
    return { slot: slot < 0 ? spare : slot, fresh };
  };
  // The first to stamp a slot stores its value. Or else whoever added the key does, which saves an atomic and a cache
  // miss, and settling compares that value with the stamp of those who came later.
  const store = (self: Self, { slot, fresh }: Claim, given: unknown): boolean => {
    'use kernel';
    let stores = fresh && adderStores(self);
    if (!stores && slot !== spare) {
      const fingerprint = fingerprintOf(given) || 1;
      fillOnce(self, 'stamped', 1);
      const before = fillOnce(self.stamps, slot, fingerprint);
      if (before !== 0 && before !== fingerprint) self.clashed = 1;
      stores = before === 0 && !adderStores(self);
    }
    if (stores) put(self.values[slot], 'value', given);
    return slot !== spare;
  };
  const methods = {
    set: (self: Self, key: unknown, given: unknown): void => {
      'use kernel';
      store(self, claimOrJam(self, key, USE.set), given);
    },
    trySet: (self: Self, key: unknown, given: unknown): boolean => {
      'use kernel';
      return store(self, tryClaim(self, key, USE.set), given);
    },
    entry: (self: Self, key: unknown): unknown => {
      'use kernel';
      return self.values[claimOrJam(self, key, USE.entry).slot];
    },
    tryEntry: (self: Self, key: unknown): unknown => {
      'use kernel';
      const { slot } = tryClaim(self, key, USE.entry);
      return slot === spare ? undefined : self.values[slot];
    },
    delete: (self: Self, key: unknown): void => {
      'use kernel';
      // An overflow can leave no empty slot, and so no cluster.
      if (self.used > capacity) outOfRoom(self, capacity, self.used);
      declare(self, USE.delete);
      const slot = find(self, codeOf(key));
      if (slot < 0) return;
      fillOnce(self, 'stamped', 1);
      self.stamps[slot] = STAMP.deleted;
    },
  };

  const sweep = (self: Self, part: number): void => {
    'use kernel';
    const { use, stamps } = self;
    if (use === 0) return;
    let tally = 0;
    const [from, to] = [part * PART_SLOTS, Math.min((part + 1) * PART_SLOTS, spare)];
    for (let slot = from; slot < to; slot++) tally += isTaken(self, slot) ? 1 : 0;
    for (let slot = from; self.stamped && slot < to; slot++) {
      if (use === USE.delete) {
        tally -= stamps[slot] & STAMP.deleted;
        if (isTaken(self, slot) && (slot === slots || !isTaken(self, (slot - 1) & (slots - 1))))
          stamps[slot] |= STAMP.startsCluster;
      } else if (stamps[slot] !== 0) {
        if (adderStores(self) && stamps[slot] !== (fingerprintOf(self.values[slot].value) || 1)) self.clashed = 1;
        stamps[slot] = 0;
      }
    }
    self.tallies[part] = tally;
  };
  // No key moves out of its cluster, so each cluster is left to the part that it starts in.
  const purge = (self: Self, part: number): void => {
    'use kernel';
    const { use, stamps } = self;
    if (use !== USE.delete || !self.stamped) return;
    for (let first = part * PART_SLOTS, partEnd = Math.min(first + PART_SLOTS, spare); first < partEnd; first++) {
      if (!(stamps[first] & STAMP.startsCluster)) continue;
      stamps[first] &= STAMP.deleted;
      let end = first;
      while (isTaken(self, end)) end = next(end);
      for (let slot = first; slot !== end; slot = next(slot)) while (stamps[slot]) remove(self, slot);
    }
  };
  const commit = (self: Self): void => {
    'use kernel';
    self.needed = 0;
    if (self.use === 0) return;
    self.used = 0;
    for (const tally of self.tallies) self.used += tally;
    if (self.jammed || self.used > capacity) self.needed = Math.max(self.used, capacity + 1);
    if (self.clashed) self.needed = CLASH;
    wipe(self.values, spare);
    for (const name of PER_LAUNCH) self[name] = 0;
  };

  const reportRoom = reporterOf(capacity);
  const report = (self: Self): void => {
    'use kernel';
    reportRoom(self);
    if (self.needed === CLASH)
      throw new Error(`workers set one key of ${self} to different values: combine them in entry(key).value instead`);
  };

  const phases = [
    { parts, run: sweep },
    { parts, run: purge },
    { parts: 1, run: commit },
  ];
  const settling: Settling<Self> = { phases, report };
  const fields = {
    ...Object.fromEntries(PER_LAUNCH.map((name) => [name, i32])),
    needed: i32,
    tallies: array(i32, parts),
    stamps: array(i32, spare + 1),
  };
  return { fields, methods, settling };
}

/** Every key must be new. The `js` device rounds a `real` only as it stores it, which would change its fingerprint. */
function adderStores(self: Self): boolean {
  'use kernel';
  return self.used === 0 && isSingle(f32(0));
}

function declare(self: Self, use: number): void {
  'use kernel';
  const before = fillOnce(self, 'use', use);
  if (before !== 0 && before !== use)
    throw new Error(`workers that share ${self} can use only one of set, entry and delete in a launch`);
}
