/**
 * The slots of a hash map, with linear probing and no tombstones, so that which slots are taken depends on the keys alone.
 * A slot holds a *tag*, which is never 0, and then the key's words. The tag says which of those are 0. A key of one word
 * is its own tag, and the key 0 has a slot to itself past the others. The *spare* slot after that is never taken.
 *
 * Workers fill a slot's words from the first on, each by a compare-and-swap from 0, and move to the next slot at the
 * first word that differs from theirs. Whoever fills one word goes on to the next, so the slot ends up with a whole key.
 * Nobody waits for anybody, which lanes and GPUs could not do, and no order between two words is needed.
 */

import { fillIfZero, wipe } from '../../compiler/collection-intrinsics.ts';
import { type ScalarSchema, type Schema, schemaName } from '../../data/schema.ts';
import { leavesOf, scalarAt } from '../key-words.ts';
import { compareWords, mixIn } from './contents.ts';
import type { Named } from './room.ts';

export interface Table extends Named {
  words: number[];
  /** What sharing workers have done to each slot. */
  stamps: number[];
  /** The spare takes the values of keys that found no slot. */
  values: { value: unknown }[];
  /** Whether a sharing worker has met more keys than the capacity. */
  jammed: number;
}

/** A key, ready to be looked up. */
export interface Code {
  /** As a slot holds them. */
  readonly words: readonly number[];
  readonly home: number;
}

export interface Claim {
  readonly slot: number;
  /** True for just one of the workers that bring a new key. */
  readonly fresh: boolean;
}

const MOST_KEY_WORDS = 16;

/** A table within its capacity next to never has so many taken slots in a row. A worker that meets them counts the keys. */
const LONG_PROBE = 512;

