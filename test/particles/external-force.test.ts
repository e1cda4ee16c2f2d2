import { real, vec3 } from 'tilework';
import { createSimulation, externalForce, lattice } from 'tilework/particles';
import { describe, expect, test } from 'vitest';
import { onEveryDevice, precisionsOf } from '../support/devices.ts';
import { boxOf, plainLennardJones, relativeError, scattered, start, twoParticles } from './samples.ts';

const trap = () =>
  externalForce(
    { parameters: { centre: vec3(1, 2, 3) }, fields: { stiffness: real } },
    ({ position, stiffness }, { centre }) => {
      'use kernel';
      const offset = centre.sub(position);
      return { force: offset.mul(stiffness), energy: 0.5 * stiffness * offset.lengthSquared() };
    },
  );

const drag = externalForce({}, ({ velocity, mass }) => {
  'use kernel';
  return { force: velocity.mul(-0.5 * mass) };
});

onEveryDevice((open, kind) => {
  test('a parameter that changes during a call of step holds from the next call', async () => {
    const push = externalForce({ parameters: { strength: 1 } }, (_, { strength }) => {
      'use kernel';
      return { force: vec3(strength, 0, 0) };
    });
    const particles = { count: 1, fields: { position: [0, 0, 0] } };
    const simulation = await createSimulation({ particles, forces: [push], timestep: 1 }, { device: await open() });
    const stepping = simulation.step(1000);
    await new Promise(setImmediate);
    push.parameters.strength = Number.NaN;
    await stepping;
    push.parameters.strength = 2;
    await simulation.step(1);
    expect([...(await simulation.read('velocity'))]).toEqual([1002, 0, 0]);
  });

  describe.each(precisionsOf(kind))('in %s', (precision) => {
    const bound = precision === 'f64' ? 1e-12 : 1e-5;

    test('external forces add to pair forces and to the energy, and not to the pressure', async () => {
      const device = await open({ precision });
      const crystal = await lattice({ kind: 'fcc', cells: 2, density: 0.8 }).load(device);
      const [stiffness, velocity] = [scattered(32, 1, 0, 2), scattered(96, 2, -1, 1)];
      const particles = { ...crystal, fields: { ...crystal.fields, stiffness, velocity } };
      const pairs = await start(device, particles, [plainLennardJones()]);
      const all = await start(device, particles, [trap(), plainLennardJones(), drag], { tiles: 3 });
      const offsets = Array.from(crystal.fields.position, (at, k) => 1 + (k % 3) - at);
      const pulls = offsets.map((offset, k) => offset * stiffness[Math.floor(k / 3)]);
      const forces = Array.from(await pairs.read('force'), (force, k) => force + pulls[k] - 0.5 * velocity[k]);
      expect(relativeError(await all.read('force'), forces)).toBeLessThan(bound);
      const [without, within] = [await pairs.observe(), await all.observe()];
      const energy = offsets.reduce((sum, offset, k) => sum + 0.5 * offset * pulls[k], without.potentialEnergy);
      expect(relativeError([within.potentialEnergy], [energy])).toBeLessThan(bound);
      expect(relativeError([within.pressure!], [without.pressure!])).toBeLessThan(bound);
    });

    test('a law sees the position wrapped into the box, and written fields and parameters at once', async () => {
      const fields = { velocity: [-3, 0, 0, 0, 9, 0], stiffness: [0, 0] };
      const force = trap();
      const particles = { ...twoParticles(fields), box: boxOf([4, 4, 4], [-1, -1, -1]) };
      const simulation = await start(await open({ precision }), particles, [force], { timestep: 0.25 });
      await simulation.step(4);
      await simulation.write('stiffness', [1, 2]);
      expect(relativeError(await simulation.read('force'), [-1, 2, 3, 2, 2, 6])).toBeLessThan(bound);
      force.parameters.centre = vec3(0, 0, 0);
      expect(relativeError(await simulation.read('force'), [-2, 0, 0, 0, -2, 0])).toBeLessThan(bound);
    });
  });

  test('drag slows a particle exponentially, and a trap swings it with its period', async () => {
    const slowing = await start(await open(), twoParticles({ velocity: [2, 0, 0, 0, 0, -4], mass: [1, 7] }), [drag]);
    await slowing.step(200);
    const slowed = [2, 0, 0, 0, 0, -4].map((speed) => speed * Math.exp(-0.5));
    expect(relativeError(await slowing.read('velocity'), slowed)).toBeLessThan(1e-3);

    const swinging = await start(await open(), twoParticles({ stiffness: [1, 4] }), [trap()], {
      timestep: Math.PI / 200,
    });
    await swinging.step(200);
    expect(relativeError(await swinging.read('position'), [1, 4, 6, 0, 0, 0])).toBeLessThan(1e-4);
  });

  test('a law that gives no force, or one that is not finite, is named', async () => {
    const bare = externalForce({}, (({ mass }: { mass: number }) => {
      'use kernel';
      return mass;
    }) as never);
    await expect(start(await open(), twoParticles(), [bare])).rejects.toThrow('a law must return { force: a vec3');
    const singular = externalForce({}, ({ position }) => {
      'use kernel';
      return { force: vec3(1 / position.x, 0, 0) };
    });
    await expect(start(await open(), twoParticles(), [singular])).rejects.toThrow(
      'step 0: the force on particle 2 is not a finite number',
    );
  });
});
