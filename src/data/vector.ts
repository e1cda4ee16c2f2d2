/** Immutable vectors. Their methods are kernel functions, so the host and every device run the same source. */

import { type ClassSchema, type Fields, real, type ScalarSchema, schemaName } from './schema.ts';

type Combine = (a: number, b: number) => number;

/** What all vectors can do. `Like` is any object with the same components. */
export abstract class Vector<Like> {
  /** Applies a function to each component, with the matching component of `other`, or `other` if it is a number. */
  abstract combine(other: Like | number, combine: Combine): this;

  /** The sum of the components. */
  abstract sum(): number;

  map(change: (component: number) => number): this {
    'use kernel';
    return this.combine(0, (a) => change(a));
  }

  add(other: Like | number): this {
    'use kernel';
    return this.combine(other, (a, b) => a + b);
  }

  sub(other: Like | number): this {
    'use kernel';
    return this.combine(other, (a, b) => a - b);
  }

  mul(other: Like | number): this {
    'use kernel';
    return this.combine(other, (a, b) => a * b);
  }

  div(other: Like | number): this {
    'use kernel';
    return this.combine(other, (a, b) => a / b);
  }

  min(other: Like | number): this {
    'use kernel';
    return this.combine(other, Math.min);
  }

  max(other: Like | number): this {
    'use kernel';
    return this.combine(other, Math.max);
  }

  abs(): this {
    'use kernel';
    return this.map(Math.abs);
  }

  negate(): this {
    'use kernel';
    return this.map((a) => -a);
  }

  dot(other: Like): number {
    'use kernel';
    return this.mul(other).sum();
  }

  lengthSquared(): number {
    'use kernel';
    return this.map((a) => a * a).sum();
  }

  length(): number {
    'use kernel';
    return Math.sqrt(this.lengthSquared());
  }

  /** The zero vector has no direction, and stays zero. */
  normalize(): this {
    'use kernel';
    const length = this.length();
    return this.div(length === 0 ? 1 : length);
  }
}

export type Vec2Like = { readonly x: number; readonly y: number };
export type Vec3Like = Vec2Like & { readonly z: number };
export type Vec4Like = Vec3Like & { readonly w: number };

export class Vec2 extends Vector<Vec2Like> {
  readonly x: number;
  readonly y: number;

  constructor(x: number, y: number) {
    super();
    this.x = x;
    this.y = y;
    Object.freeze(this);
  }

  combine(other: Vec2Like | number, combine: Combine): this {
    'use kernel';
    const like = typeof other === 'number' ? { x: other, y: other } : other;
    return vec2(combine(this.x, like.x), combine(this.y, like.y)) as this;
  }

  sum(): number {
    'use kernel';
    return this.x + this.y;
  }

  /** The z component of the cross product. */
  cross(other: Vec2Like): number {
    'use kernel';
    return this.x * other.y - this.y * other.x;
  }
}

export class Vec3 extends Vector<Vec3Like> {
  readonly x: number;
  readonly y: number;
  readonly z: number;

  constructor(x: number, y: number, z: number) {
    super();
    this.x = x;
    this.y = y;
    this.z = z;
    Object.freeze(this);
  }

  combine(other: Vec3Like | number, combine: Combine): this {
    'use kernel';
    const like = typeof other === 'number' ? { x: other, y: other, z: other } : other;
    return vec3(combine(this.x, like.x), combine(this.y, like.y), combine(this.z, like.z)) as this;
  }

  sum(): number {
    'use kernel';
    return this.x + this.y + this.z;
  }

  cross({ x, y, z }: Vec3Like): Vec3 {
    'use kernel';
    return vec3(this.y * z - this.z * y, this.z * x - this.x * z, this.x * y - this.y * x);
  }
}

export class Vec4 extends Vector<Vec4Like> {
  readonly x: number;
  readonly y: number;
  readonly z: number;
  readonly w: number;

  constructor(x: number, y: number, z: number, w: number) {
    super();
    this.x = x;
    this.y = y;
    this.z = z;
    this.w = w;
    Object.freeze(this);
  }

  combine(other: Vec4Like | number, combine: Combine): this {
    'use kernel';
    const like = typeof other === 'number' ? { x: other, y: other, z: other, w: other } : other;
    return vec4(
      combine(this.x, like.x),
      combine(this.y, like.y),
      combine(this.z, like.z),
      combine(this.w, like.w),
    ) as this;
  }

  sum(): number {
    'use kernel';
    return this.x + this.y + this.z + this.w;
  }
}

export type FloatSchema = ScalarSchema<'real' | 'f32' | 'f64'>;

/** Both a schema and the function that makes its values. */
export interface VectorSchema<Instance extends object, Axis extends string, Parts extends unknown[]>
  extends ClassSchema<Instance, Record<Axis, FloatSchema>> {
  (...components: Parts): Instance;
  /** The same vector with components of a fixed precision: `vec3.of(f64)`. */
  of(component: FloatSchema): VectorSchema<Instance, Axis, Parts>;
}

export type Vec3Schema = VectorSchema<Vec3, 'x' | 'y' | 'z', [x: number, y: number, z: number]>;

export const vec2: VectorSchema<Vec2, 'x' | 'y', [x: number, y: number]> = vectorSchema(Vec2, ['x', 'y'], real);
export const vec3: Vec3Schema = vectorSchema(Vec3, ['x', 'y', 'z'], real);
export const vec4: VectorSchema<Vec4, 'x' | 'y' | 'z' | 'w', [x: number, y: number, z: number, w: number]> =
  vectorSchema(Vec4, ['x', 'y', 'z', 'w'], real);

/** A schema that makes an instance of `valueClass` when it is called with the fields in order. */
export function classSchema<Instance extends object, F extends Fields, Parts extends unknown[]>(
  name: string,
  valueClass: new (...parts: Parts) => Instance,
  fields: F,
): ClassSchema<Instance, F> & ((...parts: Parts) => Instance) {
  const count = Object.keys(fields).length;
  const make = (...parts: Parts): Instance => {
    if (parts.length !== count) throw new TypeError(`${name} takes ${count} values, not ${parts.length}`);
    return new valueClass(...parts);
  };
  Object.defineProperty(make, 'name', { value: name });
  return Object.assign(make, {
    kind: 'struct' as const,
    fields: Object.freeze(fields),
    valueClass: valueClass as never,
  });
}

function vectorSchema<Instance extends object, Axis extends string, Parts extends number[]>(
  valueClass: new (...parts: Parts) => Instance,
  axes: Axis[],
  component: FloatSchema,
): VectorSchema<Instance, Axis, Parts> {
  const name = `vec${axes.length}${component === real ? '' : `.of(${schemaName(component)})`}`;
  const fields = Object.fromEntries(axes.map((axis) => [axis, component])) as Record<Axis, FloatSchema>;
  const of = (other: FloatSchema): VectorSchema<Instance, Axis, Parts> => vectorSchema(valueClass, axes, other);
  return Object.freeze(Object.assign(classSchema(name, valueClass, fields), { of }));
}
