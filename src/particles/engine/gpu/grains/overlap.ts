/**
 * How two grains lie, to twice an f32's digits. Stiff grains overlap by a millionth of their size, which is about what
 * an f32 separation is rounded by.
 */

import { real, type Value } from '../../../../data/schema.ts';
import type { Vec3 } from '../../../../data/vector.ts';
import { exactSum, type Wide, wideProduct, wideSum } from '../../../../math/wide.ts';
import { byAxis, minus, vectorBy, wideTicksOf } from '../fixed.ts';
import type { Rulers } from '../ruler.ts';
import type { Slot } from '../schemas.ts';

/** `shift` is added to the separation of the nearest images. The overlap means something only for spheres. */
export function geometryOf(
  self: Slot,
  other: Slot,
  shift: Vec3,
  rulers: Value<typeof Rulers>,
  spheres: boolean,
): { separation: Vec3; overlap: number } {
  'use kernel';
  const wide = byAxis((axis) => {
    const ticks = wideTicksOf(minus(self.position[axis], other.position[axis]));
    return wideSum(wideProduct(ticks, [rulers[axis].tick, rulers[axis].tickRest]), [shift[axis], 0]);
  });
  const separation = vectorBy((axis) => wide[axis][0] + wide[axis][1]);
  if (!spheres) return { separation, overlap: 0 };
  const [radii, rest] = exactSum(self.traits.radius, other.traits.radius);
  const square = (length: Wide): Wide => wideProduct(length, length);
  const [touching, touchingRest] = square([radii, rest + self.radiusRest + other.radiusRest]);
  const [apart, apartRest] = wideSum(wideSum(square(wide.x), square(wide.y)), square(wide.z));
  const [excess, excessRest] = exactSum(touching, -apart);
  return {
    separation,
    overlap: real(excess + (excessRest + touchingRest - apartRest)) / (radii + separation.length()),
  };
}
