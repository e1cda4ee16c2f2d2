/** A GPU takes no f64 as an argument, so a time travels as the sum of two `real`s. */

import { f64, real, struct, type Value } from '../../data/schema.ts';

export const Time = struct({ high: real, low: real });

export function splitTime(time: number): Value<typeof Time> {
  const high = Math.fround(time);
  return { high, low: time - high };
}

export function joinTime({ high, low }: Value<typeof Time>): number {
  'use kernel';
  return f64(high) + f64(low);
}
