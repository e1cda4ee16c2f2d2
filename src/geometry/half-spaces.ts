/** The distance to a convex polyhedron, which is all that lies behind each of some planes. */

import { vec3 } from '../data/vector.ts';
import { epsilon, type Separation } from './face.ts';

/**
 * `planeAt` gives a point's separation from each plane, and the point is in front of at least one. The distance is
 * infinite where opposite planes leave no room between them.
 *
 * The method is Seidel's (1991): if the answer for the planes so far lies in front of the next, the new answer lies on
 * that plane, and the search goes on with one dimension less.
 */
export function separationFromHalfSpaces(count: number, planeAt: (index: number) => Separation): Separation {
  'use kernel';
  const tolerance = 16 * epsilon();
  // From the answer to the point.
  let offset = vec3(0, 0, 0);
  let isEmpty = false;
  const heightOver = ({ distance, normal }: Separation): number => distance - normal.dot(offset);
  const excludes = (plane: Separation): boolean => heightOver(plane) > tolerance * offset.abs().sum();
  for (let i = 0; i < count; i++) {
    const first = planeAt(i);
    if (!excludes(first)) continue;
    offset = first.normal.mul(first.distance);
    for (let j = 0; j < i; j++) {
      const second = planeAt(j);
      if (!excludes(second)) continue;
      const edge = first.normal.cross(second.normal);
      const cosine = first.normal.dot(second.normal);
      if (edge.lengthSquared() < tolerance) {
        isEmpty ||= cosine < 0;
        continue;
      }
      const across = (second.distance - cosine * first.distance) / edge.lengthSquared();
      offset = first.normal.mul(first.distance).add(edge.cross(first.normal).mul(across));
      for (let k = 0; k < j; k++) {
        const third = planeAt(k);
        const slope = third.normal.dot(edge);
        if (excludes(third) && Math.abs(slope) > tolerance) offset = offset.add(edge.mul(heightOver(third) / slope));
      }
    }
  }
  return { distance: isEmpty ? Infinity : offset.length(), normal: offset.normalize() };
}
