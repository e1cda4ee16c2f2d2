import { array, f64, i32, input, kernel, output, real, struct, vec2, vec3 } from 'tilework';
import {
  Box,
  CappedCylinder,
  Complement,
  Cone,
  Difference,
  forEachFace,
  ImplicitFunction,
  Moving,
  MultiPlane,
  Plane,
  Sphere,
  Union,
} from 'tilework/geometry';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { composites, cube, gap, ORIGIN, pointsIn, slab, upright, X, Y, Z } from './samples.ts';

const Touch = struct({ key: i32, distance: real, normal: vec3, velocity: vec3 });
const Touches = struct({ count: i32, all: array(Touch, 4) });

const probe = kernel(
  { shape: ImplicitFunction, points: input(vec3), reach: real, steps: i32, touches: output(Touches) },
  (i, { shape, points, reach, steps, touches }) => {
    'use kernel';
    let count = 0;
    forEachFace(shape, points[i], reach, f64(steps) * 0.001, (key, face) => {
      touches[i].all[count++] = { key, ...face };
    });
    touches[i].count = count;
  },
);

const near = (vector) => expect.toSatisfy((found) => gap(found, vector) < 1e-4);
const touch = (distance, normal, velocity = ORIGIN) => ({
  key: expect.any(Number),
  distance: expect.closeTo(distance, 5),
  normal: near(normal.normalize()),
  velocity: near(velocity),
});
const within = (shape) => new Complement({ shape });

onEveryDevice((open) => {
  /** What a ball touches at each point, after some steps of 0.001. */
  async function touchesOf(shape, points, reach, steps = 0) {
    const device = await open();
    const touches = device.buffer(Touches, points.length);
    await device.run(probe.over(points.length, { shape, points: device.buffer(vec3, points), reach, steps, touches }));
    return (await touches.read()).map(({ count, all }) => all.slice(0, count));
  }

  test('a corner has a face for each wall, and each keeps its key', async () => {
    const [corner, floor, free] = await touchesOf(
      within(cube(1)),
      [vec3(0.95, -0.92, -0.91), Z.mul(-0.95), ORIGIN],
      0.1,
    );
    expect(corner).toEqual([touch(0.05, X.negate()), touch(0.08, Y), touch(0.09, Z)]);
    expect(floor).toEqual([{ ...touch(0.05, Z), key: corner[2].key }]);
    expect(free).toEqual([]);
  });

  test('a groove has two faces, however it is made', async () => {
    const normals = [vec3(3, 0, 4), vec3(-3, 0, 4)];
    for (const groove of [
      new Union({ shapes: normals.map((normal) => new Plane({ origin: ORIGIN, normal })) }),
      within(new MultiPlane({ planes: normals.map((normal) => ({ origin: ORIGIN, normal: normal.negate() })) })),
    ])
      expect(await touchesOf(groove, [Z], 0.81)).toEqual([normals.map((normal) => touch(0.8, normal))]);
  });

  test("a hole's lip is one face, at its true distance", async () => {
    const points = [
      vec3(0.47, 0, 0.34),
      vec3(0, -0.44, 0.22),
      vec3(0, 0.47, -0.44),
      vec3(0.42, 0, 0.38),
      vec3(0.6, 0, 0.39),
    ];
    expect(await touchesOf(composites.drilled, points, 0.1)).toEqual([
      [touch(0.05, vec3(-3, 0, 4))],
      [touch(0.06, Y)],
      [touch(0.05, vec3(0, -3, -4))],
      [],
      [touch(0.09, Z)],
    ]);
  });

  test('a cut that ends flush leaves no skin over the opening', async () => {
    const points = [-0.65, -0.55, 0.55, 0.65].map((z) => vec3(0.05, 0, z));
    expect(await touchesOf(composites.funnel, [...points, vec3(0.27, 0, -0.64)], 0.1)).toEqual([
      [],
      [],
      [],
      [],
      [touch(0.05, vec3(-3, 0, -4))],
    ]);
  });

  test('a square hole has two lips in a corner, and the top around it is one face', async () => {
    const plate = new Difference({ shape: slab(-0.2, 0, 2), minus: cube(0.5) });
    const top = pointsIn(0.05, 40).map(({ x, y }) => vec3(0.55 + x, 0.55 + y, 0.09));
    const [corner, ...others] = await touchesOf(plate, [vec3(0.47, 0.46, 0.04), ...top], 0.1);
    expect(corner).toEqual([touch(0.05, vec3(-3, 0, 4)), touch(0.04 * Math.SQRT2, vec3(0, -1, 1))]);
    expect(others).toEqual(top.map(() => [touch(0.09, Z)]));
  });

  test('a floor of boxes that abut or overlap is one face', async () => {
    const shapes = [
      [-1, 0],
      [0, 0.06],
      [0.03, 1],
    ].map(([from, to]) => new Box({ min: vec3(from, -1, -1), max: vec3(to, 1, 0) }));
    const points = Array.from({ length: 41 }, (_, k) => vec3((k - 15) / 200, 0, 0.09));
    expect(await touchesOf(new Union({ shapes }), points, 0.1)).toEqual(points.map(() => [touch(0.09, Z)]));
  });

  test('a room of two boxes that overlap has a face for each wall in a corner that they share', async () => {
    const shapes = [vec3(4, 2, 2), vec3(2, 4, 2)].map((max) => new Box({ min: ORIGIN, max }));
    expect(await touchesOf(within(new Union({ shapes })), [vec3(0.09, 0.08, 0.095)], 0.1)).toEqual([
      [touch(0.09, X), touch(0.08, Y), touch(0.095, Z)],
    ]);
  });

  test('a drum with a lifter carries its faces round, as finely after a million turns', async () => {
    const lifter = new Box({ min: vec3(0.7, -0.05, -1), max: vec3(1.1, 0.05, 1) });
    const shell = within(new CappedCylinder({ start: Z.negate(), end: Z, radius: 1 }));
    const drum = new Moving({ shape: new Union({ shapes: [shell, lifter] }), angularVelocity: Z.mul(4) });
    for (const steps of [0, 300, 2_000_000_123]) {
      const angle = 4 * steps * 0.001;
      const turned = ({ x, y, z }) =>
        vec3(x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle), z);
      const expected = (distance, normal, foot) => touch(distance, turned(normal), Z.mul(4).cross(turned(foot)));
      const point = vec3(0.91, 0.12, 0.95);
      const outward = vec3(point.x, point.y, 0).normalize();
      expect(await touchesOf(drum, [turned(point)], 0.1, steps)).toEqual([
        [
          expected(1 - Math.hypot(point.x, point.y), outward.negate(), outward),
          expected(0.07, Y, vec3(0.91, 0.05, 0)),
          expected(0.05, Z.negate(), point),
        ],
      ]);
    }
  });
});

