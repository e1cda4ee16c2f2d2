/** Immutable 3×3 matrices, held as three rows named x, y and z: `m.y.z` is row 2, column 3. */

import type { ClassSchema } from './schema.ts';
import { classSchema, type Vec3, type Vec3Like, type Vec3Schema, vec3 } from './vector.ts';

export class Mat3 {
  readonly x: Vec3;
  readonly y: Vec3;
  readonly z: Vec3;

  constructor(x: Vec3, y: Vec3, z: Vec3) {
    this.x = x;
    this.y = y;
    this.z = z;
    Object.freeze(this);
  }

  add(other: Mat3): Mat3 {
    'use kernel';
    return mat3(this.x.add(other.x), this.y.add(other.y), this.z.add(other.z));
  }

  sub(other: Mat3): Mat3 {
    'use kernel';
    return this.add(other.mul(-1));
  }

  /** The product with a number, a column vector or another matrix. */
  mul(other: number | Mat3): Mat3;
  mul(other: Vec3Like): Vec3;
  mul(other: number | Mat3 | Vec3Like): Mat3 | Vec3 {
    'use kernel';
    if (typeof other === 'number') return mat3(this.x.mul(other), this.y.mul(other), this.z.mul(other));
    if (!(other instanceof Mat3)) return vec3(this.x.dot(other), this.y.dot(other), this.z.dot(other));
    const row = ({ x, y, z }: Vec3): Vec3 => other.x.mul(x).add(other.y.mul(y)).add(other.z.mul(z));
    return mat3(row(this.x), row(this.y), row(this.z));
  }

  transpose(): Mat3 {
    'use kernel';
    const { x, y, z } = this;
    return mat3(vec3(x.x, y.x, z.x), vec3(x.y, y.y, z.y), vec3(x.z, y.z, z.z));
  }

  trace(): number {
    'use kernel';
    return this.x.x + this.y.y + this.z.z;
  }

  determinant(): number {
    'use kernel';
    return this.x.dot(this.y.cross(this.z));
  }

  /** A singular matrix gives infinities or NaN, as a division by zero does. */
  inverse(): Mat3 {
    'use kernel';
    const { x, y, z } = this;
    const cofactors = mat3(y.cross(z), z.cross(x), x.cross(y));
    return cofactors.transpose().mul(1 / this.determinant());
  }
}

/** Both the schema and the function that makes a matrix from its rows. */
export const mat3: ClassSchema<Mat3, Record<'x' | 'y' | 'z', Vec3Schema>> & ((x: Vec3, y: Vec3, z: Vec3) => Mat3) =
  Object.freeze(classSchema('mat3', Mat3, { x: vec3, y: vec3, z: vec3 }));
