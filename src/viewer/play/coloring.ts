/** Turns a field into one number for each particle, the fourth of its four in a snapshot, and says what they mean. */

import type { Coloring } from '../feed.ts';

const MOST_LISTED = 16;
/** Categories beyond these are drawn, and not listed. */
const SEEN = new Uint8Array(1024);
/** A scale ends this many standard deviations from the mean, so that one fast particle does not dull the rest. */
const DEVIATIONS = 2.5;
/** A scale stays until an end is off by this share of its length, so that colours and labels do not flicker. */
const SLACK = 0.15;

export interface ColorSource {
  readonly field: string;
  readonly values: ArrayLike<number>;
  readonly count: number;
  readonly species?: readonly string[];
}

export function colorParticles(source: ColorSource, particles: Float32Array, before?: Coloring): Coloring {
  return source.field === 'type' || source.field === 'tile'
    ? byCategory(source, particles)
    : byScale(source, particles, before);
}

function byCategory({ field, values, count, species }: ColorSource, particles: Float32Array): Coloring {
  const first = field === 'type' ? 1 : 0;
  let hasMore = false;
  SEEN.fill(0);
  for (let row = 0; row < count; row++) {
    particles[4 * row + 3] = values[row] - first;
    if (values[row] < SEEN.length) SEEN[values[row]] = 1;
    else hasMore = true;
  }
  const categories = [];
  for (let value = SEEN.indexOf(1); value >= 0; value = SEEN.indexOf(1, value + 1)) {
    const color = value - first;
    if (categories.length === MOST_LISTED) return { kind: 'categories', field, categories, hasMore: true };
    categories.push({ color, name: (field === 'type' && species?.[color]) || String(value) });
  }
  return { kind: 'categories', field, categories, hasMore };
}

function byScale({ field, values, count }: ColorSource, particles: Float32Array, before?: Coloring): Coloring {
  const width = values.length / count || 1;
  let [least, most, sum, squares, counted] = [Infinity, -Infinity, 0, 0, 0];
  let origin = Number.NaN;
  for (let row = 0; row < count; row++) {
    let value = values[row];
    if (width > 1) {
      value = 0;
      for (let at = row * width; at < (row + 1) * width; at++) value += values[at] * values[at];
      value = Math.sqrt(value);
    }
    particles[4 * row + 3] = value;
    if (!Number.isFinite(value)) continue;
    // Sums about the first value keep their digits where the spread is small.
    if (counted++ === 0) origin = value;
    if (value < least) least = value;
    if (value > most) most = value;
    sum += value - origin;
    squares += (value - origin) ** 2;
  }
  const mean = origin + sum / counted;
  const reach = DEVIATIONS * Math.sqrt(Math.max(0, squares / counted - (sum / counted) ** 2));
  const [low, high] = counted > 0 ? [Math.max(least, mean - reach), Math.min(most, mean + reach)] : [0, 0];
  const isNear = (end: number, to: number): boolean => Math.abs(end - to) <= SLACK * (high - low);
  if (before?.kind === 'scale' && before.field === field && isNear(before.low, low) && isNear(before.high, high))
    return before;
  return { kind: 'scale', field, isMagnitude: width > 1, low, high };
}
