/**
 * The two float formats. A function of this folder is written once for both: it works in the format of its arguments,
 * and never widens an f32, since a GPU has no f64. A float's *leading word* is the 32 bits that hold its sign, its
 * exponent and the start of its fraction.
 */

import { f32, f64 } from '../data/schema.ts';
import { bitsOfSingle, doubleFromWords, highWord, isSingle, lowWord, singleFromBits } from './bits.ts';

export interface Format {
  /** The bits of a significand, its leading 1 included. */
  readonly precision: number;
  /** The most bits that two numbers can each have if their product is to be exact. */
  readonly halfPrecision: number;
  /** The largest exponent, which is also what the stored exponent is offset by. */
  readonly bias: number;
  /** Where the exponent starts in the leading word. */
  readonly exponentShift: number;
}

/** A constant that has one value for each format. */
export interface PerFormat<T> {
  readonly single: T;
  readonly double: T;
}

const FORMATS: PerFormat<Format> = Object.freeze({
  single: Object.freeze({ precision: 24, halfPrecision: 12, bias: 127, exponentShift: 23 }),
  double: Object.freeze({ precision: 53, halfPrecision: 26, bias: 1023, exponentShift: 20 }),
});

const SIGN_BIT = 1 << 31;

export function perFormat<T>(make: (format: Format) => T): PerFormat<Readonly<T>> {
  return Object.freeze({ single: Object.freeze(make(FORMATS.single)), double: Object.freeze(make(FORMATS.double)) });
}

/** The value for the format of `x`, chosen while compiling. */
export function pick<T>(constant: PerFormat<T>, x: number): T {
  'use kernel';
  return isSingle(x) ? constant.single : constant.double;
}

export function formatOf(x: number): Format {
  'use kernel';
  return pick(FORMATS, x);
}

/** A value in the format of `x`. An integer or a literal that met no float would take the device's `real` instead. */
export function like(value: number, x: number): number {
  'use kernel';
  return isSingle(x) ? f32(value) : f64(value);
}

/** Whether the sign bit is set, as it is in -0. */
export function hasSign(x: number): boolean {
  'use kernel';
  return leadingWord(x) < 0;
}

/** `value`, negated if the sign bit of `x` is set. */
export function timesSignOf(value: number, x: number): number {
  'use kernel';
  return withLeadingWord(value, leadingWord(value) ^ (leadingWord(x) & SIGN_BIT));
}

/** NaN stays NaN, as with `Math.min` and `Math.max`, but this takes only two instructions. */
export function clamp(x: number, low: number, high: number): number {
  'use kernel';
  const raised = low > x ? low : x;
  return high < raised ? high : raised;
}

/** The whole number nearest to `x`, as a float and as an integer. `x` is less than 2^22 in size. */
export function nearest(x: number): [whole: number, integer: number] {
  'use kernel';
  // Floats of this size are 1 apart, so the sum is rounded to a whole number, which its last bits then hold.
  const shifter = 1.5 * 2 ** (formatOf(x).precision - 1);
  const shifted = x + shifter;
  return [shifted - shifter, isSingle(x) ? bitsOfSingle(shifted) - bitsOfSingle(shifter) : lowWord(shifted)];
}

/** 2^n in the format of `x`, where that is a normal number. */
export function powerOfTwo(n: number, x: number): number {
  'use kernel';
  const { bias, exponentShift } = formatOf(x);
  const word = (n + bias) << exponentShift;
  return isSingle(x) ? singleFromBits(word) : doubleFromWords(word, 0);
}

/** x 2^n, which may overflow or be subnormal. Two steps give `n` twice the range of an exponent. */
export function scale(x: number, n: number): number {
  'use kernel';
  const half = n >> 1;
  return x * powerOfTwo(half, x) * powerOfTwo(n - half, x);
}

/** Writes a positive, finite `x` as mantissa 2^exponent, with the mantissa between √½ and √2. */
export function decompose(x: number): [mantissa: number, exponent: number] {
  'use kernel';
  const { precision, bias, exponentShift } = formatOf(x);
  const subnormal = x < 2 ** (1 - bias);
  const normal = subnormal ? x * 2 ** precision : x;
  const word = leadingWord(normal);
  const exponent = (word - leadingWord(like(Math.SQRT1_2, x))) >> exponentShift;
  const mantissa = withLeadingWord(normal, word - (exponent << exponentShift));
  return [mantissa, subnormal ? exponent - precision : exponent];
}

/** Cuts `x` after its first `halfPrecision` bits. The two parts add up to it exactly. */
export function halves(x: number): [upper: number, lower: number] {
  'use kernel';
  const { precision, halfPrecision } = formatOf(x);
  const mask = -1 << (precision - halfPrecision);
  const upper = isSingle(x) ? singleFromBits(bitsOfSingle(x) & mask) : doubleFromWords(highWord(x), lowWord(x) & mask);
  return [upper, x - upper];
}

function leadingWord(x: number): number {
  'use kernel';
  return isSingle(x) ? bitsOfSingle(x) : highWord(x);
}

function withLeadingWord(x: number, word: number): number {
  'use kernel';
  return isSingle(x) ? singleFromBits(word) : doubleFromWords(word, lowWord(x));
}