test("a surface's velocity is the rate at which a point that is fixed in the shape moves", () => {
  const ball = new Sphere({ center: vec3(0.3, 0.2, 0.1), radius: 0.5 });
  const motion = { velocity: vec3(1, 2, 3), angularVelocity: vec3(2, -1, 1), amplitude: Y, swing: vec3(0.4, 0, 0.3) };
  const inner = new Moving({ shape: ball, ...motion, pivot: X, frequency: 0.7 });
  const outer = new Moving({ shape: new Union({ shapes: [inner] }), angularVelocity: X, pivot: Z });
  const carry = (point, time) =>
    [inner, outer].reduce((at, shape) => {
      const { turn, pivot, center } = shape.poseAt(time);
      return turn.mul(at.sub(pivot)).add(center);
    }, point);
  const [mark, time, h] = [ball.center.add(Z.mul(0.5)), 1.3, 1e-6];
  const face = outer.face(0, carry(mark.add(Z.mul(0.2)), time), time, false, 1);
  expect(face.distance).toBeCloseTo(0.2, 12);
  expect(
    gap(
      face.velocity,
      carry(mark, time + h)
        .sub(carry(mark, time - h))
        .div(2 * h),
    ),
  ).toBeLessThan(1e-7);
  expect(gap(inner.poseAt(0.25 / 0.7).center, X.add(Y).add(motion.velocity.mul(0.25 / 0.7)))).toBeLessThan(1e-12);
});

test('the nearest face that a ball touches is always at the distance of the shape', () => {
  const pegs = [-0.8, 0, 0.8].map((x) => new Sphere({ center: X.mul(x), radius: 0.5 }));
  const bin = new Union({
    shapes: [new Difference({ shape: cube(1.2), minus: slab(-1, 2, 1) }), upright(0.2), ...pegs],
  });
  for (const shape of [...Object.values(composites), bin]) {
    for (const point of pointsIn(1.5, 400).filter((place) => shape.value(place) > 0)) {
      let least = 0.3;
      forEachFace(shape, point, 0.3, 0, (_, { distance }) => (least = Math.min(least, distance)));
      expect(least).toBeCloseTo(Math.min(0.3, shape.distance(point)), 6);
    }
  }
});

const cone = (low, high, startRadius, endRadius) =>
  new Cone({ start: Z.mul(low), end: Z.mul(high), startRadius, endRadius });

test.for([
  ['a thin funnel', cone(0, 7, 2.7, 8.2), cone(0, 7, 2.5, 8), [2.5, 0, 2.7, 0, 8.2, 7, 8, 7]],
  ['a block whose bore breaks out of its side', cone(0, 7, 9, 9), cone(-0.1, 7.1, 2.4, 9.6), [2.5, 0, 9, 0, 9, 6.5]],
  ['a plate', cone(0, 0.1, 9, 9), upright(2.5), [2.5, 0, 9, 0, 9, 0.1, 2.5, 0.1]],
  [
    'a silo',
    cone(0, 9, 9, 9),
    new Union({ shapes: [cone(0, 7, 2.5, 8), cone(7, 9, 8, 8)] }),
    [2.5, 0, 9, 0, 9, 9, 8, 9, 8, 7],
  ],
])('a ball touches %s at its distance from the profile', ([, shape, minus, profile]) => {
  const hopper = new Difference({ shape, minus });
  const corners = profile.flatMap((r, k) => (k % 2 ? [] : [vec2(r, profile[k + 1])]));
  for (const [k, { x, y, z }] of pointsIn(0.7, 1000).entries()) {
    const place = corners[k % corners.length].add({ x, y });
    const point = vec3(place.x * Math.cos(5 * z), place.x * Math.sin(5 * z), place.y);
    if (hopper.value(point) <= 0) continue;
    const distances = corners.map((from, side) => {
      const [along, offset] = [corners[(side + 1) % corners.length].sub(from), place.sub(from)];
      return offset.sub(along.mul(Math.min(1, Math.max(0, offset.dot(along) / along.dot(along))))).length();
    });
    let least = 0.5;
    forEachFace(hopper, point, 0.5, 0, (_, { distance }) => (least = Math.min(least, distance)));
    expect(least).toBeCloseTo(Math.min(0.5, ...distances), 9);
  }
});
