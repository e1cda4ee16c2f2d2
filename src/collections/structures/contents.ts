/** Kernel functions that compare and hash the values of any schema, scalar by scalar. */

import type { ScalarSchema, Schema } from '../../data/schema.ts';
import { encoderOf } from '../key-words.ts';

/** Takes a number along the scalars of two values. */
type Fold = (state: number, a: unknown, b: unknown) => number;

type Parts = Readonly<Record<string | number, unknown>>;

/** Negative if `a` comes first in `radixSort`'s order, and 0 if they are equal. */
export function comparerOf(schema: Schema): (a: unknown, b: unknown) => number {
  const fold = foldOver(schema, (scalar) => {
    const encode = encoderOf(scalar);
    return (order, a, b) => {
      'use kernel';
      return order || compareWords(encode(a as number), encode(b as number));
    };
  });
  return (a, b) => {
    'use kernel';
    return fold(0, a, b);
  };
}

export function compareWords(a: readonly number[], b: readonly number[]): number {
  'use kernel';
  return a.reduce((order, word, k) => order || (word === b[k] ? 0 : word >>> 0 < b[k] >>> 0 ? -1 : 1), 0);
}

export function hasherOf(schema: Schema): (value: unknown) => number {
  const fold = foldOver(schema, (scalar) => {
    const encode = encoderOf(scalar);
    return (hash, value) => {
      'use kernel';
      return encode(value as number).reduce(mixIn, hash);
    };
  });
  return (value) => {
    'use kernel';
    return fold(0, value, value);
  };
}

/** For one word it is a bijection. The steps are those of MurmurHash3's finaliser (Appleby, 2011). */
export function mixIn(hash: number, word: number): number {
  'use kernel';
  let bits = ((hash + 0x3c6ef372) | 0) ^ word;
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}

function foldOver(schema: Schema, ofScalar: (schema: ScalarSchema) => Fold): Fold {
  if (schema.kind === 'array') {
    const [fold, { length }] = [foldOver(schema.element, ofScalar), schema];
    return (first, a, b) => {
      'use kernel';
      let state = first;
      for (let k = 0; k < length; k++) state = fold(state, (a as Parts)[k], (b as Parts)[k]);
      return state;
    };
  }
  if (schema.kind !== 'struct') return ofScalar(schema as ScalarSchema);
  const fields = Object.freeze(
    Object.entries(schema.fields).map(([name, field]) => Object.freeze({ name, fold: foldOver(field, ofScalar) })),
  );
  return (first, a, b) => {
    'use kernel';
    return fields.reduce((state, { name, fold }) => fold(state, (a as Parts)[name], (b as Parts)[name]), first);
  };
}
