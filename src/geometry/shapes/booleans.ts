/** Shapes that combine others as sets. As in VTK, a union's value is the least of its parts', and an intersection's the greatest. */

import { list } from '../../data/schema.ts';
import type { Vec3 } from '../../data/vector.ts';
import type { Face, Separation } from '../face.ts';
import { ImplicitFunction, type Shape, type ShapeClass } from '../implicit-function.ts';
import { faceCountOf, faceOf, type Parts } from '../parts.ts';
import { composite, type Given } from './bases.ts';
import { demand, keepChecking } from './checks.ts';

const several = { shapes: list(ImplicitFunction) };

function combination(isUnion: boolean): ShapeClass<typeof several> {
  const partsOf = (shapes: readonly Shape[], time: number, fromInside: boolean): Parts => {
    'use kernel';
    return {
      count: shapes.length,
      meet: isUnion === fromInside,
      faceCount: (part) => shapes[part].faceCount(fromInside),
      face: (part, key, point, reach) => shapes[part].face(key, point, time, fromInside, reach),
    };
  };
  /** The part that gives the value, and that value. */
  const decide = (shapes: readonly Shape[], point: Vec3, time: number): { part: number; value: number } => {
    'use kernel';
    let found = { part: 0, value: isUnion ? Infinity : -Infinity };
    for (let part = 0; part < shapes.length; part++) {
      const value = shapes[part].valueAt(point, time);
      if (isUnion ? value < found.value : value > found.value) found = { part, value };
    }
    return found;
  };

  return class Combination extends composite(several) {
    constructor(fields: Given<typeof several>) {
      super(fields);
      keepChecking(this, () => {
        demand(this, this.shapes.length > 0, 'shapes must not be empty');
      });
    }

    override valueAt(point: Vec3, time: number): number {
      'use kernel';
      return decide(this.shapes, point, time).value;
    }

    override gradientAt(point: Vec3, time: number): Vec3 {
      'use kernel';
      return this.shapes[decide(this.shapes, point, time).part].gradientAt(point, time);
    }

    override faceCount(fromInside: boolean): number {
      'use kernel';
      return faceCountOf(partsOf(this.shapes, 0, fromInside));
    }

    override face(key: number, point: Vec3, time: number, fromInside: boolean, reach: number): Face {
      'use kernel';
      return faceOf(partsOf(this.shapes, time, fromInside), key, point, reach);
    }
  };
}

/** What is inside any of `shapes`. */
export class Union extends combination(true) {}

/** What is inside all of `shapes`. */
export class Intersection extends combination(false) {}

/** What is inside `shape` and outside `minus`. */
export class Difference extends composite({ shape: ImplicitFunction, minus: ImplicitFunction }) {
  override valueAt(point: Vec3, time: number): number {
    'use kernel';
    return Math.max(this.shape.valueAt(point, time), -this.minus.valueAt(point, time));
  }

  override gradientAt(point: Vec3, time: number): Vec3 {
    'use kernel';
    const { shape, minus } = this;
    const isCut = -minus.valueAt(point, time) > shape.valueAt(point, time);
    return isCut ? minus.gradientAt(point, time).negate() : shape.gradientAt(point, time);
  }

  override faceCount(fromInside: boolean): number {
    'use kernel';
    return faceCountOf(partsOfDifference(this.shape, this.minus, 0, fromInside));
  }

  override face(key: number, point: Vec3, time: number, fromInside: boolean, reach: number): Face {
    'use kernel';
    return faceOf(partsOfDifference(this.shape, this.minus, time, fromInside), key, point, reach);
  }
}

/** What is outside `shape`. As a wall, it keeps grains within that shape. */
export class Complement extends composite({ shape: ImplicitFunction }) {
  override valueAt(point: Vec3, time: number): number {
    'use kernel';
    return -this.shape.valueAt(point, time);
  }

  override gradientAt(point: Vec3, time: number): Vec3 {
    'use kernel';
    return this.shape.gradientAt(point, time).negate();
  }

  override separation(point: Vec3): Separation {
    'use kernel';
    return { distance: -this.shape.distance(point), normal: this.shape.normal(point).negate() };
  }

  override faceCount(fromInside: boolean): number {
    'use kernel';
    return this.shape.faceCount(!fromInside);
  }

  override face(key: number, point: Vec3, time: number, fromInside: boolean, reach: number): Face {
    'use kernel';
    return this.shape.face(key, point, time, !fromInside, reach);
  }
}

function partsOfDifference(shape: Shape, minus: Shape, time: number, fromInside: boolean): Parts {
  'use kernel';
  return {
    count: 2,
    meet: !fromInside,
    faceCount: (part) => (part === 0 ? shape.faceCount(fromInside) : minus.faceCount(!fromInside)),
    face: (part, key, point, reach) =>
      part === 0 ? shape.face(key, point, time, fromInside, reach) : minus.face(key, point, time, !fromInside, reach),
  };
}
