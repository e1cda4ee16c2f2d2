/** Grains against what mechanics says of them. */
import { vec3 } from 'tilework';
import { Box, CappedCylinder, Complement, Cylinder, Difference, Moving, Plane, Union } from 'tilework/geometry';
import { externalForce, fill, hertz, hooke, type Simulation, wall } from 'tilework/particles';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../../support/devices.ts';
import { boxOf, expectWithin, relativeError, start } from '../samples.ts';
import { floorOf, frameOf, tilted } from './samples.ts';

const speedOf = async (simulation: Simulation, field = 'velocity') => Math.hypot(...(await simulation.read(field)));

/** Glass beads of 1 mm, in SI units. */
const GLASS = { youngsModulus: 70e9, poissonsRatio: 0.25, friction: 0.3 };
const BEAD = { radius: 0.5e-3, mass: 2500 * (4 / 3) * Math.PI * 0.5e-3 ** 3 };
const MODULUS = GLASS.youngsModulus / (2 * (1 - GLASS.poissonsRatio ** 2));

onEveryDevice((open, kind) => {
  test('a grain leaves a wall at its restitution, and a moved wall holds from the next step', async () => {
    const floor = floorOf(hooke({ stiffness: 1e4, restitution: 0.6, friction: 0 }), -5);
    const particles = frameOf([{ position: [0, 0, 0.51], velocity: [0, 0, -1] }]);
    const simulation = await start(await open(), particles, [], { walls: [floor], timestep: 2e-5 });
    (simulation.walls[0].shape as Plane).origin = vec3(0, 0, 0.11);
    expectWithin('push', (await simulation.read('force'))[2] / (1e4 * 0.1 + 32.09) - 1, 1e-4);
    (floor.shape as Plane).origin = vec3(Number.NaN, 0, 0);
    await expect(simulation.step(1)).rejects.toThrow('wall: Plane.origin.x is NaN');
    Object.assign(floor.shape, { origin: vec3(0, 0, 0), normal: vec3(0, 0, 0) });
    await expect(simulation.step(1)).rejects.toThrow('Plane: normal must not be zero');
    Object.assign(floor.shape, { normal: vec3(0, 0, 1) });
    await simulation.step(2500);
    expectWithin('rebound', (await simulation.read('velocity'))[2] / 0.6 - 1, 1e-3);
  });

  if (kind === 'js') return;

  test('a grain rests still in a V-groove, held along it by the friction of both sides', async () => {
    // Rolling along the groove is stopped by a torque, so only the two histories can hold the grain.
    const brake = externalForce({}, ({ angularVelocity }) => {
      'use kernel';
      return { force: vec3(0, 0, 0), torque: angularVelocity.mul(-5) };
    });
    const contact = hooke({ stiffness: 1e4, restitution: 0.2, friction: 0.5 });
    const sides = [1, -1].map((x) => new Plane({ origin: vec3(0, 0, 0), normal: vec3(x, 0, 1) }));
    const walls = [wall({ shape: new Union({ shapes: sides }), contact })];
    const particles = frameOf([{ position: [0.02, 0, 0.75] }]);
    const simulation = await start(await open(), particles, [tilted(10), brake], { walls, timestep: 0.001 });
    await simulation.step(4000);
    expectWithin('speed', await speedOf(simulation), 1e-6);
    expectWithin('spin', await speedOf(simulation, 'angularVelocity'), 1e-6);
    const rest = await simulation.read('position');
    expectWithin('place', relativeError(rest, [0, 0, 0.5 * Math.SQRT2]), 3e-4);
    await simulation.step(1000);
    expectWithin('creep', relativeError(await simulation.read('position'), rest), 1e-6);
  });

  test('in SI units, the contacts of a column of 16 stiff beads bear the weight above them', async () => {
    const contact = hertz({ ...GLASS, restitution: 0.01 });
    const [x, y, floor] = [0.3, -0.2, 0.125];
    const balls = Array.from({ length: 16 }, (_, k) => ({
      ...BEAD,
      position: [x, y, floor + (2 * k + 1) * BEAD.radius],
    }));
    const settings = { walls: [floorOf(contact, floor)], units: 'si' as const, timestep: 1e-6 };
    const simulation = await start(await open(), frameOf(balls), [contact, tilted(0, 9.81)], settings);
    await simulation.step(10_000);
    const heights = (await simulation.read('position')).filter((_, k) => k % 3 === 2);
    for (const [k, height] of heights.entries()) {
      const overlap = k > 0 ? 2 * BEAD.radius - (height - heights[k - 1]) : BEAD.radius - (height - floor);
      const force = (4 / 3) * MODULUS * Math.sqrt(BEAD.radius / (k > 0 ? 2 : 1)) * overlap ** 1.5;
      expectWithin(`contact ${k}`, force / ((16 - k) * BEAD.mass * 9.81) - 1, 1e-3);
    }
    expectWithin('net force', (await speedOf(simulation, 'force')) / (BEAD.mass * 9.81), 1e-3);
  });

  test('in SI units, a stiff bead flies at 1 mm/s, and leaves a collision at its restitution', async () => {
    const balls = [
      { ...BEAD, position: [0.3, 0.2, 0.1], velocity: [1e-3, 0, 0] },
      { ...BEAD, position: [0.3 + 2 * BEAD.radius + 1.1e-8, 0.2, 0.1] },
    ];
    const forces = [hertz({ ...GLASS, restitution: 0.8 })];
    const simulation = await start(await open(), frameOf(balls), forces, { units: 'si', timestep: 1e-8 });
    await simulation.step(1000);
    expectWithin('flight', ((await simulation.read('position'))[0] - 0.3) / 1e-8 - 1, 1e-3);
    await simulation.step(2000);
    expectWithin('rebound', relativeError(await simulation.read('velocity'), [1e-4, 0, 0, 9e-4, 0, 0]), 1e-3);
  });

  test('a grain in a pit of six planes rests on all of them', async () => {
    const sides = [0, 1, 2, 3, 4, 5].map((k) => {
      const normal = vec3(Math.cos((k * Math.PI) / 3), Math.sin((k * Math.PI) / 3), 1);
      return new Plane({ origin: vec3(0, 0, 0), normal });
    });
    const contact = hooke({ stiffness: 100, restitution: 0.2, friction: 0.5 });
    const walls = [wall({ shape: new Union({ shapes: sides }), contact })];
    const particles = frameOf([{ position: [0, 0, 0.5 * Math.SQRT2] }]);
    const simulation = await start(await open(), particles, [tilted(0)], { walls });
    await simulation.step(1000);
    // Half of each normal spring bears the weight, and half of each tangential one.
    const sinking = 0.5 * Math.SQRT2 - (await simulation.read('position'))[2];
    expectWithin('sinking', sinking * 3 * 100 * (1 + 2 / 7) - 1, 1e-2);
  });

  test('a grain on a turntable circles at 2/7 of its rate', async () => {
    // Weltner, Am. J. Phys. 47, 984 (1979).
    const table = new CappedCylinder({ start: vec3(0, 0, -1), end: vec3(0, 0, 0), radius: 10 });
    const contact = hooke({ stiffness: 1e5, restitution: 0.2, friction: 1 });
    const walls = [wall({ shape: new Moving({ shape: table, angularVelocity: vec3(0, 0, 3.5) }), contact })];
    const particles = frameOf([{ position: [2, 0, 0.4999], velocity: [0, 1, 0], angularVelocity: [12, 0, 0] }]);
    const simulation = await start(await open(), particles, [tilted(0, 10)], { walls, timestep: Math.PI / 6000 });
    await simulation.step(3000);
    expectWithin('place', relativeError(await simulation.read('position'), [1, 1, 0.5]), 5e-3);
    expectWithin('velocity', relativeError(await simulation.read('velocity'), [-1, 0, 0]), 5e-3);
  });

  test('grains poured into a box stay in it, and come to rest', async () => {
    const [min, max] = [vec3(0, 0, 0), vec3(4, 4, 12)];
    const contact = hertz({ stiffness: 2e4, restitution: 0.3, friction: 0.5 });
    const walls = [wall({ shape: new Complement({ shape: new Box({ min, max }) }), contact })];
    const particles = fill({ min, max, radius: [0.3, 0.5], density: 2, count: 100 });
    const simulation = await start(await open(), particles, [contact, tilted(0)], { walls, timestep: 0.002 });
    await simulation.step(10_000);
    const [position, radius] = [await simulation.read('position'), await simulation.read('radius')];
    for (const [k, at] of position.entries())
      expect(Math.min(at, k % 3 < 2 ? 4 - at : at)).toBeGreaterThan(0.9 * radius[Math.floor(k / 3)]);
    expect((await simulation.observe()).kineticEnergy).toBeLessThan(0.01);
  });

  if (kind !== 'native') return;

  test("a hopper's flow follows Beverloo's law over three openings", { timeout: 300_000 }, async () => {
    // Beverloo, Leniger and van de Velde, Chem. Eng. Sci. 15 (1961): W = 0.58 ρ √g (D − 1.4 d)^(5/2).
    const hole = new Cylinder({ center: vec3(0, 0, 0), axis: vec3(0, 0, 1), radius: 0.01 });
    const floor = new Difference({ shape: new Box({ min: vec3(-20, -20, -0.2), max: vec3(20, 20, 0) }), minus: hole });
    const contact = hooke({ stiffness: 2000, restitution: 0.3, friction: 0.5 });
    const grains = fill({ min: vec3(-8, -8, 0), max: vec3(8, 8, 34), radius: [0.46, 0.54], density: 6 / Math.PI });
    // What falls out comes in again at the top.
    const particles = { ...grains, box: boxOf([16, 16, 38], [-8, -8, -4]) };
    const settings = { walls: [wall({ shape: floor, contact })], timestep: 0.004, velocities: { temperature: 0.5 } };
    const simulation = await start(await open(), particles, [contact, tilted(0)], settings);
    await simulation.step(2500);
    const flows: number[][] = [];
    for (const opening of [6, 8, 10]) {
      hole.radius = opening / 2;
      await simulation.step(2000);
      let [before, passed] = [await simulation.read('position'), 0];
      for (let turn = 0; turn < 20; turn++) {
        await simulation.step(200);
        const now = await simulation.read('position');
        passed += now.filter((z, k) => k % 3 === 2 && z - before[k] > 19).length;
        before = now;
      }
      flows.push([opening - 1.4, passed / (4000 * settings.timestep)]);
    }
    const [[small, least], , [large, most]] = flows;
    expectWithin('power', Math.log(most / least) / Math.log(large / small) - 2.5, 0.2);
    // So the flow to the power 2/5 is a straight line. A loose bed has about 0.58 × 6/π grains in a unit of volume.
    const [first, middle, last] = flows.map(([, flow]) => flow ** 0.4);
    expectWithin('bend', (first + last) / (2 * middle) - 1, 0.02);
    expectWithin('coefficient', ((last - first) / (large - small)) ** 2.5 / 1.11 - 0.58, 0.1);
  });
});
