/** Finds the places at which a ball touches a shape. */

import type { Vec3 } from '../data/vector.ts';
import { type Face, NO_FACE, roundingAt } from './face.ts';
import type { Shape } from './implicit-function.ts';

/** Faces whose normals have a cosine this near to 1, or 2.6° apart, count as one. */
const FLAT = 1e-3;

/**
 * Calls `visit` for each separate face of a shape that is nearer than `reach` to a point outside it. A face keeps its
 * key from call to call. This is a kernel function.
 *
 * @example
 * forEachFace(wall, position, radius, time, (key, { distance, normal }) => {
 *   force = force.add(normal.mul(stiffness * (radius - distance)));
 * });
 */
export function forEachFace(
  shape: Shape,
  point: Vec3,
  reach: number,
  time: number,
  visit: (key: number, face: Face) => void,
): void {
  'use kernel';
  const count = shape.faceCount(false);
  for (let key = 0; key < count; key++) {
    let face = NO_FACE;
    let touches = true;
    // One call serves a face and its rivals. The code is half as long, and two faces round alike in both their turns.
    for (let ahead = 0; touches && ahead < count; ahead++) {
      const other = key + ahead < count ? key + ahead : key + ahead - count;
      const found = shape.face(other, point, time, false, reach);
      if (ahead === 0) face = found;
      touches = ahead === 0 ? found.distance < reach : !hides(found, face, other < key, roundingAt(point));
    }
    if (touches) visit(key, face);
  }
}

/**
 * Where parts of a shape overlap or abut, one surface belongs to several faces, and a seam looks like an edge. So a
 * nearer face hides another whose point of contact is not in front of it. Of two that coincide, the first stays.
 */
function hides(rival: Face, face: Face, isFirst: boolean, rounding: number): boolean {
  'use kernel';
  const cosine = rival.normal.dot(face.normal);
  const size = Math.min(Math.abs(face.distance), Math.abs(rival.distance));
  const lead = face.distance - rival.distance;
  if (lead === 0 || (cosine > 1 - FLAT * FLAT && Math.abs(lead) <= rounding + 1e-6 * size))
    return isFirst && cosine > 1 - FLAT;
  return lead > 0 && rival.distance - face.distance * cosine <= FLAT * size + rounding;
}
