/** A key is a scalar, or a struct or array of them. Its *words* are 32-bit numbers that rise as it does, the first most. */

import { storageOf } from '../data/layout.ts';
import type { Precision, ScalarSchema, Schema } from '../data/schema.ts';
import { bitsOfSingle, highWord, isSingle, lowWord } from '../math/bits.ts';

type Path = readonly (string | number)[];

/** One scalar of a schema, and the names and indices that lead to it. */
export interface Leaf {
  readonly path: Path;
  readonly schema: ScalarSchema;
}

export interface Word {
  readonly path: Path;
  readonly bits: number;
  readonly float: boolean;
  /** From the scalar to the word, whose bits are to be taken as unsigned. */
  readonly encode: (scalar: number) => number;
}

/** Each scalar is unrolled in a kernel's code. */
const MOST_LEAVES = 64;

const SIGN = 1 << 31;

export function leavesOf(key: Schema, what: string): readonly Leaf[] {
  const leaves: Leaf[] = [];
  const visit = (schema: Schema, path: Path): void => {
    if (schema.kind === 'scalar') leaves.push(Object.freeze({ path: Object.freeze(path), schema }));
    else if (schema.kind === 'array') for (let k = 0; k < schema.length; k++) visit(schema.element, [...path, k]);
    else if (schema.kind !== 'struct') throw new TypeError(`${what} cannot hold objects or lists`);
    else for (const [name, field] of Object.entries(schema.fields)) visit(field, [...path, name]);
    if (leaves.length > MOST_LEAVES) throw new RangeError(`${what} can hold at most ${MOST_LEAVES} numbers`);
  };
  visit(key, []);
  if (leaves.length === 0) throw new TypeError(`${what} must hold a number`);
  return Object.freeze(leaves);
}

export function scalarAt(key: unknown, { path }: { readonly path: Path }): number {
  'use kernel';
  return path.reduce((part, name) => (part as Record<string | number, unknown>)[name], key) as number;
}

export function wordsOf(key: Schema, precision: Precision, what: string): readonly Word[] {
  const words = leavesOf(key, what).flatMap(({ path, schema }) => {
    const storage = storageOf(schema, precision);
    const bits = { bool: 1, u8: 8, u16: 16 }[storage as string] ?? 32;
    const encoders = { i32: [signed], f32: [single], f64: [doubleHigh, doubleLow] }[storage as string] ?? [unsigned];
    return encoders.map((encode) => Object.freeze({ path, bits, float: storage[0] === 'f', encode }));
  });
  return Object.freeze(words);
}

/** Gives a kernel function from a scalar to its words, in whichever precision it is compiled. */
export function encoderOf(schema: ScalarSchema): (scalar: number) => number[] {
  const storage = storageOf(schema, 'mixed');
  return (given) => {
    'use kernel';
    const scalar = Number(schema(given));
    if (storage === 'f32' || storage === 'f64')
      return isSingle(scalar) ? [single(scalar)] : [doubleHigh(scalar), doubleLow(scalar)];
    return [storage === 'i32' ? signed(scalar) : unsigned(scalar)];
  };
}

function unsigned(scalar: number): number {
  'use kernel';
  return scalar | 0;
}

function signed(scalar: number): number {
  'use kernel';
  return scalar ^ SIGN;
}

/** Floats come in the order of a typed array's `sort`: -0 before 0, and every NaN last. */
function single(scalar: number): number {
  'use kernel';
  const bits = bitsOfSingle(scalar);
  return (bits & ~SIGN) > 0x7f800000 ? -1 : bits ^ ((bits >> 31) | SIGN);
}

function doubleHigh(scalar: number): number {
  'use kernel';
  const bits = highWord(scalar);
  return Number.isNaN(scalar) ? -1 : bits ^ ((bits >> 31) | SIGN);
}

function doubleLow(scalar: number): number {
  'use kernel';
  return Number.isNaN(scalar) ? -1 : lowWord(scalar) ^ (highWord(scalar) >> 31);
}
