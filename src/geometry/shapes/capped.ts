/** Cylinders and cones with flat ends. From inside, face 0 is the side, and faces 1 and 2 are the start and the end. */

import { type Fields, real, type StructSchema, type Value } from '../../data/schema.ts';
import { type Vec2, type Vec3, vec2, vec3 } from '../../data/vector.ts';
import { type Face, NEAREST, restingFace, type Separation } from '../face.ts';
import type { Shape, ShapeClass } from '../implicit-function.ts';
import { type Given, primitive } from './bases.ts';
import { demand, keepChecking, requireFinite, requireLength } from './checks.ts';
import { inSpace, meridianOf } from './meridian.ts';

const ends = { start: vec3, end: vec3 };
const cylinder = { ...ends, radius: real };
const cone = { ...ends, startRadius: real, endRadius: real };

interface Capped extends Shape {
  /** At the start and at the end. */
  radii(): Vec2;
}

function capped<const F extends Fields & typeof ends>(fields: F): ShapeClass<F, Capped> {
  abstract class Base extends primitive(fields as typeof ends) {
    constructor(given: Given<typeof ends>) {
      super(given);
      keepChecking(this, () => {
        requireFinite(this, { start: this.start, end: this.end });
        demand(this, this.end.sub(this.start).length() > 0, 'start and end must differ');
      });
    }

    abstract radii(): Vec2;

    override separation(point: Vec3): Separation {
      'use kernel';
      return separationOf(this, this.radii(), NEAREST, point);
    }

    override faceCount(fromInside: boolean): number {
      'use kernel';
      return fromInside ? 3 : 1;
    }

    override face(key: number, point: Vec3, _time: number, fromInside: boolean): Face {
      'use kernel';
      return restingFace(separationOf(this, this.radii(), fromInside ? key : NEAREST, point), fromInside);
    }
  }
  return Base as unknown as ShapeClass<F, Capped>;
}

/** `start` and `end` are the centres of its ends. */
export class CappedCylinder extends capped(cylinder) {
  constructor(fields: Given<typeof cylinder>) {
    super(fields);
    keepChecking(this, () => {
      requireLength(this, 'radius', this.radius);
    });
  }

  override radii(): Vec2 {
    'use kernel';
    return vec2(this.radius, this.radius);
  }
}

/** `start` and `end` are the centres of its ends. An end with a radius of 0 is a tip. */
export class Cone extends capped(cone) {
  constructor(fields: Given<typeof cone>) {
    super(fields);
    keepChecking(this, () => {
      requireLength(this, 'startRadius', this.startRadius);
      requireLength(this, 'endRadius', this.endRadius);
    });
  }

  override radii(): Vec2 {
    'use kernel';
    return vec2(this.startRadius, this.endRadius);
  }
}

/** From the whole surface, or from one face continued without end. */
function separationOf(
  { start, end }: Value<StructSchema<typeof ends>>,
  radii: Vec2,
  key: number,
  point: Vec3,
): Separation {
  'use kernel';
  const axis = end.sub(start);
  const meridian = meridianOf(point.sub(start), axis);
  const fromStart = meridian.point.sub(vec2(radii.x, 0));
  const fromEnd = meridian.point.sub(vec2(radii.y, axis.length()));
  const slant = vec2(radii.y - radii.x, axis.length()).normalize();
  const side = { distance: fromStart.cross(slant), normal: vec2(slant.y, -slant.x) };
  const isStart = key === NEAREST ? -fromStart.y > fromEnd.y : key === 1;
  const cap = { distance: isStart ? -fromStart.y : fromEnd.y, normal: vec2(0, isStart ? -1 : 1) };
  let found = (key === NEAREST ? side.distance >= cap.distance : key === 0) ? side : cap;
  if (key === NEAREST && found.distance > 0) {
    const fromCapRim = isStart ? fromStart : fromEnd;
    const isBeforeSide = fromStart.dot(slant) < 0;
    const fromRim = isBeforeSide ? fromStart : fromEnd;
    if (cap.distance > 0 && fromCapRim.x <= 0) found = cap;
    else if (!isBeforeSide && fromEnd.dot(slant) <= 0) found = side;
    else found = { distance: fromRim.length(), normal: fromRim.normalize() };
  }
  return { distance: found.distance, normal: inSpace(meridian, found.normal) };
}
