/**
 * IEEE 754 doubles in integer arithmetic, rounded to nearest. A GPU has no f64, and the front end needs one wherever
 * a whole number can pass 32 bits. A double is worked on as a *significand*, a long whose leading 1 is bit 62, and a
 * biased exponent. The last bit is *sticky*: it is set if any bit below it was.
 */

import { bitsOfSingle, doubleFromWords, highWord, lowWord, singleFromBits } from './bits.ts';
import {
  addLongs,
  isBelow,
  isZero,
  type Long,
  leadingZeros,
  multiplyWords,
  shiftLeft,
  shiftRight,
  subtractLongs,
} from './long.ts';

const SIGN = 1 << 31;
const BIAS = 1023;
/** The high word of Infinity. */
const INFINITE = 0x7ff00000;
const INFINITE_SINGLE = 0x7f800000;

export function negate(a: number): number {
  'use kernel';
  return doubleFromWords(highWord(a) ^ SIGN, lowWord(a));
}

export function abs(a: number): number {
  'use kernel';
  return doubleFromWords(...sizeOf(a));
}

export function equal(a: number, b: number): boolean {
  'use kernel';
  const same = highWord(a) === highWord(b) && lowWord(a) === lowWord(b);
  return same ? !isNotANumber(a) : isZero(sizeOf(a)) && isZero(sizeOf(b));
}

export function less(a: number, b: number): boolean {
  'use kernel';
  return isBelow(rankOf(a), rankOf(b)) && !isNotANumber(a) && !isNotANumber(b);
}

export function lessEqual(a: number, b: number): boolean {
  'use kernel';
  return !isBelow(rankOf(b), rankOf(a)) && !isNotANumber(a) && !isNotANumber(b);
}

export function add(a: number, b: number): number {
  'use kernel';
  const [large, small] = isBelow(sizeOf(a), sizeOf(b)) ? [b, a] : [a, b];
  const opposed = signOf(a) !== signOf(b);
  if (!isBounded(large)) return opposed && !isBounded(small) ? Number.NaN : large;
  const [[exponent, first], [lower, second]] = [unpack(large), unpack(small)];
  const aligned = shiftSticky(second, exponent - lower);
  const sum = opposed ? subtractLongs(first, aligned) : addLongs(first, aligned);
  return pack(opposed && isZero(sum) ? 0 : signOf(large), exponent, sum);
}

export function subtract(a: number, b: number): number {
  'use kernel';
  return a + -b;
}

export function multiply(a: number, b: number): number {
  'use kernel';
  const sign = signOf(a) ^ signOf(b);
  if (!isBounded(a) || !isBounded(b)) return isSizeable(a) && isSizeable(b) ? infinity(sign) : Number.NaN;
  const [[first, x], [second, y]] = [unpack(a), unpack(b)];
  const [carry, lowest] = multiplyWords(x[1], y[1]);
  const middle = addLongs(addLongs(multiplyWords(x[0], y[1]), multiplyWords(x[1], y[0])), [0, carry]);
  const [high, low] = addLongs(multiplyWords(x[0], y[0]), [0, middle[0]]);
  return pack(sign, first + second - BIAS + 2, [high, low | Number((middle[1] | lowest) !== 0)]);
}

export function divide(a: number, b: number): number {
  'use kernel';
  const sign = signOf(a) ^ signOf(b);
  if (!isBounded(a) || !isSizeable(b)) return isSizeable(a) && isBounded(b) ? infinity(sign) : Number.NaN;
  if (!isBounded(b)) return doubleFromWords(sign, 0);
  const [[first, dividend], [second, divisor]] = [unpack(a), unpack(b)];
  let [rest, quotient]: Long[] = [dividend, [0, 0]];
  for (let bit = 0; bit < 57; bit++) {
    const fits = !isBelow(rest, divisor);
    quotient = addLongs(shiftLeft(quotient, 1), [0, Number(fits)]);
    rest = shiftLeft(fits ? subtractLongs(rest, divisor) : rest, 1);
  }
  return pack(sign, first - second + BIAS + 6, [quotient[0], quotient[1] | Number(!isZero(rest))]);
}

export function remainder(a: number, b: number): number {
  'use kernel';
  if (!isBounded(a) || !isSizeable(b)) return Number.NaN;
  if (isBelow(sizeOf(a), sizeOf(b))) return a;
  const [[first, dividend], [second, divisor]] = [unpack(a), unpack(b)];
  let rest = dividend;
  for (let exponent = first; ; exponent--) {
    if (!isBelow(rest, divisor)) rest = subtractLongs(rest, divisor);
    if (exponent <= second) return pack(signOf(a), second, rest);
    rest = shiftLeft(rest, 1);
  }
}

/** By squaring, so it is exact wherever the result fits a double. The exponent is a whole number, or not finite. */
export function wholePower(base: number, exponent: number): number {
  'use kernel';
  const size = Math.abs(exponent);
  if (!isBounded(size) && (isNotANumber(size) || Math.abs(base) === 1)) return Number.NaN;
  // Past 2^30 every power has overflowed, or is 0 or ±1, and only the exponent's last bit matters.
  let left = size < 2 ** 30 ? size | 0 : (2 ** 30) | (size & 1);
  let [power, square] = [doubleFromWords(BIAS << 20, 0), base];
  for (; left > 0; left >>= 1) {
    if (left & 1) power *= square;
    square *= square;
  }
  return exponent < 0 ? 1 / power : power;
}

