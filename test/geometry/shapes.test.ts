import { existsSync, readFileSync } from 'node:fs';
import { createDevice, vec3 } from 'tilework';
import {
  Box,
  CappedCylinder,
  Cone,
  contour,
  Cylinder,
  Difference,
  Frustum,
  Intersection,
  Moving,
  MultiPlane,
  Plane,
  Sphere,
  Torus,
  Transformed,
  Union,
} from 'tilework/geometry';
import { afterAll, describe, expect, test } from 'vitest';
import { onEveryDevice, precisionsOf, widestOf } from '../support/devices.ts';
import {
  composites,
  cube,
  Ellipsoid,
  gap,
  ORIGIN,
  pointsIn,
  primitives,
  separationsOf,
  valuesOf,
  X,
  Y,
  Z,
} from './samples.ts';

const ellipsoid = new Ellipsoid({ center: vec3(0.1, 0, 0), radii: vec3(1.2, 1, 0.8) });
const shapes = { ...primitives, ...composites, ellipsoid };
const points = pointsIn(1.5, 150);
const mesher = await createDevice({ kind: 'wasm', precision: 'f64', threads: 1 });
afterAll(() => mesher.dispose());

function slopeOf(measure, point) {
  const h = 1e-6;
  return vec3(
    ...[X, Y, Z].map((unit) => (measure(point.add(unit.mul(h))) - measure(point.sub(unit.mul(h)))) / (2 * h)),
  );
}

describe.each(Object.entries(shapes))('%s', (name, shape) => {
  test('has the derivative of its value as its gradient', () => {
    for (const point of points)
      expect(
        gap(
          shape.gradient(point),
          slopeOf((p) => shape.value(p), point),
        ),
      ).toBeLessThan(1e-6);
  });

  test('has its nearest point on its surface, a distance back along its normal', () => {
    for (const point of points) {
      const [distance, normal] = [shape.distance(point), shape.normal(point)];
      expect(normal.length()).toBeCloseTo(1, 12);
      expect(Math.sign(distance)).toBe(Math.sign(shape.value(point)));
      expect(Math.abs(shape.value(point.sub(normal.mul(distance))))).toBeLessThan(1e-6);
    }
  });

  test('has no nearer point on a fine mesh of its surface', async () => {
    const extent = { min: vec3(-2.5, -2.5, -2.5), max: vec3(2.5, 2.5, 2.5), size: [64, 64, 64] };
    const { positions } = await contour(mesher, shape, extent);
    // A search from a value alone is local, and deep inside there are other nearest points.
    for (const point of points.filter((p) => name !== 'ellipsoid' || shape.distance(p) > -0.4)) {
      let least = Infinity;
      for (let at = 0; at < positions.length; at += 3) {
        const squared =
          (positions[at] - point.x) ** 2 + (positions[at + 1] - point.y) ** 2 + (positions[at + 2] - point.z) ** 2;
        if (squared < least) least = squared;
      }
      expect(Math.abs(shape.distance(point))).toBeLessThan(Math.sqrt(least) + 1e-6);
    }
  });
});

test('gives a unit normal where several points of the surface are nearest', () => {
  const { sphere, cylinder, cappedCylinder, capsule, torus, cone } = primitives;
  for (const [shape, point] of [
    [sphere, sphere.center],
    [cylinder, cylinder.center],
    [cylinder, cylinder.center.add(cylinder.axis)],
    [cappedCylinder, cappedCylinder.start.add(cappedCylinder.end).div(2)],
    [capsule, capsule.start],
    [torus, torus.center],
    [cone, cone.end],
    [cube(1), ORIGIN],
    [cube(1), vec3(1, 1, 1)],
    [ellipsoid, ellipsoid.center],
  ])
    expect(shape.normal(point).length()).toBeCloseTo(1, 12);
});

test('turns by the right hand about the pivot, and then shifts', () => {
  const shape = new Sphere({ center: vec3(3, 0, 0), radius: 1 });
  const moved = new Transformed({ shape, rotation: Z.mul(Math.PI / 2), pivot: X, translation: Z });
  expect(moved.distance(vec3(1, 2, 1))).toBeCloseTo(-1, 12);
});

test('turns a plane when its normal is assigned', () => {
  const plane = new Plane({ origin: ORIGIN, normal: Z });
  plane.normal = { x: 2, y: 0, z: 0 };
  expect([plane.value(vec3(3, 0, 1)), plane.distance(vec3(3, 0, 1)), plane.normal(Z)]).toEqual([6, 3, X]);
});

