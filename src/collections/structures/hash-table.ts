/**
 * The slots of a hash map, with linear probing and no tombstones, so that which slots are taken depends on the keys alone.
 * A slot is a *tag*, the key's words, and a *stamp* for sharing workers. The tag is never 0, and says which words are.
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
  /** One more than the slots. The last takes the values of keys that found no slot. */
  values: { value: unknown }[];
  /** Whether a sharing worker has met more keys than the capacity. */
  jammed: number;
}

/** A key, ready to be looked up. */
export interface Code {
  readonly words: readonly number[];
  readonly tag: number;
  readonly home: number;
}

const MOST_KEY_WORDS = 16;

/** After this many slots, a worker looks whether another has given up. */
const LONG_PROBE = 64;

export function hashTable(key: Schema, capacity: number) {
  const leaves = leavesOf(key, "hashMap's key");
  if (leaves.some(({ schema }) => ['real', 'f32', 'f64'].includes(schema.scalar)))
    throw new TypeError(`hashMap's key must be an integer, or a struct or array of them, not ${schemaName(key)}`);
  if (leaves.length > MOST_KEY_WORDS) throw new RangeError(`hashMap's key can hold at most ${MOST_KEY_WORDS} numbers`);
  const slots = 2 ** Math.ceil(Math.log2(1.5 * capacity));
  const stride = leaves.length + 2;
  if (slots * stride >= 2 ** 30) throw new RangeError(`a hashMap of ${capacity} such keys would take over 4 GiB`);
  const [last, hashBits] = [slots - 1, -2 << leaves.length];
  const build = builderOf(key, { count: 0 });

  const codeFrom = (words: readonly number[]): Code => {
    'use kernel';
    const hash = words.reduce(mixIn, 0);
    const zeros = words.reduce((bits, word, k) => bits | (word === 0 ? 2 << k : 0), 1);
    return { words, tag: zeros | (hash & hashBits), home: hash & last };
  };
  const codeOf = (key: unknown): Code => {
    'use kernel';
    return codeFrom(leaves.map((leaf) => Number(leaf.schema(scalarAt(key, leaf))) | 0));
  };
  const wordsAt = (self: Table, slot: number): number[] => {
    'use kernel';
    return leaves.map((_, k) => self.words[slot * stride + 1 + k]);
  };
  const isTaken = (self: Table, slot: number): boolean => {
    'use kernel';
    return self.words[slot * stride] !== 0;
  };
  const stampOf = (slot: number): number => {
    'use kernel';
    return slot * stride + (stride - 1);
  };
  const next = (slot: number): number => {
    'use kernel';
    return (slot + 1) & last;
  };

  /** The key's slot, or else the complement of the slot that it would take. */
  const find = (self: Table, { words, tag, home }: Code): number => {
    'use kernel';
    let slot = home;
    for (let probes = 0; probes < slots; probes++) {
      const seen = self.words[slot * stride];
      if (seen === 0) break;
      if (seen === tag && words.every((word, k) => self.words[slot * stride + 1 + k] === word)) return slot;
      slot = next(slot);
    }
    return ~slot;
  };
  const write = (self: Table, slot: number, { words, tag }: Code): void => {
    'use kernel';
    self.words[slot * stride] = tag;
    for (const [k, word] of words.entries()) self.words[slot * stride + 1 + k] = word;
  };

  /** For sharing workers: the key's slot, or `slots` if it can have none. It is `fresh` for just one of them. */
  const claim = (self: Table, { words, tag, home }: Code): { slot: number; fresh: boolean } => {
    'use kernel';
    let slot = home;
    for (let probes = 0; probes < capacity && (probes < LONG_PROBE || !self.jammed); probes++) {
      let before = 0;
      const agrees = (word: number, k: number): boolean => {
        if (word !== 0) before = fillOnce(self.words, slot * stride + k, word);
        return word === 0 || before === 0 || before === word;
      };
      if ([tag, ...words].every(agrees)) return { slot, fresh: before === 0 };
      slot = next(slot);
    }
    return { slot: slots, fresh: false };
  };

  /** Later keys move back into the hole, where that is on their way from home. */
  const remove = (self: Table, first: number): void => {
    'use kernel';
    let hole = first;
    self.words[hole * stride] = 0;
    for (let slot = next(hole); isTaken(self, slot); slot = next(slot)) {
      if (((slot - codeFrom(wordsAt(self, slot)).home) & last) < ((slot - hole) & last)) continue;
      for (let k = 0; k < stride; k++) self.words[hole * stride + k] = self.words[slot * stride + k];
      self.values[hole] = self.values[slot];
      hole = slot;
      self.words[hole * stride] = 0;
    }
    for (let k = 1; k < stride; k++) self.words[hole * stride + k] = 0;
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

  return Object.freeze({ slots, stride, codeOf, isTaken, stampOf, next, find, write, claim, remove, forEachIn });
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
