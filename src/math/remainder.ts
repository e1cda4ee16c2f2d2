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
  const digit = like(Math.trunc(dividend / divisor), dividend);
  const [upper, lower] = halves(divisor);
  const rest = dividend - digit * upper - digit * lower;
  // The quotient may have been rounded up to the next whole number, or on a GPU, down past one.
  return rest < 0 ? rest + divisor : rest < divisor ? rest : rest - divisor;
}
