/**
 * A cube of a length in SI units soon leaves the range of an f32, so sources are measured in units that suit them.
 * These are powers of two, and so change no digit. Lengths go by the gaps between bodies, which an escaper hardly sways.
 */

import { inOut, input, max, min, output, sum } from '../../data/access.ts';
import { i32, real, struct } from '../../data/schema.ts';
import { bitsOfSingle, singleFromBits } from '../../math/bits.ts';
import { greater, lesser } from '../../math/extremes.ts';
import { kernel } from '../../program/kernel.ts';
import { between, Source } from './moments.ts';

/** The units of length and mass as powers of two, the softening in the first, and the signed unit of acceleration. */
export const Scales = struct({ length: i32, mass: i32, softening: real, acceleration: real });

export const Tally = struct({ gaps: real, powers: real });

/** The unit of length is at most 2 to this power times the least gap. */
const MOST_SPREAD = 30;

/** A body beyond this many units is taken to be there. It feels and causes no force that an f32 can hold. */
const FURTHEST = 2 ** 90;

export const survey = kernel(
  { sources: input(Source), total: i32, tally: sum(Tally), closest: min(i32), heaviest: max(i32) },
  (k, { sources, total, tally, closest, heaviest }) => {
    'use kernel';
    heaviest.add(powerOf(sources[k].mass));
    const gap =
      k + 1 < total
        ? between(sources[k + 1], sources[k])
            .abs()
            .sum()
        : 0;
    if (!(gap > 0)) return;
    tally.add({ gaps: 1, powers: powerOf(gap) });
    closest.add(powerOf(gap));
  },
);

export const chooseScales = kernel(
  {
    tally: input(Tally),
    closest: input(i32),
    heaviest: input(i32),
    softening: real,
    sign: real,
    scales: output(Scales),
  },
  (k, { tally, closest, heaviest, softening, sign, scales }) => {
    'use kernel';
    const { gaps, powers } = tally[0];
    const typical = gaps > 0 ? Math.min(Math.round(powers / gaps) | 0, closest[0] + MOST_SPREAD) : 0;
    const length = Math.max(typical, powerOf(softening) - MOST_SPREAD);
    const mass = Math.max(heaviest[0], -126);
    scales[k] = {
      length,
      mass,
      softening: softening * twoTo(-length),
      acceleration: sign * twoTo(mass) * twoTo(-length) * twoTo(-length),
    };
  },
);

export const rescale = kernel({ sources: inOut(Source), scales: input(Scales) }, (k, { sources, scales }) => {
  'use kernel';
  const [source, factor] = [sources[k], twoTo(-scales[0].length)];
  const scaled = (part: number): number => lesser(greater(part * factor, -FURTHEST), FURTHEST);
  source.coarse = source.coarse.map(scaled);
  source.fine = source.fine.map(scaled);
  source.mass *= twoTo(-scales[0].mass);
});

/** The exponent of a positive number, from -126 to 126. */
function powerOf(size: number): number {
  'use kernel';
  return Math.max(-126, Math.min((bitsOfSingle(size) >> 23) - 127, 126));
}

function twoTo(power: number): number {
  'use kernel';
  return singleFromBits((power + 127) << 23);
}
