/** Base classes that give a family of shapes the methods that follow from their others. */

import type { Fields, HostValue, StructSchema } from '../../data/schema.ts';
import type { Vec3 } from '../../data/vector.ts';
import { type Face, restingFace, type Separation } from '../face.ts';
import { type ShapeClass, shapeClass } from '../implicit-function.ts';
import { separationByFaces } from '../parts.ts';

/** What a shape's constructor takes. */
export type Given<F extends Fields> = HostValue<StructSchema<F>>;

/** A *primitive* supplies `separation`. Unless it says otherwise, its value is its distance, and it has one face. */
export function primitive<const F extends Fields>(fields: F): ShapeClass<F> {
  return class Primitive extends shapeClass(fields as Record<never, never>) {
    override value(point: Vec3): number {
      'use kernel';
      return this.separation(point).distance;
    }

    override gradient(point: Vec3): Vec3 {
      'use kernel';
      return this.separation(point).normal;
    }

    override face(_key: number, point: Vec3, _time: number, fromInside: boolean): Face {
      'use kernel';
      return restingFace(this.separation(point), fromInside);
    }
  } as unknown as ShapeClass<F>;
}

/** A *composite* holds other shapes, which may move. It supplies the methods that take a time, and `faceCount`. */
export function composite<const F extends Fields>(fields: F): ShapeClass<F> {
  return class Composite extends shapeClass(fields as Record<never, never>) {
    override value(point: Vec3): number {
      'use kernel';
      return this.valueAt(point, 0);
    }

    override gradient(point: Vec3): Vec3 {
      'use kernel';
      return this.gradientAt(point, 0);
    }

    override separation(point: Vec3): Separation {
      'use kernel';
      return separationByFaces(this, point);
    }
  } as unknown as ShapeClass<F>;
}
