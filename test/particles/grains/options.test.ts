/** Sides, `fill`, and what is refused. */
import { f64, type Vec3, vec3 } from 'tilework';
import { Cylinder, ImplicitFunction, Sphere, Union } from 'tilework/geometry';
import { fill, hertz, hooke, lattice, pairForce, type Scene, uniformGravity, wall } from 'tilework/particles';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../../support/devices.ts';
import { boxOf, expectWithin, plainLennardJones, relativeError, start, twoParticles } from '../samples.ts';
import { floorOf, frameOf } from './samples.ts';

const LAW = { stiffness: 100, damping: 1, friction: 0.5 };
const REGION = { min: vec3(-4, -4, 0), max: vec3(4, 4, 9), radius: [0.2, 0.4], density: 3 } as const;
const BALL = new Sphere({ center: vec3(0, 0, 3), radius: 2 });

function nothing() {
  'use kernel';
  return { force: vec3(0, 0, 0) };
}

function twisting() {
  'use kernel';
  return { force: vec3(0, 0, 0), torque: vec3(0, 0, 1) };
}

test('fill keeps grains apart, inside its shape and outside the others', () => {
  const inside = new Cylinder({ center: vec3(0, 0, 0), axis: vec3(0, 0, 1), radius: 3.5 });
  const { count, fields } = fill({ ...REGION, inside, outside: [BALL] });
  const { position, radius = [], mass = [] } = fields;
  const points = Array.from(radius, (_, k) => vec3(position[3 * k], position[3 * k + 1], position[3 * k + 2]));
  expect(count).toBeGreaterThan(450);
  for (const [k, point] of points.entries()) {
    const gaps = points.map((other, j) => (j === k ? Infinity : point.sub(other).length() - radius[j]));
    const walls = [3.5 - Math.hypot(point.x, point.y), point.sub(BALL.center).length() - 2, point.z, 9 - point.z];
    expect(Math.min(...gaps, ...walls)).toBeGreaterThanOrEqual(radius[k]);
    expect(mass[k]).toBeCloseTo(4 * Math.PI * radius[k] ** 3, 12);
  }
  expect([Math.min(...Array.from(radius)), Math.max(...Array.from(radius))].map((r) => r.toFixed(2))).toEqual([
    '0.20',
    '0.40',
  ]);
  const lowest = fill({ ...REGION, inside, outside: [BALL], count: 10 });
  expect(lowest.fields.position).toEqual((position as Float64Array).slice(0, 30));
});

class Tide extends ImplicitFunction.implement({}) {
  value(point: Vec3): number {
    'use kernel';
    return point.z;
  }

  valueAt(point: Vec3, time: number): number {
    'use kernel';
    return point.z - time;
  }
}

test.for<[string, () => unknown]>([
  ['hooke: friction is missing', () => hooke({ stiffness: 1, damping: 0 } as never)],
  ['hooke: stiffness must be more than 0', () => hooke({ ...LAW, stiffness: 0 })],
  ['hooke: give either restitution or damping', () => hooke({ ...LAW, restitution: 0.5 })],
  ['hooke: restitution must be at most 1', () => hooke({ stiffness: 1, friction: 0, restitution: 1.1 })],
  ["hooke: there is no option 'youngsModulus'", () => hooke({ ...LAW, youngsModulus: 1 } as never)],
  ['hertz: give either stiffness, or', () => hertz({ youngsModulus: 1e9, restitution: 0.5, friction: 0 })],
  ['pairForce: give either cutoff or gap', () => pairForce({ cutoff: 1, gap: 0 }, nothing)],
  ['pairForce: state.age must be real', () => pairForce({ gap: 0, state: { age: f64 } }, nothing as never)],
  ['wall: shape must be a shape', () => wall({ shape: {} as never, contact: hooke(LAW) })],
  ['wall: Tide has a valueAt', () => wall({ shape: new Union({ shapes: [BALL, new Tide()] }), contact: hooke(LAW) })],
  ['uniformGravity: acceleration must be a vec3', () => uniformGravity({ acceleration: 9.81 as never })],
  ['fill: max.z must be above min.z', () => fill({ ...REGION, max: vec3(4, 4, 0) })],
  ['grains, not 100000', () => fill({ ...REGION, count: 1e5 })],
  ['fill: there is room for no grain', () => fill({ ...REGION, radius: 5 })],
  ['fill: the box would hold more than', () => fill({ ...REGION, radius: 1e-4 })],
])('refuses: %s', ([message, make]) => {
  expect(make).toThrow(message);
});

