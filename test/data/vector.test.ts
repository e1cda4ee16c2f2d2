import { kernel, mat3, output, real, struct, vec2, vec3, vec4 } from 'tilework';
import { expect, test } from 'vitest';
import { onEveryDevice, widestOf } from '../support/devices.ts';

const Results = struct({
  sum: vec3,
  scaled: vec3,
  cross: vec3,
  dot: real,
  length: real,
  unit: vec3,
  zero: vec3,
  clamped: vec3,
  turn: real,
  wide: vec4,
  image: vec3,
  determinant: real,
  identity: mat3,
});

function compute(a, b, m) {
  'use kernel';
  return {
    sum: a.add(b).sub(1),
    scaled: a.mul(b).div(2).negate(),
    cross: a.cross(b),
    dot: a.dot(b),
    length: a.length(),
    unit: a.normalize(),
    zero: a.sub(a).normalize(),
    clamped: b.abs().min(4).max(a),
    turn: vec2(a.x, a.y).cross(vec2(b.x, b.y)),
    wide: vec4(a.x, a.y, a.z, 1).mul(2),
    image: m.transpose().mul(a),
    determinant: m.determinant(),
    identity: m.mul(m.inverse()),
  };
}

const given = { a: vec3(3, 0, 4), b: vec3(1, -2, 5), m: mat3(vec3(1, 2, 1), vec3(1, 4, 1), vec3(1, 2, 3)) };
const expected = {
  sum: vec3(3, -3, 8),
  scaled: vec3(-1.5, 0, -10),
  cross: vec3(8, -11, -6),
  dot: 23,
  length: 5,
  unit: vec3(0.6, 0, 0.8),
  zero: vec3(0, 0, 0),
  clamped: vec3(3, 2, 4),
  turn: -6,
  wide: vec4(6, 0, 8, 2),
  image: vec3(7, 14, 15),
  determinant: 4,
  identity: mat3(vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)),
};

test('vectors and matrices work on the host', () => {
  expect(compute(given.a, given.b, given.m)).toEqual(expected);
});

test('a vector cannot be changed', () => {
  expect(() => Object.assign(given.a, { x: 1 })).toThrow(TypeError);
});

onEveryDevice((open, kind) => {
  const { precision, round } = widestOf(kind);

  test('vectors and matrices work in a kernel', async () => {
    const device = await open({ precision });
    const results = device.buffer(Results, 1);
    const fill = kernel({ a: vec3, b: vec3, m: mat3, results: output(Results) }, (i, { a, b, m, results }) => {
      'use kernel';
      results[i] = compute(a, b, m);
    });
    await device.run(fill.over(1, { ...given, results }));
    expect(await results.read()).toEqual([{ ...expected, unit: expected.unit.map(round) }]);
  });
});
