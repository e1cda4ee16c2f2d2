import type { Device } from 'tilework';
import { gravity, lennardJones, plummer, type Simulation } from 'tilework/particles';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../../support/devices.ts';
import { expectWithin, start } from '../samples.ts';
import { directSum } from './direct-sum.ts';

const [G, HOUR, MOON_ORBIT] = [6.6743e-11, 3600, 3.844e8];

const SUN_EARTH_MOON = {
  count: 3,
  fields: {
    position: [0, 0, 0, 1.496e11, 0, 0, 1.496e11 + MOON_ORBIT, 0, 0],
    velocity: [0, 0, 0, 0, 29_780, 0, 0, 29_780 + 1018, 92],
    mass: [1.989e30, 5.972e24, 7.348e22],
  },
};

/** Velocity Verlet in f64. Gives the last positions. */
function orbitOnHost(steps: number): number[] {
  const { mass } = SUN_EARTH_MOON.fields;
  const [position, velocity] = [[...SUN_EARTH_MOON.fields.position], [...SUN_EARTH_MOON.fields.velocity]];
  for (let step = 0; step < steps; step++) {
    const { force } = directSum({ count: 3, fields: { position, mass } }, G);
    for (const k of position.keys()) {
      velocity[k] += (force[k] / mass[Math.floor(k / 3)]) * (step === 0 ? HOUR / 2 : HOUR);
      position[k] += velocity[k] * HOUR;
    }
  }
  return position;
}

onEveryDevice((open, kind) => {
  test('the Moon keeps its place in mixed precision', async () => {
    const steps = { js: 200, webgpu: 200 }[kind as string] ?? 8766;
    const simulation = await start(await open(), SUN_EARTH_MOON, [gravity({ G })], { timestep: HOUR, units: 'si' });
    await simulation.step(steps);
    const [found, expected] = [await simulation.read('position'), orbitOnHost(steps)];
    expectWithin('Moon', Math.hypot(...[6, 7, 8].map((k) => found[k] - expected[k])) / MOON_ORBIT, 1e-3);
  });
});

onEveryDevice(
  (open, kind) => {
    test('the state is the same for any threads, and however the steps are split', async () => {
      const onGpu = kind === 'webgpu';
      const hashAfter = async (device: Device, pieces: number[]) => {
        // It is cold, so it falls together, and particles change tiles.
        const { count, fields } = plummer({ count: onGpu ? 600 : 3000 });
        const repulsion = onGpu ? [] : [lennardJones({ epsilon: 1e-12, sigma: 1e-3, cutoff: 0.05 })];
        const forces = [gravity({ G: 1, softening: 0.05 }), ...repulsion];
        const frame = { count, fields: { ...fields, velocity: undefined } };
        const simulation = await start(device, frame, forces, { timestep: 0.05, tiles: 8 });
        for (const piece of pieces) await Promise.all([simulation.step(piece), simulation.observe()]);
        return simulation.stateHash();
      };
      const [first, rest] = onGpu ? [1, 3] : [7, 33];
      const whole = await hashAfter(await open({ threads: 1 }), [first + rest]);
      expect(await hashAfter(await open({ threads: onGpu ? 1 : 3 }), [first, 0, rest])).toBe(whole);
    });
  },
  ['wasm', 'native', 'webgpu'],
);

onEveryDevice(
  (open) => {
    test('a Plummer sphere keeps its energy for 10 crossing times', async () => {
      const energyOf = async (simulation: Simulation) =>
        directSum(await simulation.frame(), 1, 0.05).energy + (await simulation.observe()).kineticEnergy;
      const forces = [gravity({ G: 1, softening: 0.05 })];
      const simulation = await start(await open(), plummer({ count: 2000 }), forces, { timestep: 1 / 64 });
      const first = await energyOf(simulation);
      for (let crossing = 1; crossing <= 10; crossing++) {
        await simulation.step(Math.ceil(64 * 2 * Math.SQRT2));
        expectWithin(`crossing ${crossing}`, (await energyOf(simulation)) / first - 1, 1e-3);
      }
    });
  },
  ['wasm', 'native'],
);
