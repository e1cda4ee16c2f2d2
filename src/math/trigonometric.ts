/** The sine, cosine and tangent. The angle's quadrant picks between the sine and the cosine of its rest. */

import { ONE, PI, partsOf, ratio } from './constants.ts';
import { like, perFormat, pick } from './format.ts';
import { approximate, evaluate, factorial } from './polynomial.ts';
import { reduceAngle } from './quadrant.ts';
import { type Wide, wideTimes } from './wide.ts';

/** A little past (π/4)², since the quadrant comes from a rounded product. */
const SQUARES = [0, 0.62] as const;

/** (sin r - r) / r³, in r². */
const SINE_TAIL = approximate({ term: (k) => -((-1) ** k) / factorial(2 * k + 3), interval: SQUARES, weight: 0.2 });

/** (cos r - 1 + r²/2) / r⁴, in r². */
const COSINE_TAIL = approximate({ term: (k) => (-1) ** k / factorial(2 * k + 4), interval: SQUARES, weight: 0.55 });

const TURNS_IN_RADIAN = perFormat(({ precision }) => partsOf(ratio(ONE, 2n * PI), precision - 1));

export function sin(x: number): number {
  'use kernel';
  const [quadrant, rest] = reduceAngle(x);
  const result = sineIn(quadrant, rest);
  return x === 0 ? x : result;
}

export function cos(x: number): number {
  'use kernel';
  const [quadrant, rest] = reduceAngle(x);
  return sineIn(quadrant + 1, rest);
}

export function tan(x: number): number {
  'use kernel';
  const [quadrant, rest] = reduceAngle(x);
  const [sine, cosine] = nearZero(rest);
  const even = (quadrant & 1) === 0;
  const result = (even ? sine : -cosine) / (even ? cosine : sine);
  return x === 0 ? x : result;
}

export function turnsIn(radians: number): Wide {
  'use kernel';
  return wideTimes(pick(TURNS_IN_RADIAN, radians) as Wide, radians);
}

/** For an angle in whole turns, which needs no digits of π to reduce. */
export function sineAndCosineOfTurns(turns: number): [sine: number, cosine: number] {
  'use kernel';
  const quarters = like(Math.round(4 * turns), turns);
  const rest = (4 * turns - quarters) * (Math.PI / 2);
  return [sineIn(quarters | 0, rest), sineIn((quarters | 0) + 1, rest)];
}

/** The sine of quadrant π/2 + rest. */
export function sineIn(quadrant: number, rest: number): number {
  'use kernel';
  const [sine, cosine] = nearZero(rest);
  const value = (quadrant & 1) === 0 ? sine : cosine;
  return (quadrant & 2) === 0 ? value : -value;
}

function nearZero(r: number): [sine: number, cosine: number] {
  'use kernel';
  const square = r * r;
  return [r + r * square * evaluate(SINE_TAIL, square), 1 + square * (square * evaluate(COSINE_TAIL, square) - 0.5)];
}
