/** The shapes that planes bound. From inside, each plane is a face. */

import { array, type Fields, list, struct, type Value } from '../../data/schema.ts';
import { type Vec3, type Vec3Like, vec3 } from '../../data/vector.ts';
import { type Face, NEAREST, restingFace, type Separation, unitAlong } from '../face.ts';
import { separationFromHalfSpaces } from '../half-spaces.ts';
import type { Shape, ShapeClass } from '../implicit-function.ts';
import { type Given, primitive } from './bases.ts';
import { demand, keepChecking, requireDirection, requireFinite } from './checks.ts';

const Side = struct({ origin: vec3, normal: vec3 });
type Side = Value<typeof Side>;

const plane = { origin: vec3, direction: vec3 };
const box = { min: vec3, max: vec3 };
const polyhedron = { planes: list(Side) };

interface Turnable extends Shape {
  get normal(): Shape['normal'];
  set normal(direction: Vec3Like | Shape['normal']);
}

/**
 * All that lies behind a plane. As in VTK, its value is the distance times the length of the normal that it is given.
 * Since `normal` is a method of every shape, that vector is kept in the field `direction`.
 */
export class Plane extends (primitive(plane) as ShapeClass<typeof plane, Turnable>) {
  constructor(fields: Given<typeof Side.fields>) {
    if (!fields?.normal) throw new TypeError("new Plane takes { origin, normal }, and 'normal' is missing");
    const { normal, ...others } = fields;
    super({ ...others, direction: normal });
    keepChecking(this, () => {
      requireFinite(this, { origin: this.origin });
      requireDirection(this, 'normal', this.direction);
    });
  }

  override value(point: Vec3): number {
    'use kernel';
    return point.sub(this.origin).dot(this.direction);
  }

  override gradient(_point: Vec3): Vec3 {
    'use kernel';
    return this.direction;
  }

  override separation(point: Vec3): Separation {
    'use kernel';
    return separationFrom({ origin: this.origin, normal: this.direction }, point);
  }
}

// `plane.normal = vector` turns the plane, as any other shape's field would, and leaves the method.
const normalOfPlane: unknown = Reflect.get(Plane.prototype, 'normal');
Object.defineProperty(Plane.prototype, 'normal', {
  get: () => normalOfPlane,
  set(this: Plane, { x, y, z }: Vec3Like) {
    this.direction = vec3(x, y, z);
  },
});

/** Its sides are along the axes, and may be at infinity. From inside, the faces are low x, high x, low y and so on. */
export class Box extends primitive(box) {
  constructor(fields: Given<typeof box>) {
    super(fields);
    keepChecking(this, () => {
      for (const axis of ['x', 'y', 'z'] as const) {
        const [min, max] = [this.min[axis], this.max[axis]];
        demand(this, max - min >= 0, `min.${axis} (${min}) must be at most max.${axis} (${max})`);
      }
    });
  }

  override separation(point: Vec3): Separation {
    'use kernel';
    const [below, above] = [this.min.sub(point), point.sub(this.max)];
    const beyond = below.max(above);
    const signs = above.combine(below, (high, low) => (high >= low ? 1 : -1));
    const most = Math.max(beyond.x, beyond.y, beyond.z);
    const offset = beyond.max(0).mul(signs);
    const length = offset.length();
    if (length > 0) return { distance: length, normal: offset.div(length) };
    return { distance: most, normal: unitAlong(beyond.x === most ? 0 : beyond.y === most ? 1 : 2).mul(signs) };
  }

  override faceCount(fromInside: boolean): number {
    'use kernel';
    return fromInside ? 6 : 1;
  }

  override face(key: number, point: Vec3, _time: number, fromInside: boolean): Face {
    'use kernel';
    if (!fromInside || key === NEAREST) return restingFace(this.separation(point), fromInside);
    const isHigh = (key & 1) === 1;
    const { x, y, z } = isHigh ? point.sub(this.max) : this.min.sub(point);
    const distance = key < 2 ? x : key < 4 ? y : z;
    return restingFace({ distance, normal: unitAlong(key >> 1).mul(isHigh ? 1 : -1) }, true);
  }
}

function bounded<const F extends Fields>(fields: F): ShapeClass<F> {
  return class Polyhedron extends primitive(fields as unknown as typeof polyhedron) {
    constructor(given: Given<typeof polyhedron>) {
      super(given);
      keepChecking(this, () => {
        demand(this, this.planes.length > 0, 'planes must not be empty');
        for (const [k, { origin, normal }] of this.planes.entries()) {
          requireFinite(this, { [`planes[${k}].origin`]: origin });
          requireDirection(this, `planes[${k}].normal`, normal);
        }
      });
    }

    override value(point: Vec3): number {
      'use kernel';
      return greatest(this.planes, (plane) => heightOver(plane, point)).distance;
    }

    override gradient(point: Vec3): Vec3 {
      'use kernel';
      return greatest(this.planes, (plane) => heightOver(plane, point)).normal;
    }

    override separation(point: Vec3): Separation {
      'use kernel';
      const { planes } = this;
      const nearest = greatest(planes, (plane) => separationFrom(plane, point));
      if (nearest.distance <= 0) return nearest;
      return separationFromHalfSpaces(planes.length, (k) => separationFrom(planes[k], point));
    }

    override faceCount(fromInside: boolean): number {
      'use kernel';
      return fromInside ? this.planes.length : 1;
    }

    override face(key: number, point: Vec3, _time: number, fromInside: boolean): Face {
      'use kernel';
      if (!fromInside) return restingFace(this.separation(point), false);
      const measure = (plane: Side): Separation => separationFrom(plane, point);
      return restingFace(key === NEAREST ? greatest(this.planes, measure) : measure(this.planes[key]), true);
    }
  } as unknown as ShapeClass<F>;
}

/** All that lies behind each of any number of planes. As in VTK, its value is the greatest of theirs. */
export class MultiPlane extends bounded(polyhedron) {}

/** All that lies behind each of six planes. */
export class Frustum extends bounded({ planes: array(Side, 6) }) {}

function heightOver({ origin, normal }: Side, point: Vec3): Separation {
  'use kernel';
  return { distance: point.sub(origin).dot(normal), normal };
}

function separationFrom({ origin, normal }: Side, point: Vec3): Separation {
  'use kernel';
  return heightOver({ origin, normal: normal.normalize() }, point);
}

function greatest(planes: readonly Side[], measure: (plane: Side) => Separation): Separation {
  'use kernel';
  let found = { distance: -Infinity, normal: vec3(0, 0, 1) };
  for (let k = 0; k < planes.length; k++) {
    const next = measure(planes[k]);
    if (!(next.distance <= found.distance)) found = next;
  }
  return found;
}
