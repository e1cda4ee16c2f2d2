/** JavaScript's `%` on floats, which is exact. It is long division, with digits of half a float's precision. */

import { formatOf, halves, like, timesSignOf } from './format.ts';

export function remainder(x: number, y: number): number {
  'use kernel';
  const base = 2 ** formatOf(x).halfPrecision;
  const divisor = Math.abs(y);
  let rest = Math.abs(x);
  if (rest >= divisor * base && divisor > 0 && rest < Infinity) {
    let multiple = divisor * base;
    while (rest >= multiple * base) multiple *= base;
    for (; multiple > divisor; multiple *= 1 / base) rest = removeDigit(rest, multiple);
  }
  const last = removeDigit(rest, divisor);
  return timesSignOf(rest < divisor ? rest : last, x);
}

/** The remainder where the quotient is one digit, whose products with the halves of the divisor are exact. */
function removeDigit(dividend: number, divisor: number): number {
  'use kernel';
  // The lower half of a tiny divisor is subnormal, and a GPU may take that for 0.
  const { precision, bias } = formatOf(dividend);
  const isTiny = divisor < 2 ** (2 * precision - bias);
  const [whole, part] = isTiny ? [dividend * 2 ** precision, divisor * 2 ** precision] : [dividend, divisor];
  const digit = like(Math.trunc(whole / part), dividend);
  const [upper, lower] = halves(part);
  const rest = whole - digit * upper - digit * lower;
  // The quotient may have been rounded up to the next whole number, or on a GPU, down past one.
  const least = rest < 0 ? rest + part : rest < part ? rest : rest - part;
  return isTiny ? least * 2 ** -precision : least;
}
