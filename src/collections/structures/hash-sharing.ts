/**
 * A hash map that workers share. In one launch they all set, or all update, or all delete, since each of those commutes
 * only with itself (Shun and Blelloch, 2014). A delete only stamps its slot, and settling takes the key out and counts
 * the rest. A *cluster* is a run of taken slots.
 */

import { fetchAdd, put, wipe } from '../../compiler/collection-intrinsics.ts';
import { array, i32, type Schema } from '../../data/schema.ts';
import { hasherOf } from './contents.ts';
import { type Code, fillOnce, type HashTable, type Table } from './hash-table.ts';
import { reporterOf } from './room.ts';
import type { Settling } from './settle.ts';

export interface Self extends Table {
  used: number;
  /** What the workers of this launch do. */
  use: number;
  /** By workers that test for room: the places that they hold or are trying for, and the keys that they have added. */
  reserved: number;
  added: number;
  needed: number;
  /** The keys in each part of the slots. */
  tallies: number[];
}

const USE = Object.freeze({ set: 1, entry: 2, delete: 3 });
const STAMP = Object.freeze({ deleted: 1, startsCluster: 2 });

const PART_SLOTS = 256;

/** A worker whose key could take the last place waits this long for others, who may be adding the same keys. */
const MOST_TRIES = 2 ** 20;

export function sharing(table: HashTable, value: Schema, capacity: number) {
  const { slots, codeOf, isTaken, stampOf, next, find, claim, remove } = table;
  const fingerprintOf = hasherOf(value);
  const partSlots = Math.min(slots, PART_SLOTS);
  const parts = slots / partSlots;

  const slotFor = (self: Self, key: unknown, use: number): number => {
    'use kernel';
    declare(self, use);
    const { slot } = claim(self, codeOf(key));
    if (slot === slots) self.jammed = 1;
    return slot;
  };
  /** `slots` if there is no room. */
  const trySlotFor = (self: Self, code: Code, use: number): number => {
    'use kernel';
    declare(self, use);
    const room = capacity - self.used;
    let [slot, full] = [-1, false];
    for (let tries = 0; slot < 0 && !full && tries < MOST_TRIES; tries++) {
      full = fetchAdd(self, 'added', 0) >= room;
      slot = find(self, code);
      if (slot >= 0 || full) continue;
      const claimed = fetchAdd(self, 'reserved', 1) < room ? claim(self, code) : { slot: -1, fresh: false };
      if (claimed.fresh) fetchAdd(self, 'added', 1);
      else fetchAdd(self, 'reserved', -1);
      slot = claimed.slot;
    }
    return slot < 0 ? slots : slot;
  };
  const store = (self: Self, slot: number, given: unknown): boolean => {
    'use kernel';
    if (slot === slots) return false;
    const fingerprint = fingerprintOf(given) || 1;
    const before = fillOnce(self.words, stampOf(slot), fingerprint);
    if (before === 0) put(self.values[slot], 'value', given);
    else if (before !== fingerprint)
      throw new Error(`workers set one key of ${self} to different values: combine them in entry(key).value instead`);
    return true;
  };
  const methods = {
    set: (self: Self, key: unknown, given: unknown): void => {
      'use kernel';
      store(self, slotFor(self, key, USE.set), given);
    },
    trySet: (self: Self, key: unknown, given: unknown): boolean => {
      'use kernel';
      return store(self, trySlotFor(self, codeOf(key), USE.set), given);
    },
    entry: (self: Self, key: unknown): unknown => {
      'use kernel';
      return self.values[slotFor(self, key, USE.entry)];
    },
    tryEntry: (self: Self, key: unknown): unknown => {
      'use kernel';
      const slot = trySlotFor(self, codeOf(key), USE.entry);
      return slot === slots ? undefined : self.values[slot];
    },
    delete: (self: Self, key: unknown): void => {
      'use kernel';
      declare(self, USE.delete);
      const slot = find(self, codeOf(key));
      if (slot >= 0) self.words[stampOf(slot)] = STAMP.deleted;
    },
  };

  const sweep = (self: Self, part: number): void => {
    'use kernel';
    const { use, words } = self;
    if (use === 0) return;
    let tally = 0;
    for (let slot = part * partSlots, end = slot + partSlots; slot < end; slot++) {
      tally += isTaken(self, slot) ? 1 : 0;
      if (use !== USE.delete) words[stampOf(slot)] = 0;
      else {
        tally -= words[stampOf(slot)] & STAMP.deleted;
        if (isTaken(self, slot) && !isTaken(self, (slot - 1) & (slots - 1)))
          words[stampOf(slot)] |= STAMP.startsCluster;
      }
    }
    self.tallies[part] = tally;
  };
  // No key moves out of its cluster, so each cluster is left to the part that it starts in.
  const purge = (self: Self, part: number): void => {
    'use kernel';
    const { use, words } = self;
    if (use !== USE.delete) return;
    for (let first = part * partSlots, partEnd = first + partSlots; first < partEnd; first++) {
      if (!(words[stampOf(first)] & STAMP.startsCluster)) continue;
      words[stampOf(first)] &= STAMP.deleted;
      let end = first;
      while (isTaken(self, end)) end = next(end);
      for (let slot = first; slot !== end; slot = next(slot)) while (words[stampOf(slot)]) remove(self, slot);
    }
  };
  const commit = (self: Self): void => {
    'use kernel';
    self.needed = 0;
    if (self.use === 0) return;
    self.used = 0;
    for (const tally of self.tallies) self.used += tally;
    if (self.jammed || self.used > capacity) self.needed = Math.max(self.used, capacity + 1);
    wipe(self.values, slots);
    [self.use, self.jammed, self.reserved, self.added] = [0, 0, 0, 0];
  };

  const phases = [
    { parts, run: sweep },
    { parts, run: purge },
    { parts: 1, run: commit },
  ];
  const settling: Settling<Self> = { phases, report: reporterOf(capacity) };
  const fields = { use: i32, jammed: i32, reserved: i32, added: i32, needed: i32, tallies: array(i32, parts) };
  return { fields, methods, settling };
}

function declare(self: Self, use: number): void {
  'use kernel';
  const before = fillOnce(self, 'use', use);
  if (before !== 0 && before !== use)
    throw new Error(`workers that share ${self} can use only one of set, entry and delete in a launch`);
}
