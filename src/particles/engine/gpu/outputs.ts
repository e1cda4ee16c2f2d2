/** What a renderer wants of the bodies, in id order: their positions, and their tiles. */

import { input, scatter } from '../../../data/access.ts';
import { i32, struct, type Value } from '../../../data/schema.ts';
import { vec3 } from '../../../data/vector.ts';
import { kernel } from '../../../program/kernel.ts';
import type { Partition } from '../../../tiles/partition.ts';
import { AXES } from '../../../tiles/space.ts';
import { type ByAxis, byAxis, Fixed, plus, precedes } from './fixed.ts';
import { positionOf, type Ruler, Rulers } from './ruler.ts';
import { type BodySchema, pointOf } from './schemas.ts';

/** A cut of a partition, at a height above the lower end of its axis. */
export const Cut = struct({ axis: i32, height: Fixed, below: i32, above: i32 });

export function cutsOf({ cuts }: Partition, rulers: ByAxis<Ruler>): Value<typeof Cut>[] {
  return cuts.map((cut) => {
    const ruler = rulers[AXES[cut.axis]];
    // On an open axis, the particles may have left a cut far behind.
    const far = ruler.open ? 2 ** 30 * ruler.tick : Infinity;
    const at = Math.max(ruler.zero - far, Math.min(cut.at, ruler.zero + far));
    return { ...cut, height: heightOf(positionOf(at, ruler), ruler) };
  });
}

export function outputting(Body: BodySchema) {
  const shared = { bodies: input(Body), rulers: Rulers };
  const publish = kernel({ ...shared, points: scatter(vec3) }, (i, { bodies, rulers, points }) => {
    'use kernel';
    points[bodies[i].row] = pointOf(bodies[i], rulers);
  });
  const locate = kernel({ ...shared, cuts: input(Cut), tiles: scatter(i32) }, (i, { bodies, rulers, cuts, tiles }) => {
    'use kernel';
    const { x, y, z } = byAxis((axis) => heightOf(bodies[i].position[axis], rulers[axis]));
    let node = cuts.length - 1;
    while (node >= 0) {
      const { axis, height, below, above } = cuts[node];
      node = precedes(axis === 0 ? x : axis === 1 ? y : z, height) ? below : above;
    }
    tiles[bodies[i].row] = ~node;
  });
  return { publish, locate };
}

function heightOf(position: Fixed, { last }: Ruler): Fixed {
  'use kernel';
  return plus(position, { high: ~last.high, low: ~last.low });
}
