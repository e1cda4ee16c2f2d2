/**
 * Constants to more bits than a float has, worked out from their series. A *fixed* number is a bigint that counts
 * units of 2^-FRACTION_BITS.
 */

/** Enough for the sine of the largest f64, which depends on about 1,200 bits of π. */
const FRACTION_BITS = 1280;

export const ONE = 1n << BigInt(FRACTION_BITS);

/** By Machin's formula. */
export const PI = 16n * inverseTangent(5n, -1n) - 4n * inverseTangent(239n, -1n);

/** ln((n + 1) / (n - 1)) is 2 atanh(1 / n), and 10 is 2^3 times 10 / 8. */
export const LN2 = 2n * inverseTangent(3n, 1n);
export const LN10 = 3n * LN2 + 2n * inverseTangent(9n, 1n);

export function ratio(a: bigint, b: bigint): bigint {
  return (a * ONE) / b;
}

/**
 * Floats that add up to a fixed number. The k-th ends `cuts[k]` bits after the point, and one more holds what is left.
 * A part with few bits can be multiplied by a small whole number with no rounding.
 */
export function partsOf(fixed: bigint, ...cuts: number[]): number[] {
  let rest = fixed;
  return [...cuts, Math.max(...cuts) + 64].map((cut) => {
    const dropped = BigInt(FRACTION_BITS - cut);
    const units = (rest + (1n << (dropped - 1n))) >> dropped;
    rest -= units << dropped;
    return Number(units) / Number(1n << BigInt(cut));
  });
}

/** The first digits after the point, in base 2^width. */
export function digitsOf(fixed: bigint, width: number, count: number): number[] {
  return Array.from({ length: count }, (_, k) =>
    Number(BigInt.asUintN(width, fixed >> BigInt(FRACTION_BITS - width * (k + 1)))),
  );
}

/** atan(1 / n) if `sign` is -1, and atanh(1 / n) if it is 1. */
function inverseTangent(n: bigint, sign: bigint): bigint {
  let sum = 0n;
  for (let power = ONE / n, k = 1n; power !== 0n; power /= sign * n * n, k += 2n) sum += power / k;
  return sum;
}
