/** Powers and roots. */

import { wideExp } from './exponential.ts';
import { clamp, decompose, formatOf, like, nearest, powerOfTwo, timesSignOf } from './format.ts';
import { wideLog } from './logarithm.ts';
import { exactProduct, wideTimes } from './wide.ts';

const CUBE_ROOT_OF_2 = 1.26;

/** e^(y ln x). The exponent is wide, since its absolute error is the result's relative error. */
export function pow(x: number, y: number): number {
  'use kernel';
  const base = Math.abs(x);
  // At this exponent, even the floats next to 1 overflow or vanish.
  const limit = 2 ** (formatOf(x).precision + 11);
  const ordinary = wideExp(wideTimes(wideLog(base), clamp(y, -limit, limit)));
  if (x > 0 && x < Infinity && Math.abs(y) < Infinity) return ordinary;

  const extreme = base > 1 === y > 0 ? like(Infinity, x) : 0;
  const size = base > 0 && base < Infinity ? ordinary : extreme;
  const whole = isWhole(y);
  const signed = whole && !isWhole(y / 2) ? timesSignOf(size, x) : size;
  const complex = x < 0 && x > -Infinity && !whole;
  const indeterminate = base === 1 && Math.abs(y) === Infinity;
  const result = complex || indeterminate || Number.isNaN(x) || Number.isNaN(y) ? Number.NaN : signed;
  return y === 0 ? 1 : result;
}

export function cbrt(x: number): number {
  'use kernel';
  const size = Math.abs(x);
  const [mantissa, exponent] = decompose(size);
  const third = nearest(like(exponent, x) * (1 / 3))[1];
  const spare = exponent - 3 * third;
  const cube = mantissa * powerOfTwo(spare, x);

  // Four terms of the binomial series give 10 bits, a step of Halley's method 30, and one of Newton's the rest.
  const excess = mantissa - 1;
  const ofMantissa = 1 + excess * (1 / 3 + excess * (-1 / 9 + excess * (5 / 81)));
  const ofSpare = spare === 0 ? 1 : spare > 0 ? like(CUBE_ROOT_OF_2, x) : 1 / CUBE_ROOT_OF_2;
  const guess = ofMantissa * ofSpare;
  const guessCubed = guess * guess * guess;
  const close = guess + (guess * (cube - guessCubed)) / (2 * guessCubed + cube);
  const square = exactProduct(close, close);
  const [cubed, cubedLow] = wideTimes(square, close);
  const root = close + (cube - cubed - cubedLow) / (3 * square[0]);

  const result = timesSignOf(root * powerOfTwo(third, x), x);
  return size > 0 && size < Infinity ? result : x;
}

export function hypot(...values: number[]): number {
  'use kernel';
  // A comparison passes over NaN, since Infinity wins against it.
  const largest = values.reduce((most, value) => (Math.abs(value) > most ? Math.abs(value) : most), 0);
  // Powers of two bring the squares into range, and round nothing.
  const { bias } = formatOf(largest);
  const [limit, step] = [2 ** Math.round(0.4 * bias), 2 ** Math.round(0.7 * bias)];
  const factor = largest > limit ? 1 / step : largest < 1 / limit ? like(step, largest) : 1;
  const inverse = largest > limit ? step : largest < 1 / limit ? like(1 / step, largest) : 1;
  const sum = values.map((value) => value * factor).reduce((total, value) => total + value * value, 0);
  const result = Math.sqrt(sum) * inverse;
  return largest === Infinity ? largest : result;
}

/** Unlike `Number.isInteger`, it counts the infinities, which `pow` treats as even. */
function isWhole(x: number): boolean {
  'use kernel';
  return like(Math.trunc(x), x) === x;
}
