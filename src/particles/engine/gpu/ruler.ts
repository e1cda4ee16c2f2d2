/**
 * A *ruler* says what the fixed numbers along one axis mean. One turn of a position is the *span*. On a periodic axis
 * that is the box's edge, so wrapping is free. On an open axis it is a power of two, far longer than the particles
 * extend, and the host widens it before any gets near its ends. So to the search, every axis is periodic.
 * A tick of velocity moves a particle a power of two of ticks in a step, so a drift is a shift and a sum, and is exact.
 */

import { bool, i32, real, struct, type Value } from '../../../data/schema.ts';
import { wideProduct, wideSum } from '../../../math/wide.ts';
import { Fixed, fixedOf, plus, precedes, TURN, threeOf, ticksOf, wideTicksOf } from './fixed.ts';

export interface Range {
  /** The place that a position of 0 stands for. It is the origin where that is near, which keeps the most digits. */
  readonly zero: number;
  /** The lower end of the span. */
  readonly low: number;
  readonly span: number;
  readonly open: boolean;
}

export const Ruler = struct({
  zero: real,
  tick: real,
  /** What those two lose in rounding to f32s. */
  zeroRest: real,
  tickRest: real,
  /** The highest position, as an unsigned number. Those above it lie below `zero`. */
  last: Fixed,
  open: bool,
  velocityTick: real,
  /** The ticks of velocity that a unit of force over mass gives in half a step. */
  kick: real,
  /** A velocity times 2 to this power is a stride. */
  power: i32,
  /** The same as a factor, within an f32's range. */
  stride: real,
});

export type Ruler = Value<typeof Ruler>;

export const Rulers = threeOf(Ruler);

/** The most ticks that a velocity, or a position on an open axis, may have. No sum of two overflows. */
export const MOST_TICKS = 2 ** 29;

/** How many times further or faster the particles can get before a new range must be widened. */
const HEADROOM = { position: 8, velocity: 512 } as const;

/** A tick is never shorter, so that it and its inverse are normal f32s. */
const LEAST_TICK = 2 ** -100;

export function periodicRange(low: number, high: number): Range {
  return { zero: low <= 0 && high > 0 ? 0 : low, low, span: high - low, open: false };
}

/** A range for what lies from `least` to `greatest`, or within `margin` of that. */
export function openRange(least: number, greatest: number, margin: number): Range {
  const [middle, half] = [least / 2 + greatest / 2, greatest / 2 - least / 2 + margin];
  const zero = Math.abs(middle) > 4 * half ? middle : 0;
  const span = TURN * tickFor(HEADROOM.position * (Math.abs(middle - zero) + half), 1);
  return { zero, low: zero - span / 2, span, open: true };
}

/** Whether a range has room to spare for what lies from `least` to `greatest`. */
export function holds({ zero, span, open }: Range, least: number, greatest: number): boolean {
  return !open || Math.max(zero - least, greatest - zero) < ((MOST_TICKS / 2) * span) / TURN;
}

export function velocityTickFor({ span, open }: Range, speed: number, timestep: number, halfKick: number): number {
  const least = MOST_TICKS * LEAST_TICK * halfKick;
  return tickFor(Math.max(HEADROOM.velocity * speed, least), (open ? 1 : span) / timestep);
}

export function rulerOf(range: Range, velocityTick: number, timestep: number, halfKick: number): Ruler {
  const { zero, low, span, open } = range;
  const tick = span / TURN;
  const power = Math.round(Math.log2((velocityTick * timestep) / tick));
  return {
    zero,
    tick,
    zeroRest: zero - Math.fround(zero),
    tickRest: tick - Math.fround(tick),
    last: plus(positionOf(low, { zero, tick }), { high: -1, low: -1 }),
    open,
    velocityTick,
    kick: halfKick / velocityTick,
    power,
    stride: 2 ** Math.max(-100, Math.min(power, 100)),
  };
}

/** For the host. `coordinate` lies within the span. */
export function positionOf(coordinate: number, { zero, tick }: Pick<Ruler, 'zero' | 'tick'>): Fixed {
  const ticks = (coordinate - zero) / tick;
  return fixedOf(ticks - TURN * Math.round(ticks / TURN));
}

export function coordinateOf(position: Fixed, { zero, tick, last }: Ruler): number {
  'use kernel';
  return zero + (ticksOf(position) + turnsOf(position, last) * TURN) * tick;
}

/** What the f32 `coordinate` lacks of the position that it was worked out from. */
export function remainderOf(position: Fixed, coordinate: number, ruler: Ruler): number {
  'use kernel';
  const ticks = wideSum(wideTicksOf(position), [turnsOf(position, ruler.last) * TURN, 0]);
  const exact = wideSum(wideProduct(ticks, [ruler.tick, ruler.tickRest]), [ruler.zero, ruler.zeroRest]);
  return wideSum(exact, [-coordinate, 0])[0];
}

/** How many spans take a signed position into the box. */
function turnsOf(position: Fixed, last: Fixed): number {
  'use kernel';
  return real(Number(position.high < 0) - Number(precedes(last, position)));
}

/** The least power of two of `unit` in which `size` is at most `MOST_TICKS`. */
function tickFor(size: number, unit: number): number {
  return unit * 2 ** Math.ceil(Math.log2(Math.max(size / MOST_TICKS, LEAST_TICK) / unit));
}