export function sqrt(a: number): number {
  'use kernel';
  if (signOf(a) !== 0 && isSizeable(a)) return Number.NaN;
  if (!isBounded(a) || !isSizeable(a)) return a;
  const [exponent, significand] = unpack(a);
  let [digits, rest, root]: Long[] = [shiftLeft(significand, (exponent - BIAS) & 1), [0, 0], [0, 0]];
  for (let bit = 0; bit < 56; bit++) {
    const brought = addLongs(shiftLeft(rest, 2), shiftRight(digits, 62));
    const trial = addLongs(shiftLeft(root, 2), [0, 1]);
    const fits = !isBelow(brought, trial);
    rest = fits ? subtractLongs(brought, trial) : brought;
    root = addLongs(shiftLeft(root, 1), [0, Number(fits)]);
    digits = shiftLeft(digits, 2);
  }
  return pack(0, ((exponent - BIAS) >> 1) + BIAS + 7, [root[0], root[1] | Number(!isZero(rest))]);
}

export function trunc(a: number): number {
  'use kernel';
  const fractionBits = Math.max(0, BIAS + 52 - (sizeOf(a)[0] >> 20));
  const [high, low] = fractionBits > 52 ? [SIGN, 0] : shiftLeft([-1, -1], fractionBits);
  return doubleFromWords(highWord(a) & high, lowWord(a) & low);
}

export function floor(a: number): number {
  'use kernel';
  const whole = Math.trunc(a);
  return a < whole ? whole - 1 : whole;
}

export function ceil(a: number): number {
  'use kernel';
  return -Math.floor(-a);
}

export function fromSigned(a: number): number {
  'use kernel';
  return pack(a & SIGN, BIAS + 62, [0, a < 0 ? -a | 0 : a]);
}

export function fromUnsigned(a: number): number {
  'use kernel';
  return pack(0, BIAS + 62, [0, a | 0]);
}

export function fromSingle(a: number): number {
  'use kernel';
  const bits = bitsOfSingle(a);
  const [stored, fraction] = [(bits >> 23) & 0xff, bits & 0x7fffff];
  if (stored === 0xff) return doubleFromWords((bits & SIGN) | INFINITE, fraction);
  return pack(bits & SIGN, Math.max(1, stored) - 127 + BIAS + 39, [0, stored > 0 ? fraction | 0x800000 : fraction]);
}

export function toSingle(a: number): number {
  'use kernel';
  const [exponent, significand] = unpack(a);
  const stored = exponent - BIAS + 127;
  const size = round(significand, stored, 23)[1] + ((Math.max(1, stored) - 1) << 23);
  return singleFromBits(signOf(a) | (stored < 0xff ? size : INFINITE_SINGLE | (Number(isNotANumber(a)) << 22)));
}

/** It truncates. The result means nothing if it does not fit. */
export function toSigned(a: number): number {
  'use kernel';
  const [exponent, significand] = unpack(a);
  const size = shiftRight(significand, Math.min(63, Math.max(0, BIAS + 62 - exponent)))[1];
  return signOf(a) === 0 ? size : -size | 0;
}

function signOf(a: number): number {
  'use kernel';
  return highWord(a) & SIGN;
}

function sizeOf(a: number): Long {
  'use kernel';
  return [highWord(a) & ~SIGN, lowWord(a)];
}

/** Rises with the number, and is the same for both zeros. */
function rankOf(a: number): Long {
  'use kernel';
  return signOf(a) === 0 ? addLongs([SIGN, 0], sizeOf(a)) : subtractLongs([SIGN, 0], sizeOf(a));
}

function isBounded(a: number): boolean {
  'use kernel';
  return sizeOf(a)[0] < INFINITE;
}

function isNotANumber(a: number): boolean {
  'use kernel';
  return isBelow([INFINITE, 0], sizeOf(a));
}

/** Neither zero nor NaN. */
function isSizeable(a: number): boolean {
  'use kernel';
  return !isZero(sizeOf(a)) && !isNotANumber(a);
}

function infinity(sign: number): number {
  'use kernel';
  return doubleFromWords(sign | INFINITE, 0);
}

function unpack(a: number): [exponent: number, significand: Long] {
  'use kernel';
  const stored = sizeOf(a)[0] >> 20;
  const digits: Long = [(highWord(a) & 0xfffff) | (stored > 0 ? 0x100000 : 0), lowWord(a)];
  const shift = leadingZeros(digits) - 1;
  return [Math.max(1, stored) + 10 - shift, shiftLeft(digits, shift)];
}

/** The leading 1 of `digits` may be anywhere. `exponent` is that of bit 62. */
function pack(sign: number, exponent: number, digits: Long): number {
  'use kernel';
  const shift = leadingZeros(digits) - 1;
  const stored = exponent - shift;
  const significand = shift < 0 ? shiftSticky(digits, 1) : shiftLeft(digits, shift);
  const [high, low] = round(significand, stored, 52);
  if (isZero(digits)) return doubleFromWords(sign, 0);
  // The leading 1 adds to the exponent, and so does a carry out of the rounding.
  return stored > 2 * BIAS ? infinity(sign) : doubleFromWords(sign | (high + ((Math.max(1, stored) - 1) << 20)), low);
}

/** Keeps the leading 1 and `fractionBits` more, or fewer where the stored exponent makes the number subnormal. */
function round(significand: Long, stored: number, fractionBits: number): Long {
  'use kernel';
  const quarters = shiftSticky(significand, 60 - fractionBits + Math.max(0, 1 - stored));
  return shiftRight(addLongs(quarters, [0, 1 + ((quarters[1] >> 2) & 1)]), 2);
}

function shiftSticky(digits: Long, count: number): Long {
  'use kernel';
  const shift = Math.min(count, 63);
  const kept = shiftRight(digits, shift);
  return [kept[0], kept[1] | Number(isBelow(shiftLeft(kept, shift), digits))];
}
