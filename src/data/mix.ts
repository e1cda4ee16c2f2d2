/**
 * A *mix* says which classes a value's objects have, and so what code a kernel needs for it. It is a tree that follows
 * the schema: a struct has a part for each field that holds objects, an interface has a part for each class, and an
 * array or a list has the mix of all its entries. Objects cannot contain themselves, so the tree ends, and a kernel
 * can inline a union inside a union.
 */

import type { Implementation } from './objects.ts';

type Key = string | Implementation;

/** Equal mixes are one object. */
export class Mix {
  private static readonly all = new Map<string, Mix>();
  /** That of a value with no objects. */
  static readonly none: Mix = Mix.of(new Map());

  readonly parts: ReadonlyMap<Key, Mix>;
  readonly id = Mix.all.size;
  private readonly parents = new Map<Key, Mix>();
  private readonly joins = new Map<Mix, Mix>();

  private constructor(parts: ReadonlyMap<Key, Mix>) {
    this.parts = parts;
  }

  private static of(parts: ReadonlyMap<Key, Mix>): Mix {
    const spell = (key: Key): string => JSON.stringify(typeof key === 'string' ? key : key.tag);
    const sorted = [...parts].sort(([a], [b]) => (spell(a) < spell(b) ? -1 : 1));
    const text = sorted.map(([key, part]) => `${spell(key)}:${part.id}`).join();
    const mix = Mix.all.get(text) ?? new Mix(new Map(sorted));
    Mix.all.set(text, mix);
    return mix;
  }

  get classes(): Implementation[] {
    return [...this.parts.keys()].filter((key) => typeof key !== 'string');
  }

  part(key: Key): Mix {
    return this.parts.get(key) ?? Mix.none;
  }

  /** The mix that has this one as its only part. */
  under(key: Key): Mix {
    if (this === Mix.none && typeof key === 'string') return this;
    if (!this.parents.has(key)) this.parents.set(key, Mix.of(new Map([[key, this]])));
    return this.parents.get(key) as Mix;
  }

  /** The least mix that holds both. */
  join(other: Mix): Mix {
    if (other === this || other === Mix.none) return this;
    if (this === Mix.none) return other;
    if (!this.joins.has(other)) {
      const keys = [...this.parts.keys(), ...other.parts.keys()];
      this.joins.set(other, Mix.of(new Map(keys.map((key) => [key, this.part(key).join(other.part(key))]))));
    }
    return this.joins.get(other) as Mix;
  }
}
