/**
 * The queries, as kernel functions. They need no stack, since each node says where to go on. The way to a box rounds
 * as the way to a point does, so a box is never further than a point in it, and the results are those of brute force.
 */

import { inSomeLane } from '../../compiler/intrinsics.ts';
import type { Vec2, Vec3 } from '../../data/vector.ts';
import { greater, lesser } from '../../math/extremes.ts';
import { ABSENT, type Entry, type TreeOf } from './entries.ts';

export interface Neighbour {
  /** It is -1 where the tree has too few points. */
  readonly index: number;
  readonly distanceSquared: number;
}

/** The list of neighbours lives in registers. */
export const MOST_NEIGHBOURS = 64;

/** The queries are typed for a quadtree as for an octree. */
type Tree = TreeOf<Vec3>;

/**
 * Visits the points that are at most `radius` from `center`, in the order of the tree.
 *
 * @example
 * forEachWithin(tree, probes[i], 0.5, (index) => { total += masses[index]; });
 */
export function forEachWithin<V extends Vec2 | Vec3>(
  tree: TreeOf<V>,
  center: NoInfer<V>,
  radius: number,
  visit: (index: number, distanceSquared: number, position: V) => void,
): void {
  'use kernel';
  const [entries, point] = [tree as Tree, center as Vec3];
  const most = radius >= 0 ? radius * radius : -1;
  const reaches = (node: Entry): boolean => squareToBox(point, node) <= most;
  forEachPoint(entries, reaches, (k) => {
    const { position, index } = entries[k];
    const square = point.sub(position).lengthSquared();
    if (square <= most && index !== ABSENT) visit(index, square, position as V);
  });
}

/**
 * The `count` points that are nearest to `center`, the nearest first. Of two as near, the lower index comes first.
 * `count` must be known while compiling.
 *
 * @example
 * for (const { index, distanceSquared } of nearest(tree, probes[i], 8)) { ... }
 */
export function nearest<V extends Vec2 | Vec3>(tree: TreeOf<V>, center: NoInfer<V>, count: number): Neighbour[] {
  'use kernel';
  const [entries, point] = [tree as Tree, center as Vec3];
  let at = 0;
  for (let down = entries[0].down; down !== 0; down = entries[at].down)
    at = squareToBox(point, entries[down + 1]) < squareToBox(point, entries[down]) ? down + 1 : down;
  return searchAround(entries, point, count, (entries[at].from + entries[at].to) >> 1, false);
}

/**
 * It starts with the points around `place` on the curve, which bound the search. Where that is the point's `own` place,
 * the point is left out, and the lanes walk as one: they hold neighbours on the curve, and so meet much the same nodes.
 */
export function searchAround(tree: Tree, point: Vec3, count: number, place: number, own: boolean): Neighbour[] {
  'use kernel';
  if (!(count >= 1 && count <= MOST_NEIGHBOURS))
    throw new Error(`a search finds from 1 to ${MOST_NEIGHBOURS} neighbours, not ${count}`);
  const agreed = (condition: boolean): boolean => (own ? inSomeLane(condition) : condition);
  const squares: number[] = Array(count).fill(Infinity);
  const indices: number[] = Array(count).fill(ABSENT);
  const beats = (square: number, index: number, rank: number): boolean =>
    square < squares[rank] || (square === squares[rank] && index < indices[rank]);
  const offer = (k: number, wanted: boolean): void => {
    const [square, { index }] = [point.sub(tree[k].position).lengthSquared(), tree[k]];
    const enters = wanted && index !== ABSENT && beats(square, index, count - 1);
    if (!inSomeLane(enters)) return;
    const ahead = squares.map((_, rank) => enters && beats(square, index, rank));
    // From the last rank up, so that each takes the one before it while that is still there.
    ahead.forEach((_, fromLast) => {
      const rank = count - 1 - fromLast;
      const shifts = rank > 0 && ahead[rank - 1];
      squares[rank] = shifts ? squares[rank - 1] : ahead[rank] ? square : squares[rank];
      indices[rank] = shifts ? indices[rank - 1] : ahead[rank] ? index : indices[rank];
    });
  };

  const [reach, total] = [count + 2, tree[0].to];
  for (let step = -reach; step <= reach; step++) {
    const k = place + step;
    if (k >= 0 && k < total) offer(k, !own || step !== 0);
  }
  forEachPoint(
    tree,
    (node) => agreed(beats(squareToBox(point, node), node.least, count - 1)),
    (k) => offer(k, Math.abs(k - place) > reach),
  );
  return indices.map((index, rank) => ({ index: index === ABSENT ? -1 : index, distanceSquared: squares[rank] }));
}

/** Visits the places of the points in the leaves that `enters` lets it reach. The lanes find a leaf each, and then visit. */
function forEachPoint(tree: Tree, enters: (node: Entry) => boolean, visit: (k: number) => void): void {
  'use kernel';
  let at = 0;
  do {
    let leaf = -1;
    do {
      const [inside, { down, skip }] = [enters(tree[at]) && tree[at].least !== ABSENT, tree[at]];
      if (inside && down === 0) leaf = at;
      at = inside && down !== 0 ? down : skip;
    } while (leaf < 0 && at !== 0);
    if (leaf < 0) break;
    const { from, to } = tree[leaf];
    for (let k = from; k < to; k++) visit(k);
  } while (at !== 0);
}

function squareToBox(point: Vec3, { low, high }: Entry): number {
  'use kernel';
  return point.sub(point.combine(low, greater).combine(high, lesser)).lengthSquared();
}
