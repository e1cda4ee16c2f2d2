/** The shapes that have no edge: each is all that lies within a radius of a point, a line, a segment or a circle. */

import { real } from '../../data/schema.ts';
import { type Vec3, vec2, vec3 } from '../../data/vector.ts';
import type { Separation } from '../face.ts';
import { type Given, primitive } from './bases.ts';
import { demand, keepChecking, requireDirection, requireFinite, requireLength } from './checks.ts';
import { directionOf, inSpace, meridianOf } from './meridian.ts';

const sphere = { center: vec3, radius: real };
const cylinder = { center: vec3, axis: vec3, radius: real };
const capsule = { start: vec3, end: vec3, radius: real };
const torus = { center: vec3, axis: vec3, majorRadius: real, minorRadius: real };

/** As in VTK, its value is the square of the distance from the centre, less that of the radius. */
export class Sphere extends primitive(sphere) {
  constructor(fields: Given<typeof sphere>) {
    super(fields);
    keepChecking(this, () => {
      requireFinite(this, { center: this.center });
      requireLength(this, 'radius', this.radius);
    });
  }

  override value(point: Vec3): number {
    'use kernel';
    return point.sub(this.center).lengthSquared() - this.radius * this.radius;
  }

  override gradient(point: Vec3): Vec3 {
    'use kernel';
    return point.sub(this.center).mul(2);
  }

  override separation(point: Vec3): Separation {
    'use kernel';
    const offset = point.sub(this.center);
    const length = offset.length();
    return { distance: length - this.radius, normal: length > 0 ? offset.div(length) : vec3(0, 0, 1) };
  }
}

/** It has no ends. As in VTK, its value is the square of the distance from the axis, less that of the radius. */
export class Cylinder extends primitive(cylinder) {
  constructor(fields: Given<typeof cylinder>) {
    super(fields);
    keepChecking(this, () => {
      requireFinite(this, { center: this.center });
      requireDirection(this, 'axis', this.axis);
      requireLength(this, 'radius', this.radius);
    });
  }

  override value(point: Vec3): number {
    'use kernel';
    const { center, axis, radius } = this;
    return point.sub(center).cross(axis).lengthSquared() / axis.lengthSquared() - radius * radius;
  }

  override gradient(point: Vec3): Vec3 {
    'use kernel';
    const { center, axis } = this;
    return axis.cross(point.sub(center).cross(axis)).mul(2 / axis.lengthSquared());
  }

  override separation(point: Vec3): Separation {
    'use kernel';
    const meridian = meridianOf(point.sub(this.center), this.axis);
    return { distance: meridian.point.x - this.radius, normal: meridian.outward };
  }
}

/** A cylinder with a half sphere on each end. `start` and `end` are the centres of those. */
export class Capsule extends primitive(capsule) {
  constructor(fields: Given<typeof capsule>) {
    super(fields);
    keepChecking(this, () => {
      requireFinite(this, { start: this.start, end: this.end });
      requireLength(this, 'radius', this.radius);
    });
  }

  override separation(point: Vec3): Separation {
    'use kernel';
    const axis = this.end.sub(this.start);
    const length = axis.length();
    const meridian = meridianOf(point.sub(this.start), length > 0 ? axis : vec3(0, 0, 1));
    const offset = meridian.point.sub(vec2(0, Math.min(Math.max(meridian.point.y, 0), length)));
    return { distance: offset.length() - this.radius, normal: inSpace(meridian, directionOf(offset)) };
  }
}

/** A tube of `minorRadius` around a circle of `majorRadius`. */
export class Torus extends primitive(torus) {
  constructor(fields: Given<typeof torus>) {
    super(fields);
    keepChecking(this, () => {
      requireFinite(this, { center: this.center });
      requireDirection(this, 'axis', this.axis);
      requireLength(this, 'majorRadius', this.majorRadius);
      requireLength(this, 'minorRadius', this.minorRadius);
      demand(this, this.minorRadius <= this.majorRadius, 'minorRadius must not be more than majorRadius');
    });
  }

  override separation(point: Vec3): Separation {
    'use kernel';
    const meridian = meridianOf(point.sub(this.center), this.axis);
    const offset = meridian.point.sub(vec2(this.majorRadius, 0));
    return { distance: offset.length() - this.minorRadius, normal: inSpace(meridian, directionOf(offset)) };
  }
}
