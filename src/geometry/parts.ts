/**
 * The faces of a shape that is made of *parts*. From one side the parts' solids *join*, as a union's do from outside,
 * and each face of a part is a face of the whole. From the other side they *meet*, and each face of a part is trimmed
 * by the other parts. Either way, face `k` of part `i` has the key `k * count + i`.
 */

import { real } from '../data/schema.ts';
import type { Vec3 } from '../data/vector.ts';
import { epsilon, type Face, NEAREST, NO_FACE, roundingAt, type Separation } from './face.ts';
import { separationFromHalfSpaces } from './half-spaces.ts';
import type { Shape } from './implicit-function.ts';

export interface Parts {
  readonly count: number;
  readonly meet: boolean;
  faceCount(part: number): number;
  face(part: number, key: number, point: Vec3, reach: number): Face;
}

const MOST_PASSES = 8;
const FAR_BEHIND: Face = Object.freeze({ ...NO_FACE, distance: -Infinity });

export function faceCountOf(parts: Parts): number {
  'use kernel';
  let most = 1;
  for (let part = 0; part < parts.count; part++) most = Math.max(most, parts.faceCount(part));
  return parts.meet && most === 1 ? 1 : Math.imul(most, parts.count);
}

/**
 * Where parts meet, each is replaced by a tangent plane, and the nearest point behind those says where to take the
 * next tangents. One pass is exact where the surfaces are straight across an edge, as at the lip of a drilled hole.
 */
export function faceOf(parts: Parts, key: number, point: Vec3, reach: number): Face {
  'use kernel';
  const { count, meet } = parts;
  const isWhole = key === NEAREST || (meet && faceCountOf(parts) === 1);
  const owner = isWhole ? NEAREST : key % count;
  const ownKey = (key / count) | 0;
  const [from, to] = meet || isWhole ? [0, count] : [owner, owner + 1];
  let othersHaveCreases = false;
  for (let part = from; !isWhole && part < to; part++) {
    const faces = parts.faceCount(part);
    if (part !== owner) othersHaveCreases ||= faces > 1;
    else if (ownKey >= faces || (meet && faces === 1)) return NO_FACE;
  }
  let found = NO_FACE;
  let probe = point;
  // A probe stops short, since on a part's own edge its normal would not be defined.
  const probeAt = ({ distance, normal }: Separation): Vec3 =>
    point.sub(normal.mul(distance * (1 - 2 * Math.cbrt(epsilon()))));
  // One call of `parts.face` serves every case, since each call is a copy of all the parts' code.
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    let first = FAR_BEHIND;
    let second = FAR_BEHIND;
    let third = FAR_BEHIND;
    let own = FAR_BEHIND;
    for (let part = from; part < to; part++) {
      const face = parts.face(part, part === owner ? ownKey : NEAREST, probe, reach);
      if (part === owner) own = face;
      if (!meet) found = face.distance < found.distance ? face : found;
      else if (face.distance > third.distance) {
        third = face.distance > second.distance ? second : face;
        second = face.distance > first.distance ? first : face.distance > second.distance ? face : second;
        first = face.distance > first.distance ? face : first;
      }
    }
    if (!meet) return found;
    if (first.distance === Infinity || (pass === 0 && (first.distance <= 0 || first.distance >= reach))) return first;
    const planeAt = (index: number): Separation => {
      const { distance, normal } = index === 0 ? first : index === 1 ? second : third;
      return { distance: distance + normal.dot(point.sub(probe)), normal };
    };
    // In a corner that parts share, another's face that is nearest to the point need not be the one beside this face.
    const isTrimmed =
      second.distance > first.distance * first.normal.dot(second.normal) || own.distance < first.distance;
    if (pass === 0 && othersHaveCreases && isTrimmed && own.distance > 0) {
      probe = probeAt(own);
      continue;
    }
    if (leaveNoRoom(planeAt(0), planeAt(1), point)) return NO_FACE;
    const { distance, normal } = separationFromHalfSpaces(Math.min(count, 3), planeAt);
    if (distance === Infinity) return NO_FACE;
    if (Math.abs(distance - found.distance) <= 64 * epsilon() * distance + roundingAt(point)) return found;
    // The last probe is the proof that there is any solid there.
    if (pass === MOST_PASSES - 1) return first.distance < 0.05 * found.distance ? found : NO_FACE;
    found = { distance, normal, velocity: first.velocity };
    probe = probeAt(found);
  }
  return found;
}

/** A cut that ends flush with a surface leaves no skin there. */
function leaveNoRoom(a: Separation, b: Separation, point: Vec3): boolean {
  'use kernel';
  const slack = roundingAt(point) + 64 * epsilon() * Math.abs(a.distance);
  return a.normal.add(b.normal).lengthSquared() < 16 * epsilon() && a.distance + b.distance >= -slack;
}

/** The separation from the nearest of a shape's faces. Where none is found, it is a first-order estimate. */
export function separationByFaces(shape: Shape, point: Vec3): Separation {
  'use kernel';
  const value = shape.value(point);
  const isInside = value < 0;
  let nearest = NO_FACE;
  for (let key = 0, count = shape.faceCount(isInside); key < count; key++) {
    const face = shape.face(key, point, 0, isInside, nearest.distance);
    if (face.distance < nearest.distance) nearest = face;
  }
  const sign = real(isInside ? -1 : 1);
  if (nearest.distance < Infinity) return { distance: sign * nearest.distance, normal: nearest.normal.mul(sign) };
  const gradient = shape.gradient(point);
  return { distance: value / gradient.length(), normal: gradient.normalize() };
}
