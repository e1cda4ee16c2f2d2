/** A *long* is an unsigned integer of 64 bits, held as two signed words. Its arithmetic wraps. */

export type Long = readonly [high: number, low: number];

export function addLongs(a: Long, b: Long): Long {
  'use kernel';
  const low = (a[1] + b[1]) | 0;
  return [(a[0] + b[0] + Number(low >>> 0 < a[1] >>> 0)) | 0, low];
}

export function subtractLongs(a: Long, b: Long): Long {
  'use kernel';
  return [(a[0] - b[0] - Number(a[1] >>> 0 < b[1] >>> 0)) | 0, (a[1] - b[1]) | 0];
}

export function isBelow(a: Long, b: Long): boolean {
  'use kernel';
  return a[0] === b[0] ? a[1] >>> 0 < b[1] >>> 0 : a[0] >>> 0 < b[0] >>> 0;
}

export function isZero([high, low]: Long): boolean {
  'use kernel';
  return (high | low) === 0;
}

/** `count` is from 0 to 63. */
export function shiftLeft([high, low]: Long, count: number): Long {
  'use kernel';
  // A shift uses the last 5 bits of its count, so it takes two to shift by 32.
  return count < 32 ? [(high << count) | ((low >>> 1) >>> ~count), low << count] : [low << count, 0];
}

export function shiftRight([high, low]: Long, count: number): Long {
  'use kernel';
  return count < 32 ? [(high >>> count) | 0, (low >>> count) | ((high << 1) << ~count)] : [0, (high >>> count) | 0];
}

export function leadingZeros([high, low]: Long): number {
  'use kernel';
  return high === 0 ? 32 + Math.clz32(low) : Math.clz32(high);
}

/** The whole product of two words, taken as unsigned. */
export function multiplyWords(a: number, b: number): Long {
  'use kernel';
  const across = Math.imul(a >>> 16, b & 0xffff) + (Math.imul(a & 0xffff, b & 0xffff) >>> 16);
  const middle = Math.imul(a & 0xffff, b >>> 16) + (across & 0xffff);
  return [(Math.imul(a >>> 16, b >>> 16) + (across >>> 16) + (middle >>> 16)) | 0, Math.imul(a, b)];
}
