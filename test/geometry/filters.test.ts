import { random, vec3 } from 'tilework';
import { contour, extractPoints, ImplicitFunction, Moving, Plane, Sphere, sampleGrid, Torus } from 'tilework/geometry';
import { expect, test } from 'vitest';
import { onEveryDevice, widestOf } from '../support/devices.ts';
import { composites, Ellipsoid, gap, ORIGIN, pointsIn, X, Z } from './samples.ts';

const around = (half, count) => ({
  min: vec3(-half, -half, -half),
  max: vec3(half, half, half),
  size: [count, count + 1, count + 2],
});
const ball = new Sphere({ center: ORIGIN, radius: 1 });
const vectorAt = (flat, index) => vec3(...flat.subarray(3 * index, 3 * index + 3));

/** Inside or outside at random at each whole point, and so with every case of a cube next to every other. */
class Noise extends ImplicitFunction.implement({}) {
  value({ x, y, z }) {
    'use kernel';
    return random(3, (Math.round(x) << 16) | (Math.round(y) << 8) | Math.round(z), 0) - 0.5;
  }
}

/** `rim` counts the edges that have no twin running the other way. No edge may run the same way twice. */
function survey({ positions, indices }) {
  const edges = new Set();
  let volume = 0;
  for (let at = 0; at < indices.length; at += 3) {
    const corners = [...indices.subarray(at, at + 3)];
    for (const [k, from] of corners.entries()) edges.add(`${from} ${corners[(k + 1) % 3]}`);
    const [a, b, c] = corners.map((corner) => vectorAt(positions, corner));
    volume += a.dot(b.cross(c)) / 6;
  }
  expect(edges.size).toBe(indices.length);
  expect(new Set(indices).size).toBe(positions.length / 3);
  const rim = [...edges].filter((edge) => !edges.has(edge.split(' ').reverse().join(' '))).length;
  return { rim, volume, euler: positions.length / 3 - (edges.size + rim) / 2 + indices.length / 3 };
}

onEveryDevice((open, kind) => {
  test('samples a grid with x running fastest', async () => {
    const plane = new Plane({ origin: ORIGIN, normal: vec3(1, 10, 100) });
    const values = await sampleGrid(await open(), plane, { min: vec3(1, 2, 3), max: vec3(2, 4, 3), size: [3, 2, 1] });
    expect([...values]).toEqual([321, 321.5, 322, 341, 341.5, 342]);
  });

  test('extracts the points on either side, in order', async () => {
    const device = await open();
    const points = [...pointsIn(1.2, 1000), X];
    const rows = (wanted) => points.flatMap((point, row) => (point.length() <= 1 === wanted ? [row] : []));
    const inside = await extractPoints(device, ball, points);
    expect([...inside.indices]).toEqual(rows(true));
    expect([...inside.positions]).toEqual(rows(true).flatMap((row) => Object.values(points[row])));
    const outside = await extractPoints(device, ball, device.buffer(vec3, points), { keep: 'outside' });
    expect([...outside.indices]).toEqual(rows(false));
    for (const none of [[], Float64Array.of(5, 0, 0)])
      expect(await extractPoints(device, ball, none)).toEqual({
        indices: new Int32Array(0),
        positions: new Float32Array(0),
      });
  });

  test.for([
    [
      'torus',
      new Torus({ center: ORIGIN, axis: vec3(1, 2, 5), majorRadius: 0.9, minorRadius: 0.4 }),
      0,
      2 * Math.PI ** 2 * 0.9 * 0.16,
    ],
    ['drilled slab', composites.drilled, 0, 0.7 * (2.4 ** 2 - Math.PI * 0.25)],
    ["user's shape", new Ellipsoid({ center: ORIGIN, radii: vec3(1.2, 1, 0.8) }), 2, (4 / 3) * Math.PI * 0.96],
  ])('contours a %s to a watertight mesh with its volume and its holes', async ([, shape, euler, volume]) => {
    const mesh = await contour(await open(), shape, around(1.5, 40));
    expect(survey(mesh)).toEqual({
      rim: 0,
      euler,
      volume: expect.toSatisfy((found) => Math.abs(found / volume - 1) < 0.01),
    });
    for (let vertex = 0; vertex < mesh.positions.length / 3; vertex += 7) {
      const point = vectorAt(mesh.positions, vertex);
      expect(Math.abs(shape.value(point))).toBeLessThan(1e-5);
      expect(gap(vectorAt(mesh.normals, vertex), shape.gradient(point).normalize())).toBeLessThan(2e-3);
    }
  });

  test('leaves no crack in noise', async () => {
    const mesh = await contour(await open(), new Noise(), {
      min: ORIGIN,
      max: vec3(19, 19, 19),
      size: [20, 20, 20],
      closed: true,
    });
    expect(survey(mesh)).toMatchObject({
      rim: 0,
      volume: expect.toSatisfy((volume) => volume > 2000 && volume < 5000),
    });
  });

  test('leaves a rim where the grid ends, or closes it', async () => {
    const device = await open({ precision: widestOf(kind).precision });
    const plane = new Plane({ origin: ORIGIN, normal: vec3(0.1, 0.2, 1) });
    expect(survey(await contour(device, plane, around(1, 5)))).toMatchObject({
      euler: 1,
      rim: expect.toSatisfy((rim) => rim >= 18),
    });
    const closed = await contour(device, plane, { ...around(1, 5), level: 0.5, closed: true });
    expect(survey(closed)).toEqual({ euler: 2, rim: 0, volume: expect.closeTo(6, 5) });
    expect((await contour(device, plane, { ...around(1, 5), level: 9 })).indices).toEqual(new Uint32Array(0));
  });

  test('takes a moving shape at a time that an f32 cannot hold', async () => {
    const shaken = new Moving({ shape: ball, amplitude: Z, frequency: 1 });
    const values = await sampleGrid(await open(), shaken, { min: Z, max: Z, size: [1, 1, 1], time: 1e8 + 0.25 });
    expect(values[0]).toBeCloseTo(-1, 6);
  });

  test('refuses a grid or a shape that makes no sense', async () => {
    const device = await open();
    const refusal = (options) => expect(contour(device, ball, { ...around(1, 4), ...options })).rejects;
    await refusal({ size: [4, 1, 4] }).toThrow('contour: size.1 must be a whole number from 2');
    await refusal({ size: [1e3, 1e3, 1e3] }).toThrow('size must give at most 134217728 points');
    await refusal({ min: X }).toThrow('contour: min.x (1) must be less than max.x (1)');
    await refusal({ value: 1 }).toThrow("contour: there is no option 'value'");
    await expect(sampleGrid(ball, device, around(1, 4))).rejects.toThrow('sampleGrid takes a device first');
    await expect(extractPoints(device, {}, [X])).rejects.toThrow('ImplicitFunction.implement');
  });
});
