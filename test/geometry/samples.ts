/** Shapes to test, and the means to question one on a device. */
import { input, kernel, output, random, real, struct, vec3 } from 'tilework';
import {
  Box,
  CappedCylinder,
  Capsule,
  Complement,
  Cone,
  Cylinder,
  Difference,
  Frustum,
  ImplicitFunction,
  Intersection,
  MultiPlane,
  Plane,
  Sphere,
  Torus,
  Transformed,
  Union,
} from 'tilework/geometry';

export const X = vec3(1, 0, 0);
export const Y = vec3(0, 1, 0);
export const Z = vec3(0, 0, 1);
export const ORIGIN = vec3(0, 0, 0);

/** A user's shape, which has nothing but a value. */
export class Ellipsoid extends ImplicitFunction.implement({ center: vec3, radii: vec3 }) {
  value(point) {
    'use kernel';
    return point.sub(this.center).div(this.radii).lengthSquared() - 1;
  }
}

export const cube = (half) => new Box({ min: vec3(-half, -half, -half), max: vec3(half, half, half) });
export const upright = (radius) => new Cylinder({ center: ORIGIN, axis: Z, radius });
export const slab = (low, high, half = 1.2) => new Box({ min: vec3(-half, -half, low), max: vec3(half, half, high) });

/** Four planes meet at the tip, and the last is the first again. */
const pyramid = [vec3(2, 0, 1), vec3(-2, 0, 1), vec3(0, 3, 2), vec3(0, -3, 2)].map((normal) => ({ origin: Z, normal }));
const base = { origin: vec3(0, 0, -0.5), normal: vec3(0.1, 0, -1) };

export const primitives = {
  plane: new Plane({ origin: vec3(0.1, 0.2, 0.3), normal: vec3(1, -2, 2) }),
  sphere: new Sphere({ center: vec3(0.1, 0.2, -0.1), radius: 0.9 }),
  box: new Box({ min: vec3(-1, -0.5, -0.7), max: vec3(0.6, 1, 0.5) }),
  cylinder: new Cylinder({ center: vec3(0.1, 0, 0), axis: vec3(0.2, 0.3, 3), radius: 0.7 }),
  cappedCylinder: new CappedCylinder({ start: vec3(-0.5, -0.4, -0.3), end: vec3(0.6, 0.5, 0.4), radius: 0.6 }),
  cone: new Cone({ start: vec3(0, 0.1, -0.7), end: vec3(0.3, 0, 1), startRadius: 1, endRadius: 0 }),
  squatCone: new Cone({ start: vec3(0, 0, 0.3), end: vec3(0, 0.1, -0.3), startRadius: 0.4, endRadius: 1.3 }),
  capsule: new Capsule({ start: vec3(-0.6, 0, 0.2), end: vec3(0.5, 0.4, -0.2), radius: 0.6 }),
  torus: new Torus({ center: vec3(0, 0.1, 0), axis: vec3(1, 1, 3), majorRadius: 0.9, minorRadius: 0.45 }),
  multiPlane: new MultiPlane({ planes: [...pyramid, base, pyramid[0]] }),
  frustum: new Frustum({ planes: [base, ...pyramid, { origin: vec3(0, 0, 0.5), normal: Z }] }),
};

export const composites = {
  union: new Union({ shapes: [primitives.box, primitives.sphere] }),
  lens: new Intersection({ shapes: [0.5, -0.5].map((x) => new Sphere({ center: X.mul(x), radius: 1.1 })) }),
  pyramid: new Intersection({ shapes: [...pyramid, base].map((plane) => new Plane(plane)) }),
  drilled: new Difference({ shape: slab(-0.4, 0.3), minus: upright(0.5) }),
  funnel: new Difference({
    shape: new CappedCylinder({ start: Z.mul(-0.6), end: Z.mul(0.6), radius: 1.4 }),
    minus: new Cone({ start: Z.mul(-0.6), end: Z.mul(0.6), startRadius: 0.3, endRadius: 1 }),
  }),
  hollow: new Complement({ shape: primitives.box }),
  turned: new Transformed({ shape: primitives.box, rotation: vec3(0.3, 0.5, -0.4), pivot: X, translation: Y.mul(0.2) }),
};

/** Seeded points in a cube around the origin, which an f32 holds exactly. */
export function pointsIn(half, count) {
  const draw = (k, axis) => Math.fround(half * (2 * random(7, k, axis) - 1));
  return Array.from({ length: count }, (_, k) => vec3(draw(k, 0), draw(k, 1), draw(k, 2)));
}

export const gap = (a, b) => vec3(a.x, a.y, a.z).sub(b).length();

/** Gives a function that asks each of some shapes at each point, on a device. Neighbouring lanes hold different shapes. */
function asking(Answer, question) {
  const ask = kernel(
    { shapes: input(ImplicitFunction), points: input(vec3), answers: output(Answer) },
    (i, { shapes, points, answers }) => {
      'use kernel';
      answers[i] = question(shapes[i % shapes.length], points[Math.floor(i / shapes.length)]);
    },
  );
  return async (device, shapes, points) => {
    const answers = device.buffer(Answer, shapes.length * points.length);
    const inputs = { shapes: device.buffer(ImplicitFunction, shapes), points: device.buffer(vec3, points) };
    await device.run(ask.over(answers.length, { ...inputs, answers }));
    const all = await answers.read();
    return shapes.map((_, k) => all.filter((_, i) => i % shapes.length === k));
  };
}

export const valuesOf = asking(struct({ value: real, gradient: vec3 }), (shape, point) => {
  'use kernel';
  return { value: shape.value(point), gradient: shape.gradient(point) };
});

export const separationsOf = asking(struct({ distance: real, normal: vec3 }), (shape, point) => {
  'use kernel';
  return shape.separation(point);
});
