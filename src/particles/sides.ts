/** What happens to a particle at each side of the box. */

import * as v from 'valibot';
import { vec3 } from '../data/vector.ts';
import type { Box } from '../formats/frame.ts';
import { AXES, type Axis, type Region } from '../tiles/space.ts';

type Side = 'open' | 'reflecting';

/** The two sides on one axis: both alike, or the lower and the upper. */
export type AxisSides = 'periodic' | Side | readonly [Side, Side];

/** For all axes, or for each. An axis that is left out stays as the particles' box has it. */
export type Sides = 'periodic' | Side | { readonly [A in Axis]?: AxisSides };

const SIDE = v.picklist(['open', 'reflecting']);
const ALIKE = v.picklist(['periodic', 'open', 'reflecting']);
const ON_AXIS = v.optional(
  v.union([ALIKE, v.strictTuple([SIDE, SIDE])], "must be 'periodic', 'open', 'reflecting', or a pair of the last two"),
);

export const SidesOption: v.GenericSchema<Sides> = v.lazy((sides) =>
  typeof sides === 'object' ? v.strictObject({ x: ON_AXIS, y: ON_AXIS, z: ON_AXIS }) : ALIKE,
);

/** The box with these sides, and its *mirrors*: the region between the sides that reflect, if any does. */
export function withSides(box: Box | undefined, sides: Sides = {}): { box?: Box; mirrors?: Region } {
  const chosen = AXES.map((axis) => (typeof sides === 'string' ? sides : sides[axis]));
  const ends = chosen.map((side) => (typeof side === 'object' ? side : [side, side]));
  if (!box) {
    const needy = ends.flat().find((side) => side === 'periodic' || side === 'reflecting');
    if (needy) throw new TypeError(`a side can be ${needy} only if the particles have a box`);
    return {};
  }
  const { origin, vectors } = box;
  const corner = (end: number, open: number): Region['low'] => {
    const [x, y, z] = ends.map((pair, k) => (pair[end] === 'reflecting' ? origin[k] + end * vectors[k][k] : open));
    return vec3(x, y, z);
  };
  const [x, y, z] = chosen.map((side, k) => (side ? side === 'periodic' : box.periodic[k]));
  return {
    box: { ...box, periodic: [x, y, z] },
    mirrors: ends.flat().includes('reflecting') ? { low: corner(0, -Infinity), high: corner(1, Infinity) } : undefined,
  };
}

/** `positions` are flat, and `ids` name their rows. */
export function requireBetween({ low, high }: Region, positions: ArrayLike<number>, ids: ArrayLike<number>): void {
  for (let k = 0; k < positions.length; k++) {
    const axis = AXES[k % 3];
    if (positions[k] >= low[axis] && positions[k] <= high[axis]) continue;
    throw new RangeError(
      `particle ${ids[Math.floor(k / 3)]} is at ${axis} = ${positions[k]}, behind the reflecting side at ${positions[k] < low[axis] ? low[axis] : high[axis]}`,
    );
  }
}
