/**
 * What a Barnes-Hut tree holds. A *source* is a body as the others feel it. Its position is a `coarse` float and the
 * `fine` rest, so a separation keeps its digits wherever the two bodies are. A node stands in for its sources by their
 * mass, centre of mass and second moments.
 */

import { LINKS, treeBuilder } from '../../collections/octree/nodes.ts';
import { i32, real, struct, type Value } from '../../data/schema.ts';
import { type Vec3, vec3 } from '../../data/vector.ts';
import { greater, lesser } from '../../math/extremes.ts';

const PLACE = { coarse: vec3, fine: vec3 };

export interface Place {
  readonly coarse: Vec3;
  readonly fine: Vec3;
}

/** `index` is where it came before the sort. */
export const Source = struct({ ...PLACE, mass: real, index: i32 });
export type Source = Value<typeof Source>;

/** A symmetric tensor: `diagonal` has xx, yy and zz, and `mixed` has yz, zx and xy. */
const TENSOR = { diagonal: vec3, mixed: vec3 };

/** The place is the centre of mass, and the moments are about it. `low` and `high` bound the sources, from `coarse`. */
const Moments = struct({ ...PLACE, mass: real, ...TENSOR, low: vec3, high: vec3 });
type Moments = Value<typeof Moments>;

/**
 * Its tensor is three times the second moments. With b the way from its centre to the furthest corner of its box,
 * `size` is b², and `roughness` is (M b³)^(2/5): the first term that it leaves out pulls with about M b³ / r⁵.
 */
export const Node = struct({ ...LINKS, ...PLACE, mass: real, ...TENSOR, size: real, roughness: real });
export type Node = Value<typeof Node>;

const ZERO = vec3(0, 0, 0);

/** The vector from `b` to `a`. */
export function between(a: Place, b: Place): Vec3 {
  'use kernel';
  return a.coarse.sub(b.coarse).add(a.fine.sub(b.fine));
}

export const buildTree = treeBuilder({
  Point: Source as never,
  Summary: Moments,
  Node,
  leafSize: 16,
  halfway(a: Source, b: Source) {
    'use kernel';
    return between(a, b).mul(0.5);
  },
  summaryOf({ coarse, fine, mass }: Source): Moments {
    'use kernel';
    return { coarse, fine, mass, diagonal: ZERO, mixed: ZERO, low: fine, high: fine };
  },
  merge(a: Moments, b: Moments): Moments {
    'use kernel';
    const [mass, shift, gap] = [a.mass + b.mass, b.coarse.sub(a.coarse), between(b, a)];
    const share = mass > 0 ? b.mass / mass : 0;
    const lever = gap.mul(a.mass * share);
    return {
      coarse: a.coarse,
      fine: a.fine.add(gap.mul(share)),
      mass,
      diagonal: a.diagonal.add(b.diagonal).add(lever.mul(gap)),
      mixed: a.mixed.add(b.mixed).add(vec3(lever.y * gap.z, lever.z * gap.x, lever.x * gap.y)),
      low: a.low.combine(b.low.add(shift), lesser),
      high: a.high.combine(b.high.add(shift), greater),
    };
  },
  describe(node: Node, { coarse, fine, mass, diagonal, mixed, low, high }: Moments) {
    'use kernel';
    [node.coarse, node.fine, node.mass] = [coarse, fine, mass];
    [node.diagonal, node.mixed] = [diagonal.mul(3), mixed.mul(3)];
    const size = fine.sub(low).combine(high.sub(fine), greater).lengthSquared();
    // The moments of a larger node may have overflowed, so it is always opened.
    node.size = size < 2 ** 90 ? size : Infinity;
    node.roughness = (mass * size * Math.sqrt(size)) ** 0.4;
  },
});
