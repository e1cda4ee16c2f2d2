/**
 * Turns a contour into what a page draws. Marching cubes bevels a sharp edge, so a triangle whose normals disagree is split
 * where its corners' tangent planes meet. Those *creases* are drawn as lines too, as is the rim of a shape that is cut off.
 */

import { mat3 } from '../../data/matrix.ts';
import { type Vec3, vec3 } from '../../data/vector.ts';
import type { Mesh } from '../../geometry/filters/contour.ts';
import { type Surface, VERTEX_WIDTH } from '../feed.ts';
import { boundsOf, type Placement } from './placement.ts';

/** Normals whose cosine is less than this lie on two sides of a crease. */
const SMOOTH = 0.9;

interface Corner {
  readonly point: Vec3;
  readonly normal: Vec3;
}

/** `toOwn` takes a point of the scene to where it was on the shape before any motion. */
export function surfaceOf(
  { positions, normals, indices }: Mesh,
  placement: Placement,
  toOwn: (point: Vec3) => Vec3,
): Surface {
  const [vertices, triangles, lines]: number[][] = [[], [], []];
  const vertexAt = ({ x, y, z }: Vec3, normal: Vec3): number => {
    const own = toOwn(vec3(x, y, z));
    vertices.push(
      ...placement.toView([x, y, z]),
      normal.x,
      normal.y,
      normal.z,
      ...placement.toView([own.x, own.y, own.z]),
    );
    return vertices.length / VERTEX_WIDTH - 1;
  };
  const corners: Corner[] = [];
  for (let at = 0; at < positions.length; at += 3) {
    const normal = vec3(normals[at], normals[at + 1], normals[at + 2]);
    const point = vec3(positions[at], positions[at + 1], positions[at + 2]);
    corners.push({ point, normal });
    vertexAt(point, normal);
  }

  // An edge that only one triangle has is on the rim.
  const unpaired = new Map<number, number[]>();
  const outermost = outermostOf(positions);
  for (let at = 0; at < indices.length; at += 3) {
    const own = [indices[at], indices[at + 1], indices[at + 2]];
    const [a, b, c] = own.map((index) => corners[index]);
    const creases = [creaseOf(a, b), creaseOf(b, c), creaseOf(c, a)];
    for (const [k, from] of own.entries()) {
      const to = own[(k + 1) % 3];
      if (!outermost[from] || !outermost[to] || unpaired.delete(to * corners.length + from)) continue;
      const crease = creases[k];
      const middle = crease ? Array<number>(2).fill(vertexAt(crease, a.normal)) : [];
      unpaired.set(from * corners.length + to, [from, ...middle, to]);
    }
    const found = creases.filter((crease) => crease !== undefined);
    if (found.length < 2) {
      triangles.push(...own);
      continue;
    }
    const middle = found.reduce((sum, crease) => sum.add(crease)).div(found.length);
    const hub = found.length === 3 ? (apexOf(a, b, c) ?? middle) : middle;
    for (const [k, from] of own.entries()) {
      const [crease, to] = [creases[k], own[(k + 1) % 3]];
      const [before, after] = [corners[from].normal, corners[to].normal];
      const start = vertexAt(hub, before);
      if (!crease) {
        triangles.push(start, from, to);
        continue;
      }
      const end = vertexAt(crease, before);
      triangles.push(start, from, end, vertexAt(hub, after), vertexAt(crease, after), to);
      lines.push(start, end);
    }
  }
  for (const ends of unpaired.values()) lines.push(...ends);
  return {
    vertices: Float32Array.from(vertices),
    triangles: Uint32Array.from(triangles),
    lines: Uint32Array.from(lines),
  };
}

/** Marks the vertices that are on the mesh's bounds, which are the only ones that its rim can have. */
function outermostOf(positions: Mesh['positions']): Uint8Array {
  const marks = new Uint8Array(positions.length / 3);
  const bounds = boundsOf(positions);
  for (let at = 0; bounds && at < positions.length; at++)
    if (positions[at] === bounds.low[at % 3] || positions[at] === bounds.high[at % 3]) marks[Math.floor(at / 3)] = 1;
  return marks;
}

/** The point of both tangent planes that is nearest to the edge's middle. */
function creaseOf(a: Corner, b: Corner): Vec3 | undefined {
  if (a.normal.dot(b.normal) >= SMOOTH) return undefined;
  const middle = a.point.add(b.point).div(2);
  return apexOf(a, b, { point: middle, normal: a.normal.cross(b.normal).normalize() }) ?? middle;
}

/** Where three tangent planes meet, unless that is too far off to be a corner of this surface. */
function apexOf(a: Corner, b: Corner, c: Corner): Vec3 | undefined {
  const [toB, toC] = [b.point.sub(a.point), c.point.sub(a.point)];
  const offset = mat3(a.normal, b.normal, c.normal)
    .inverse()
    .mul(vec3(0, toB.dot(b.normal), toC.dot(c.normal)));
  return offset.length() <= 3 * Math.max(toB.length(), toC.length()) ? a.point.add(offset) : undefined;
}