onEveryDevice((open, kind) => {
  const pair = (box?: ReturnType<typeof boxOf>) => frameOf([{ position: [1, 1, 1] }, { position: [1, 1, 5] }], box);

  test.for<[string, Partial<Scene>]>([
    ["the particles have no field 'radius', which a force needs", { particles: twoParticles() }],
    ['the radius of particle 2 must be a finite number above 0', { particles: twoParticles({ radius: [1, 0] }) }],
    ['twice as long as its range, which makes 2, and this one is 1.5 along y', { particles: pair(boxOf([9, 1.5, 9])) }],
    ['a side can be reflecting only if the particles have a box', { sides: 'reflecting' }],
    [
      'particle 2 is at z = 5, behind the reflecting side at 4',
      { particles: pair(boxOf([4, 4, 4])), sides: 'reflecting' },
    ],
    ["scene: sides.x must be 'periodic'", { sides: { x: ['periodic', 'open'] as never } }],
    ['scene: walls.0 must be wall({ shape, contact })', { walls: [BALL as never] }],
    ['wall: contact must be a pair force', { walls: [floorOf(uniformGravity({ acceleration: vec3(0, 0, 1) }))] }],
    ['must give otherTorque too', { forces: [pairForce({ gap: 0, reciprocal: true }, twisting)] }],
    ['state: all that it declares', { forces: [pairForce({ gap: 0, state: { shear: vec3 } }, nothing as never)] }],
  ])('refuses a scene: %s', async ([message, scene]) => {
    await expect(start(await open(), pair(), [hooke(LAW)], scene)).rejects.toThrow(message);
  });

  test('each side reflects, wraps or lets through', async () => {
    const fields = { position: [1, 1, 1, 3, 3, 3], velocity: [-3, -3, -3, 3, 3, 3] };
    const sides = { x: 'reflecting', z: ['reflecting', 'open'] } as const;
    const simulation = await start(await open(), { count: 2, box: boxOf([4, 4, 4]), fields }, [], { sides });
    await simulation.step(200);
    expectWithin('position', relativeError(await simulation.read('position'), [2, 2, 2, 2, 2, 6]), 1e-6);
    expectWithin('velocity', relativeError(await simulation.read('velocity'), [3, -3, 3, -3, 3, 3]), 1e-6);
    expect(simulation.box?.periodic).toEqual([false, true, false]);
  });

  test('a wall holds points by a law with a cutoff', async () => {
    const walls = [floorOf(plainLennardJones(), -1)];
    const simulation = await start(await open(), { count: 2, fields: { position: [0, 0, 0, 0, 0, 2] } }, [], { walls });
    expectWithin('force', relativeError(await simulation.read('force'), [0, 0, 24, 0, 0, 0]), 1e-6);
  });

  if (kind === 'js') return;

  test('a gas stays between reflecting sides, and keeps its energy', async () => {
    const gas = await lattice({ kind: 'fcc', cells: 4, density: 0.3 }).load(await open());
    const settings = { sides: 'reflecting', velocities: { temperature: 3 }, timestep: 0.002, tiles: 2 } as const;
    const simulation = await start(await open(), gas, [plainLennardJones()], settings);
    const before = await simulation.observe();
    await simulation.step(1000);
    const after = await simulation.observe();
    const change = after.kineticEnergy + after.potentialEnergy - before.kineticEnergy - before.potentialEnergy;
    expectWithin('energy', change / before.kineticEnergy, 0.01);
    expect((await simulation.read('position')).every((x) => x >= 0 && x <= gas.box!.vectors[0][0])).toBe(true);
  });
});
