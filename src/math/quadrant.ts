/**
 * Writes an angle as quadrant π/2 + rest, with the rest between about -π/4 and π/4. Only the last two bits of the
 * quadrant count. The rest keeps its relative precision even where the angle is next to a multiple of π/2.
 */

import { digitsOf, ONE, PI, partsOf, ratio } from './constants.ts';
import { type Format, formatOf, halves, like, nearest, perFormat, pick } from './format.ts';
import { exactSum, type Wide, wideProduct } from './wide.ts';

export type Reduced = [quadrant: number, rest: number];

const HALF_PI = perFormat(({ precision }) => partsOf(PI / 2n, precision - 1));

/** An angle below this is *moderate*. */
const MODERATE_LIMIT = perFormat((format) => 2 ** moderateBits(format));

/** The first three parts times the quadrant of a moderate angle are exact. */
const HALF_PI_PARTS = perFormat((format) => {
  const spare = format.precision - moderateBits(format);
  return partsOf(PI / 2n, spare - 1, format.precision, format.precision + spare);
});

/** How many digits of 2/π decide the rest of a large angle, for the float that is nearest to a multiple of π/2. */
const DECISIVE_DIGITS = 8;

const TWO_OVER_PI_DIGITS = perFormat(({ bias, precision, halfPrecision }) =>
  digitsOf(ratio(2n * ONE, PI), halfPrecision, Math.ceil((bias - precision) / halfPrecision) + DECISIVE_DIGITS),
);

export function reduceAngle(angle: number): Reduced {
  'use kernel';
  let [quadrant, rest] = reduceModerate(angle);
  const size = Math.abs(angle);
  if (size >= pick(MODERATE_LIMIT, angle) && size < Infinity) [quadrant, rest] = reduceLarge(angle);
  return [quadrant, rest];
}

/** Cody and Waite's method: takes away the multiple of π/2 a few bits at a time. */
function reduceModerate(angle: number): Reduced {
  'use kernel';
  const [first, second, third, fourth] = pick(HALF_PI_PARTS, angle);
  const [whole, quadrant] = nearest(angle * (2 / Math.PI));
  const exact = angle - whole * first - whole * second;
  const high = exact - whole * third;
  return [quadrant, high + (exact - high - whole * third - whole * fourth)];
}

/** Payne and Hanek's method: multiplies by 2/π digit by digit, and leaves out what only adds whole turns. */
function reduceLarge(angle: number): Reduced {
  'use kernel';
  const { precision, halfPrecision } = formatOf(angle);
  const digitStep = 2 ** -halfPrecision;
  let place = 0;
  let scaled = angle * digitStep;
  for (; Math.abs(scaled) >= 2 ** (precision + 1); place++) scaled *= digitStep;

  let quadrant = 0;
  let [high, low] = [like(0, angle), like(0, angle)];
  for (let k = 0; k < 2 * DECISIVE_DIGITS; k++) {
    const [upper, lower] = halves(scaled);
    const isUpper = (k & 1) === 0;
    const term = (isUpper ? upper : lower) * pick(TWO_OVER_PI_DIGITS, angle)[place + (k >> 1)];
    const [sum, error] = exactSum(high, term - 4 * like(Math.trunc(term * 0.25), angle));
    const [whole, quadrants] = nearest(sum);
    quadrant += quadrants;
    [high, low] = exactSum(sum - whole, low + error);
    if (!isUpper) scaled *= digitStep;
  }
  const rest = wideProduct([high, low], pick(HALF_PI, angle) as Wide);
  return [quadrant, rest[0] + rest[1]];
}

/** More would leave the parts of π/2 too short for the angles that are nearest to its multiples. */
function moderateBits({ halfPrecision }: Format): number {
  return Math.min(halfPrecision, 20);
}
