// Shapes behind an interface of the user's own, written in the plain way.
import { defineInterface, input, kernel, method, output, real, type Vec3, vec3 } from 'tilework';

export const Shape = defineInterface({ distance: method([vec3], real) });

class Sphere extends Shape.implement({ center: vec3, radius: real }) {
  distance(p: Vec3): number {
    'use kernel';
    return p.sub(this.center).length() - this.radius;
  }
}

class Plane extends Shape.implement({ origin: vec3, normal: vec3 }) {
  distance(p: Vec3): number {
    'use kernel';
    return p.sub(this.origin).dot(this.normal);
  }
}

export class Box extends Shape.implement({ center: vec3, half: vec3 }) {
  distance(p: Vec3): number {
    'use kernel';
    const beyond = p.sub(this.center).abs().sub(this.half);
    return beyond.max(0).length() + Math.min(Math.max(beyond.x, beyond.y, beyond.z), 0);
  }
}

class Cylinder extends Shape.implement({ center: vec3, axis: vec3, radius: real }) {
  distance(p: Vec3): number {
    'use kernel';
    const offset = p.sub(this.center);
    return offset.sub(this.axis.mul(offset.dot(this.axis))).length() - this.radius;
  }
}

/** From a row of the table that Numba reads: the kind, a point, a direction or half sizes, and a radius. */
export function shapeFrom([kind, x, y, z, u, v, w, radius]: readonly number[]): Sphere | Plane | Box | Cylinder {
  const [center, vector] = [vec3(x, y, z), vec3(u, v, w)];
  if (kind === 0) return new Sphere({ center, radius });
  if (kind === 1) return new Plane({ origin: center, normal: vector });
  return kind === 2 ? new Box({ center, half: vector }) : new Cylinder({ center, axis: vector, radius });
}

export const nearest = kernel(
  { shapes: input(Shape), points: input(vec3), distances: output(real) },
  (i, { shapes, points, distances }) => {
    'use kernel';
    const p = points[i];
    let least = Infinity;
    for (const shape of shapes) least = Math.min(least, shape.distance(p));
    distances[i] = least;
  },
);

/** Enough calls for each point that memory's speed hides nothing. */
const STEPS = 16;

export const marchBound = kernel(
  { shape: Shape, points: input(vec3), distances: output(real) },
  (i, { shape, points, distances }) => {
    'use kernel';
    let total = 0;
    for (let step = 0; step < STEPS; step++) total += shape.distance(points[i].add(0.1 * step));
    distances[i] = total;
  },
);

export const marchInline = kernel(
  { center: vec3, half: vec3, points: input(vec3), distances: output(real) },
  (i, { center, half, points, distances }) => {
    'use kernel';
    let total = 0;
    for (let step = 0; step < STEPS; step++) {
      const beyond = points[i]
        .add(0.1 * step)
        .sub(center)
        .abs()
        .sub(half);
      total += beyond.max(0).length() + Math.min(Math.max(beyond.x, beyond.y, beyond.z), 0);
    }
    distances[i] = total;
  },
);
