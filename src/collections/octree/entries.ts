/**
 * What an octree's buffer holds. Entry `k` has the `k`th point along the curve, and also node `k`. Nothing in it is an
 * address, so a copy of the buffer is the same tree.
 */

import type { ReadonlyElements } from '../../data/access.ts';
import { i32, type ReadonlyValue, struct } from '../../data/schema.ts';
import { type Vec2, type Vec3, vec2, vec3 } from '../../data/vector.ts';
import { LINKS, type Links } from './nodes.ts';

/** `index` is where the point is in the buffer that the tree was built from. `least` is the node's lowest index. */
const entryOf = <V extends typeof vec2 | typeof vec3>(vector: V) =>
  struct({ position: vector, index: i32, ...LINKS, low: vector, high: vector, least: i32 });

export const Octree = entryOf(vec3);
export const Quadtree = entryOf(vec2);

export type Entry = ReadonlyValue<typeof Octree>;

/** A tree as a kernel sees it. */
export type TreeOf<V extends Vec2 | Vec3> = ReadonlyElements<
  Links & Readonly<Record<'position' | 'low' | 'high', V>> & Readonly<Record<'index' | 'least', number>>
>;

/** The index of a point that is left out, and the least index of a node of only such points. */
export const ABSENT = 2 ** 31 - 1;
