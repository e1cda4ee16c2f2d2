/**
 * Two-word fixed point, for a device with no f64. A *fixed* number is a 64-bit integer that wraps. Its high word counts
 * whole *ticks*, and its low word 2⁻³² of a tick. Sums of them are exact, whatever a GPU does to floats.
 */

import { i32, real, type Schema, type StructSchema, struct, type Value } from '../../../data/schema.ts';
import { type Vec3, vec3 } from '../../../data/vector.ts';
import { exactSum, type Wide, wideSum } from '../../../math/wide.ts';
import type { Axis } from '../../../tiles/space.ts';

export const Fixed = struct({ high: i32, low: i32 });

export type Fixed = Readonly<Value<typeof Fixed>>;

export type ByAxis<T> = Readonly<Record<Axis, T>>;

/** The ticks in all of a fixed number's range. */
export const TURN = 2 ** 32;

const SIGN = -(2 ** 31);

export function threeOf<S extends Schema>(schema: S): StructSchema<Record<Axis, S>> {
  return struct({ x: schema, y: schema, z: schema });
}

export function byAxis<T>(of: (axis: Axis, index: number) => T): ByAxis<T> {
  'use kernel';
  return { x: of('x', 0), y: of('y', 1), z: of('z', 2) };
}

export function vectorBy(of: (axis: Axis, index: number) => number): Vec3 {
  'use kernel';
  return vec3(of('x', 0), of('y', 1), of('z', 2));
}

/** Rounds toward zero, so opposite numbers stay opposite. `ticks` must be below 2³¹ in size. */
export function fixedOf(ticks: number): Fixed {
  'use kernel';
  const whole = ticks | 0;
  const rest = ((ticks - whole) * 2 ** 31) | 0;
  return { high: (whole + (rest >> 31)) | 0, low: rest << 1 };
}

/** The low word is taken as signed, so a small negative number keeps its digits. */
export function ticksOf({ high, low }: Fixed): number {
  'use kernel';
  return real(high) - real(low >> 31) + real(low) / TURN;
}

/** Three runs of its bits each fit an f32. */
export function wideTicksOf({ high, low }: Fixed): Wide {
  'use kernel';
  const middle = ((high & 255) << 16) | (low >>> 16);
  return wideSum(exactSum(real(high & -256), real(middle) / 2 ** 16), [real(low & 65535) / TURN, 0]);
}

export function minus(a: Fixed, b: Fixed): Fixed {
  'use kernel';
  return { high: (a.high - b.high - Number(isLower(a.low, b.low))) | 0, low: (a.low - b.low) | 0 };
}

export function plus(a: Fixed, b: Fixed): Fixed {
  'use kernel';
  const low = (a.low + b.low) | 0;
  return { high: (a.high + b.high + Number(isLower(low, a.low))) | 0, low };
}

/** Compares two numbers as unsigned. */
export function precedes(a: Fixed, b: Fixed): boolean {
  'use kernel';
  return a.high === b.high ? isLower(a.low, b.low) : isLower(a.high, b.high);
}

/** Multiplies by any whole power of two. */
export function shifted({ high, low }: Fixed, power: number): Fixed {
  'use kernel';
  if (power >= 32) return { high: power < 64 ? low << (power - 32) : 0, low: 0 };
  if (power >= 0) return { high: (high << power) | ((low >>> 1) >>> (31 - power)), low: low << power };
  if (power > -32) return { high: high >> -power, low: (low >>> -power) | (high << (32 + power)) };
  return { high: high >> 31, low: high >> Math.min(-32 - power, 31) };
}

function isLower(a: number, b: number): boolean {
  'use kernel';
  return (a ^ SIGN) < (b ^ SIGN);
}
