/** An *implicit function*, or *shape*, has a value at each point: negative inside it, and positive outside. */

import { bool, type Fields, f64, i32, type Implementer, real } from '../data/schema.ts';
import { type Vec3, vec3 } from '../data/vector.ts';
import type { BaseClass } from '../virtual/base-class.ts';
import { defineInterface, type Interface, method } from '../virtual/interface.ts';
import { estimateGradient, estimateSeparation } from './estimates.ts';
import { Face, restingFace, Separation } from './face.ts';

/** The methods of every shape. Those that take no time give the shape as it is at time 0. */
export interface Shape {
  value(point: Vec3): number;
  /** The derivative of `value`. */
  gradient(point: Vec3): Vec3;
  /** To the surface, and negative inside. */
  distance(point: Vec3): number;
  /** The outward unit normal at the surface's nearest point, which is the derivative of `distance`. */
  normal(point: Vec3): Vec3;
  /** `distance` and `normal` at once. */
  separation(point: Vec3): Separation;
  valueAt(point: Vec3, time: number): number;
  gradientAt(point: Vec3, time: number): Vec3;
  /** The keys of the faces that one side sees count from 0 and stay below this. */
  faceCount(fromInside: boolean): number;
  /**
   * The face with a key, or the nearest for a key of -1. A key that is not in use gives an infinite distance. For a face
   * that is beyond `reach`, any distance that is beyond it will do.
   */
  face(key: number, point: Vec3, time: number, fromInside: boolean, reach: number): Face;
}

const methods = {
  value: method([vec3], real),
  gradient: method([vec3], vec3, {
    default(this: Shape, point: Vec3): Vec3 {
      'use kernel';
      return estimateGradient((near) => this.value(near), point);
    },
  }),
  distance: method([vec3], real, {
    default(this: Shape, point: Vec3): number {
      'use kernel';
      return this.separation(point).distance;
    },
  }),
  normal: method([vec3], vec3, {
    default(this: Shape, point: Vec3): Vec3 {
      'use kernel';
      return this.separation(point).normal;
    },
  }),
  separation: method([vec3], Separation, {
    default(this: Shape, point: Vec3): Separation {
      'use kernel';
      return estimateSeparation(this, point);
    },
  }),
  valueAt: method([vec3, f64], real, {
    default(this: Shape, point: Vec3): number {
      'use kernel';
      return this.value(point);
    },
  }),
  gradientAt: method([vec3, f64], vec3, {
    default(this: Shape, point: Vec3): Vec3 {
      'use kernel';
      return this.gradient(point);
    },
  }),
  faceCount: method([bool], i32, {
    default(): number {
      'use kernel';
      return 1;
    },
  }),
  face: method([i32, vec3, f64, bool, real], Face, {
    default(this: Shape, _key: number, point: Vec3, _time: number, fromInside: boolean): Face {
      'use kernel';
      return restingFace({ distance: this.distance(point), normal: this.normal(point) }, fromInside);
    },
  }),
};

type Methods = typeof methods;

/** A base class whose type has the defaults too, so that the host can call them. */
export type ShapeClass<F extends Fields, Inherited = Shape> = new (
  ...fields: ConstructorParameters<BaseClass<Methods, F>>
) => InstanceType<BaseClass<Methods, F>> & Inherited;

/**
 * The interface of shapes. A class needs only `value`.
 *
 * @example
 * class Ripples extends ImplicitFunction.implement({ height: real }) {
 *   value(p: Vec3): number {
 *     'use kernel';
 *     return p.z - this.height * Math.sin(p.x);
 *   }
 * }
 */
export const ImplicitFunction: Interface<Methods> = defineInterface(methods, { name: 'ImplicitFunction' });

/** Any shape, as its class declares it. `ImplicitFunction.of(shape)` has the type of every method. */
export type ImplicitFunction = Implementer<Methods>;

/** `ImplicitFunction.implement`, typed with the methods. */
export function shapeClass<const F extends Fields>(fields: F): ShapeClass<F> {
  return ImplicitFunction.implement(fields) as unknown as ShapeClass<F>;
}
