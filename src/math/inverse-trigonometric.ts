/** The inverse sine, cosine and tangent. Identities bring each argument within 1/2 of zero, where a series serves. */

import { PI, partsOf } from './constants.ts';
import { hasSign, like, perFormat, pick, timesSignOf } from './format.ts';
import { approximate, evaluate, factorial } from './polynomial.ts';

/** The first part times 0 to 4 is exact. */
const QUARTER_PI = perFormat(({ precision }) => partsOf(PI / 4n, precision - 2));

const SQUARES = [0, 0.25] as const;

/** (asin s - s) / s³, in s². */
const ARCSINE_TAIL = approximate({
  term: (k) => factorial(2 * k + 2) / (factorial(k + 1) * factorial(k + 1) * 4 ** (k + 1) * (2 * k + 3)),
  interval: SQUARES,
  weight: 0.25,
});

/** (atan t - t) / t³, in t². */
const ARCTANGENT_TAIL = approximate({ term: (k) => -((-1) ** k) / (2 * k + 3), interval: SQUARES, weight: 0.27 });

export function asin(x: number): number {
  'use kernel';
  const [isSmall, angle] = smallArcsine(Math.abs(x));
  const large = plusEighths(-2 * angle, like(2, x));
  return timesSignOf(isSmall ? angle : large, x);
}

export function acos(x: number): number {
  'use kernel';
  const [isSmall, angle] = smallArcsine(Math.abs(x));
  const signed = timesSignOf(angle, x);
  return plusEighths(isSmall ? -signed : 2 * signed, isSmall ? 2 : x < 0 ? like(4, x) : 0);
}

export function atan(x: number): number {
  'use kernel';
  const [angle, eighths] = direction(Math.abs(x), like(1, x));
  return timesSignOf(plusEighths(angle, eighths), x);
}

export function atan2(y: number, x: number): number {
  'use kernel';
  const [angle, eighths] = direction(Math.abs(y), Math.abs(x));
  return timesSignOf(plusEighths(timesSignOf(angle, x), hasSign(x) ? 4 - eighths : eighths), y);
}

/** The inverse sine of a small `size`, and otherwise half of its inverse cosine. */
function smallArcsine(size: number): [isSmall: boolean, angle: number] {
  'use kernel';
  const isSmall = size <= 0.5;
  const square = isSmall ? size * size : 0.5 * (1 - size);
  const root = Math.sqrt(square);
  const sine = isSmall ? size : root;
  return [isSmall, sine + sine * square * evaluate(ARCSINE_TAIL, square)];
}

/** The direction of a point with no negative coordinate, as a small angle from an axis or from the diagonal. */
function direction(y: number, x: number): [angle: number, eighths: number] {
  'use kernel';
  const isFlat = y < x - y || y === 0;
  const isSteep = x < y - x;
  // On a GPU the sum must stay below 2¹²⁶ to divide by, and the difference must not be subnormal.
  const [rise, run] = y > 1 ? [0.125 * y, 0.125 * x] : y < 2 ** -100 ? [2 ** 32 * y, 2 ** 32 * x] : [y, x];
  const quotient = (isFlat ? rise : isSteep ? -run : rise - run) / (isFlat ? run : isSteep ? rise : rise + run);
  // Two zeros or two infinities have no quotient.
  const tangent = y === x ? 0 : quotient;
  const square = tangent * tangent;
  return [tangent + tangent * square * evaluate(ARCTANGENT_TAIL, square), isFlat ? 0 : isSteep ? like(2, y) : 1];
}

/** Adds eighths of a turn to an angle. */
function plusEighths(angle: number, eighths: number): number {
  'use kernel';
  const [high, low] = pick(QUARTER_PI, angle);
  return eighths * high + (eighths * low + angle);
}