test.for([
  [() => new Sphere({ center: ORIGIN, radius: -1 }), 'Sphere: radius must be finite and not negative, not -1'],
  [() => new Sphere({ center: vec3(0, NaN, 0), radius: 1 }), 'center must be finite, not (0, NaN, 0)'],
  [() => new Plane({ origin: ORIGIN, normal: ORIGIN }), 'Plane: normal must not be zero'],
  [() => new Plane({ origin: ORIGIN }), "'normal' is missing"],
  [() => new Box({ min: Y, max: X }), 'Box: min.y (1) must be at most max.y (0)'],
  [() => new Cylinder({ center: X, axis: ORIGIN, radius: 1 }), 'axis must not be zero'],
  [() => new CappedCylinder({ start: X, end: X, radius: 1 }), 'start and end must differ'],
  [() => new Cone({ start: X, end: Y, startRadius: 1, endRadius: -1 }), 'endRadius must be'],
  [() => new Torus({ center: X, axis: Z, majorRadius: 1, minorRadius: 2 }), 'minorRadius must not be more'],
  [() => new MultiPlane({ planes: [] }), 'planes must not be empty'],
  [() => new MultiPlane({ planes: [{ origin: X, normal: ORIGIN }] }), 'planes[0].normal must not be zero'],
  [() => new Frustum({ planes: [{ origin: X, normal: X }] }), 'Frustum.planes must be an array of 6'],
  [() => new Union({ shapes: [] }), 'Union: shapes must not be empty'],
  [() => new Moving({ shape: cube(1), amplitude: Z }), 'an amplitude or a swing needs a frequency'],
  [() => new Moving({ shape: cube(1), speed: Z }), "has no field 'speed'"],
])('refuses a shape that makes no sense (%#)', ([make, message]) => {
  expect(make).toThrow(message);
});

// VTK's results are not part of the project. They are checked where they lie beside it.
const reference = new URL('../../../shared/reference/implicit.json', import.meta.url);
const cases = existsSync(reference) ? JSON.parse(readFileSync(reference, 'utf8')).cases : [];

function shapeLike({ class: name, operation, functions, points: origins, normals, radius, ...vectors }) {
  const of = (...keys) => Object.fromEntries(keys.map((key) => [key, vec3(...vectors[key])]));
  if (name === 'vtkPlane') return new Plane(of('origin', 'normal'));
  if (name === 'vtkSphere') return new Sphere({ ...of('center'), radius });
  if (name === 'vtkBox') return new Box(of('min', 'max'));
  if (name === 'vtkCylinder') return new Cylinder({ ...of('center', 'axis'), radius });
  if (name === 'vtkPlanes')
    return new Frustum({
      planes: origins.map((origin, k) => ({ origin: vec3(...origin), normal: vec3(...normals[k]) })),
    });
  const parts = functions.map(shapeLike);
  if (operation === 'difference') return new Difference({ shape: parts[0], minus: parts[1] });
  return new (operation === 'union' ? Union : Intersection)({ shapes: parts });
}

onEveryDevice((open, kind) => {
  const { union, drilled, turned } = composites;

  test.for([
    ['primitives', primitives],
    ['composites', { union, drilled, turned }],
  ])('%s have the distances and normals that they have on the host', async ([, family]) => {
    const answers = await separationsOf(await open(), Object.values(family), points);
    for (const [k, [name, shape]] of Object.entries(family).entries()) {
      for (const [at, point] of points.entries()) {
        expect(Math.abs(answers[k][at].distance - shape.distance(point)), name).toBeLessThan(1e-4);
        expect(gap(answers[k][at].normal, shape.normal(point)), name).toBeLessThan(3e-3);
      }
    }
  });

  test.for(precisionsOf(kind))(
    "estimates the rest from a user's value at any size, in %s precision",
    async (precision) => {
      const device = await open({ precision });
      const tolerance = precision === 'mixed' ? 2e-3 : 1e-7;
      for (const size of [1e-9, 1e-3, 1, 1e6]) {
        const center = vec3(2, 0, -1).mul(size);
        const ball = new Ellipsoid({ center, radii: vec3(size, size, size) });
        const places = [ORIGIN, ...points.map((point) => point.mul(size).add(center))];
        const [[values], [separations]] = [
          await valuesOf(device, [ball], places),
          await separationsOf(device, [ball], places),
        ];
        for (const [at, { distance, normal }] of separations.entries()) {
          const offset = places[at].sub(center).div(size);
          expect(gap(values[at].gradient.mul(size / 2), offset)).toBeLessThan(tolerance * offset.length());
          expect(Math.abs(distance / size - (offset.length() - 1))).toBeLessThan(tolerance / 100);
          expect(gap(normal, offset.normalize())).toBeLessThan(2 * tolerance);
        }
      }
    },
  );

  if (cases.length > 0)
    test("has VTK's values, and their derivatives", async () => {
      const { precision } = widestOf(kind);
      const samples = cases.flatMap(({ samples }, owner) => samples.map((sample) => ({ ...sample, owner })));
      const likes = cases.map((entry) => shapeLike(entry.function));
      const answers = await valuesOf(
        await open({ precision }),
        likes,
        samples.map(({ point }) => vec3(...point)),
      );
      for (const [at, { owner, value, kind, finiteDifferenceGradient }] of samples.entries()) {
        const answer = answers[owner][at];
        // VTK takes a cylinder's axis to be of length 1, and these are so only as f32s.
        expect(Math.abs(answer.value - value), cases[owner].name).toBeLessThan(precision === 'mixed' ? 1e-5 : 1e-6);
        if (kind !== 'degenerate')
          expect(gap(answer.gradient, vec3(...finiteDifferenceGradient)), cases[owner].name).toBeLessThan(1e-5);
      }
    });
});