export function hashTable(key: Schema, capacity: number) {
  const leaves = leavesOf(key, "hashMap's key");
  if (leaves.some(({ schema }) => ['real', 'f32', 'f64'].includes(schema.scalar)))
    throw new TypeError(`hashMap's key must be an integer, or a struct or array of them, not ${schemaName(key)}`);
  if (leaves.length > MOST_KEY_WORDS) throw new RangeError(`hashMap's key can hold at most ${MOST_KEY_WORDS} numbers`);
  const slots = 2 ** Math.ceil(Math.log2(1.5 * capacity));
  const [bare, spare] = [leaves.length === 1, slots + 1];
  const stride = bare ? 1 : leaves.length + 1;
  if (slots * stride >= 2 ** 30) throw new RangeError(`a hashMap of ${capacity} such keys would take over 4 GiB`);
  const [last, hashBits] = [slots - 1, -2 << leaves.length];
  const build = builderOf(key, { count: 0 });

  const codeFrom = (words: readonly number[]): Code => {
    'use kernel';
    const hash = words.reduce(mixIn, 0);
    if (bare) return { words: [words[0] || 1], home: words[0] === 0 ? slots : hash & last };
    const zeros = words.reduce((bits, word, k) => bits | (word === 0 ? 2 << k : 0), 1);
    return { words: [zeros | (hash & hashBits), ...words], home: hash & last };
  };
  const codeOf = (key: unknown): Code => {
    'use kernel';
    return codeFrom(leaves.map((leaf) => Number(leaf.schema(scalarAt(key, leaf))) | 0));
  };
  const wordsAt = (self: Table, slot: number): number[] => {
    'use kernel';
    return bare ? [slot === slots ? 0 : self.words[slot]] : leaves.map((_, k) => self.words[slot * stride + 1 + k]);
  };
  const isTaken = (self: Table, slot: number): boolean => {
    'use kernel';
    return self.words[slot * stride] !== 0;
  };
  const next = (slot: number): number => {
    'use kernel';
    return slot === last ? 0 : slot + 1;
  };

  /** The key's slot, or else the complement of the slot that it would take. */
  const find = (self: Table, { words, home }: Code): number => {
    'use kernel';
    let slot = home;
    for (let probes = 0; probes < slots; probes++) {
      const tag = self.words[slot * stride];
      if (tag === 0) break;
      if (words.every((word, k) => (k === 0 ? tag : self.words[slot * stride + k]) === word)) return slot;
      slot = next(slot);
    }
    return ~slot;
  };
  const write = (self: Table, slot: number, { words }: Code): void => {
    'use kernel';
    for (const [k, word] of words.entries()) self.words[slot * stride + k] = word;
  };

  const isOverfull = (self: Table): boolean => {
    'use kernel';
    let taken = 0;
    for (let slot = 0; slot < spare && taken <= capacity; slot++) taken += isTaken(self, slot) ? 1 : 0;
    return taken > capacity;
  };

  /** For sharing workers: the key's slot, or the spare if it can have none. */
  const claim = (self: Table, { words, home }: Code): Claim => {
    'use kernel';
    let slot = home;
    for (let probes = 0; probes < capacity && !self.jammed; probes++) {
      if (probes === LONG_PROBE && isOverfull(self)) break;
      let before = 0;
      const agrees = (word: number, k: number): boolean => {
        if (word !== 0) before = fillOnce(self.words, slot * stride + k, word);
        return word === 0 || before === 0 || before === word;
      };
      if (words.every(agrees)) return { slot, fresh: before === 0 };
      slot = next(slot);
    }
    return { slot: spare, fresh: false };
  };

  /** Later keys move back into the hole, where that is on their way from home. */
  const remove = (self: Table, first: number): void => {
    'use kernel';
    let hole = first;
    self.words[hole * stride] = 0;
    for (let slot = next(hole); isTaken(self, slot); slot = next(slot)) {
      if (((slot - codeFrom(wordsAt(self, slot)).home) & last) < ((slot - hole) & last)) continue;
      for (let k = 0; k < stride; k++) self.words[hole * stride + k] = self.words[slot * stride + k];
      self.stamps[hole] = self.stamps[slot];
      self.values[hole] = self.values[slot];
      hole = slot;
      self.words[hole * stride] = 0;
    }
    for (let k = 1; k < stride; k++) self.words[hole * stride + k] = 0;
    self.stamps[hole] = 0;
    wipe(self.values, hole);
  };

  /** Visits the keys whose home is `bucket` in the order of their words, whatever slots they lie in. */
  const forEachIn = (self: Table, bucket: number, visit: (value: unknown, key: unknown) => void): void => {
    'use kernel';
    let [previous, started] = [leaves.map(() => 0), false];
    for (;;) {
      let [least, found] = [previous, -1];
      for (let slot = bucket, probes = 0; probes < slots && isTaken(self, slot); slot = next(slot), probes++) {
        const words = wordsAt(self, slot);
        const due = codeFrom(words).home === bucket && (!started || compareWords(previous, words) < 0);
        if (due && (found < 0 || compareWords(words, least) < 0)) [least, found] = [words, slot];
      }
      if (found < 0) return;
      visit(self.values[found].value, build(least));
      [previous, started] = [least, true];
    }
  };

  /** On the host: the entries in that same order. It stays quick where an overflow has left one long run of slots. */
  const list = (self: Table): [unknown, unknown][] => {
    const found = [];
    for (let slot = 0; slot < spare; slot++) {
      const words = isTaken(self, slot) ? wordsAt(self, slot) : undefined;
      if (words) found.push({ slot, words, home: codeFrom(words).home });
    }
    found.sort((a, b) => a.home - b.home || compareWords(a.words, b.words));
    return found.map(({ slot, words }) => [build(words), self.values[slot].value]);
  };

  return Object.freeze({ list, slots, spare, stride, codeOf, isTaken, next, find, write, claim, remove, forEachIn });
}

export type HashTable = ReturnType<typeof hashTable>;

/** Stores a word in place of 0, and gives what was there. A word that is filled stays so, and needs no atomic to read. */
export function fillOnce<K extends string | number>(holder: Record<K, number>, key: K, word: number): number {
  'use kernel';
  return holder[key] || fillIfZero(holder, key, word);
}

/** Gives a kernel function that makes a key of its words. `taken` counts those of the parts before this one. */
function builderOf(schema: Schema, taken: { count: number }): (words: readonly number[]) => unknown {
  if (schema.kind === 'array') {
    const entries = Object.freeze(Array.from({ length: schema.length }, () => builderOf(schema.element, taken)));
    return (words) => {
      'use kernel';
      return entries.map((build) => build(words));
    };
  }
  if (schema.kind === 'struct') {
    const fields = Object.freeze(
      Object.entries(schema.fields).map(([name, field]) => Object.freeze({ name, build: builderOf(field, taken) })),
    );
    return (words) => {
      'use kernel';
      return fields.reduce((key, { name, build }) => ({ ...key, [name]: build(words) }), {});
    };
  }
  const [convert, index] = [schema as ScalarSchema, taken.count++];
  return (words) => {
    'use kernel';
    return convert(words[index]);
  };
}
