/** A hash map's schema, and its methods for one owner. */

import { replace, wipe } from '../../compiler/collection-intrinsics.ts';
import type { CollectionSchema } from '../../data/collection.ts';
import {
  array,
  type HostValue,
  i32,
  type ReadonlyValue,
  type Schema,
  type SharedValue,
  schemaName,
  struct,
  type Value,
} from '../../data/schema.ts';
import { checkerOf, defineCollection, requirePair, requireParts } from './define.ts';
import { type Self, sharing } from './hash-sharing.ts';
import { hashTable } from './hash-table.ts';
import { countOf, type Named, outOfRoom } from './room.ts';

export interface ReadonlyHashMap<K, V> extends Iterable<[K, V]>, Named {
  readonly size: number;
  /** A struct is a reference. */
  get(key: K): V | undefined;
  has(key: K): boolean;
  /** The order depends only on the keys and the capacity. */
  forEach(visit: (value: V, key: K) => void): void;
  /** The entries in one of the schema's `buckets`, so that a launch over those visits each once. */
  forEachIn(bucket: number, visit: (value: V, key: K) => void): void;
}

interface Writing<K, V extends Schema, Held> extends Named {
  set(key: K, value: ReadonlyValue<V>): void;
  /** Gives false, and changes nothing, if there is no room. */
  trySet(key: K, value: ReadonlyValue<V>): boolean;
  /** For an update in place, as in `counts.entry(key).value++`. A new key starts with zeros. */
  entry(key: K): { value: Held };
  /** Gives `undefined`, and changes nothing, if there is no room. */
  tryEntry(key: K): { value: Held } | undefined;
}

export interface SharedHashMap<K extends Schema, V extends Schema>
  extends Writing<ReadonlyValue<K>, V, SharedValue<V>> {
  delete(key: ReadonlyValue<K>): void;
}

export interface HashMap<K extends Schema, V extends Schema>
  extends ReadonlyHashMap<ReadonlyValue<K>, Value<V>>,
    Writing<ReadonlyValue<K>, V, Value<V>> {
  /** Gives whether the key was there. */
  delete(key: ReadonlyValue<K>): boolean;
  clear(): void;
}

export interface HashMapSchema<K extends Schema, V extends Schema>
  extends CollectionSchema<{
    own: HashMap<K, V>;
    reading: ReadonlyHashMap<ReadonlyValue<K>, ReadonlyValue<V>>;
    sharing: SharedHashMap<K, V>;
    contents: readonly [HostValue<K>, HostValue<V>];
  }> {
  readonly buckets: number;
}

/**
 * A map whose key is an integer, or a struct or array of them.
 *
 * @example
 * const Counts = hashMap(u32, u32, 1024);
 * const tally = kernel({ words: inreplace(u32), counts: atomic(Counts) }, (i, { words, counts }) => {
 *   'use kernel';
 *   counts[0].entry(words[i]).value++;
 * });
 */
export function hashMap<K extends Schema, V extends Schema>(key: K, value: V, capacity: number): HashMapSchema<K, V> {
  requireParts('hashMap', { key, value }, capacity);
  const table = hashTable(key, capacity);
  const { spare, stride, codeOf, find, write, remove, forEachIn } = table;
  const shared = sharing(table, value, capacity);
  const [checkedKey, checkedValue] = [checkerOf(key), checkerOf(value)];

  const tryEntry = (self: Self, key: unknown): { value: unknown } | undefined => {
    'use kernel';
    const code = codeOf(key);
    const slot = find(self, code);
    if (slot < 0) {
      if (self.used >= capacity) return undefined;
      write(self, ~slot, code);
      self.used++;
    }
    return self.values[slot < 0 ? ~slot : slot];
  };
  const entry = (self: Self, key: unknown): { value: unknown } => {
    'use kernel';
    return tryEntry(self, key) ?? outOfRoom(self, capacity, self.used + 1);
  };
  const set = (self: Self, key: unknown, given: unknown): void => {
    'use kernel';
    replace(entry(self, key), 'value', given);
  };
  const forEach = (self: Self, visit: (value: unknown, key: unknown) => void): void => {
    'use kernel';
    for (let bucket = 0; bucket < spare; bucket++) forEachIn(self, bucket, visit);
  };
  const methods = {
    get: (self: Self, key: unknown): unknown => {
      'use kernel';
      const code = codeOf(key);
      // Most keys are at home. Loading that value first lets its cache miss overlap the key's.
      const likely = self.values[code.home].value;
      const slot = find(self, code);
      return slot < 0 ? undefined : slot === code.home ? likely : self.values[slot].value;
    },
    has: (self: Self, key: unknown): boolean => {
      'use kernel';
      return find(self, codeOf(key)) >= 0;
    },
    set,
    trySet: (self: Self, key: unknown, given: unknown): boolean => {
      'use kernel';
      const found = tryEntry(self, key);
      if (found) replace(found, 'value', given);
      return Boolean(found);
    },
    entry,
    tryEntry,
    delete: (self: Self, key: unknown): boolean => {
      'use kernel';
      const slot = find(self, codeOf(key));
      if (slot < 0) return false;
      remove(self, slot);
      self.used--;
      return true;
    },
    clear,
    forEach,
    forEachIn,
  };
  return defineCollection(
    {
      name: `hashMap(${schemaName(key)}, ${schemaName(value)}, ${capacity})`,
      capacity,
      fields: {
        used: i32,
        ...shared.fields,
        words: array(i32, (spare + 1) * stride),
        values: array(struct({ value }), spare + 1),
      },
      getters: { size: countOf },
      methods,
      sharedMethods: shared.methods,
      guarded: 'values',
      settling: shared.settling,
      list: table.list,
      add(self, pair, name) {
        const [key, value] = requirePair(pair, name);
        set(
          self,
          checkedKey(key, () => `the key in ${name()}`),
          checkedValue(value, () => `the value in ${name()}`),
        );
      },
    },
    { buckets: spare },
  ) as HashMapSchema<K, V>;
}

function clear(self: Self): void {
  'use kernel';
  wipe(self, 'words');
  wipe(self, 'values');
  self.used = 0;
}
