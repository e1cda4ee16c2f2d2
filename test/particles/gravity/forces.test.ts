import type { Device } from 'tilework';
import type { Frame } from 'tilework/formats';
import { externalForce, type GravityOptions, gravity, hooke, plummer } from 'tilework/particles';
import { expect, test, vi } from 'vitest';
import { KernelCache } from '#src/devices/cpu/kernel-cache';
import { onEveryDevice, precisionsOf } from '../../support/devices.ts';
import { boxOf, expectWithin, plainLennardJones, relativeError, scattered, start, twoParticles } from '../samples.ts';
import { directSum, rmsError } from './direct-sum.ts';

const ERROR = 1.9e-3;

const frameOf = (position: ArrayLike<number>, mass?: ArrayLike<number>): Frame => ({
  count: position.length / 3,
  fields: { position, mass },
});

const starsAt = (count: number) => Array.from(plummer({ count }).fields.position);

/** The forces' RMS error over the first `checked` bodies and over the rest but the last, and the energy's relative error. */
async function errorsOf(device: Device, frame: Frame, options: GravityOptions, checked = frame.count) {
  const simulation = await start(device, frame, [gravity(options)], { timestep: 1e-9 });
  const { force, energy } = directSum(frame, options.G, options.softening);
  const found = await simulation.read('force');
  expect(found.every(Number.isFinite)).toBe(true);
  return {
    force: rmsError(found, force.subarray(0, 3 * checked)),
    rest: rmsError(found.subarray(3 * checked), force.subarray(3 * checked, -3)),
    energy: Math.abs((await simulation.observe()).potentialEnergy / energy - 1),
  };
}

onEveryDevice((open, kind) => {
  const count = { js: 520, webgpu: 1500 }[kind as string] ?? 3000;

  test.each(kind === 'js' ? (['mixed'] as const) : precisionsOf(kind))(
    'a Plummer sphere feels the direct sum, in %s precision',
    async (precision) => {
      const errors = await errorsOf(await open({ precision }), plummer({ count }), { G: 1 });
      expectWithin('forces', errors.force, ERROR);
      expectWithin('energy', errors.energy, 3e-4);
      expect(errors.force).toBeGreaterThan(1e-5);
    },
  );

  test('parameters and masses change between steps, and compile nothing', async () => {
    const force = gravity({ G: 1, theta: 0 });
    const frame = plummer({ count: Math.min(count, 2000) });
    const simulation = await start(await open(), frame, [force]);
    const compile = vi.spyOn(KernelCache.prototype as unknown as { compile(): unknown }, 'compile');
    expectWithin('theta 0', rmsError(await simulation.read('force'), directSum(frame, 1).force), 3e-6);

    Object.assign(force.parameters, { G: -3, softening: 0.1, theta: 0.25 });
    expectWithin('theta 0.25', rmsError(await simulation.read('force'), directSum(frame, -3, 0.1).force), ERROR / 6);

    const mass = scattered(frame.count, 1, 1e-3, 1);
    await simulation.write('mass', mass);
    const { energy } = directSum(frameOf(frame.fields.position, mass), -3, 0.1);
    expectWithin('energy', (await simulation.observe()).potentialEnergy / energy - 1, 1e-4);

    force.parameters.G = 0;
    expect((await simulation.observe()).potentialEnergy).toBe(0);
    expect((await simulation.read('force')).some(Boolean)).toBe(false);
    expect(compile).not.toHaveBeenCalled();
    compile.mockRestore();

    force.parameters.theta = 2;
    await expect(simulation.step()).rejects.toThrow('gravity: theta must be at most 1, not 2');
  });

  test('bodies in a plane repel each other, and stay in it', async () => {
    const frame = frameOf(starsAt(count).map((x, k) => (k % 3 === 2 ? 0.3 : x)));
    const simulation = await start(await open(), frame, [gravity({ G: -1 })], { timestep: 1e-6 });
    const force = await simulation.read('force');
    expectWithin('forces', rmsError(force, directSum(frame, -1).force), ERROR);
    expect(force.filter((_, k) => k % 3 === 2).some(Boolean)).toBe(false);
  });

  test.each([0, 0.01])('coincident bodies and an escaper spoil no other, with a softening of %s', async (softening) => {
    // A GPU's fixed point spans all of the bodies, so there the escaper costs the others digits.
    const far = kind === 'webgpu' ? 1e9 : 1e30;
    const pile = Array.from({ length: kind === 'js' ? 100 : 1000 }, () => [0.25, 0.5, -0.125]).flat();
    const frame = frameOf([...starsAt(count), ...pile, far, -far, far / 3]);
    const errors = await errorsOf(await open(), frame, { G: 1, softening }, count);
    expectWithin('forces', errors.force, ERROR);
    // The pile's bodies share one error, so it is that of a single body and not a mean.
    expectWithin('the pile', errors.rest, 3 * ERROR);
    expectWithin('energy', errors.energy, 3e-4);
  });

  test('coincident bodies fall as one, with no softening', async () => {
    const frame = frameOf([...Array(200).fill([0.25, 0.5, -0.125]).flat(), ...starsAt(600)]);
    const simulation = await start(await open(), frame, [gravity({ G: 1e-3 })]);
    await simulation.step(2);
    const places = (await simulation.read('position')).subarray(0, 3 * 200);
    expect(new Set(places).size).toBe(3);
    expect(places[0]).not.toBe(0.25);
  });

  test('two galaxies in SI units keep their digits, however far apart', async () => {
    const stars = starsAt(count).map((x, k) => 1e19 * x + (k % 6 === 0 ? 1e27 : 0));
    const errors = await errorsOf(await open(), frameOf(stars, Array(count).fill(2e30)), { G: 6.674e-11 });
    expectWithin('forces', errors.force, ERROR);
    expectWithin('energy', errors.energy, 3e-4);
  });

  test('no body, one body and two bodies', async () => {
    const device = await open();
    for (const position of [[], [1, 2, 3]]) {
      const simulation = await start(device, frameOf(position), [gravity({ G: 1 })]);
      await simulation.step(2);
      expect(Array.from(await simulation.read('position'))).toEqual(position);
      expect((await simulation.observe()).potentialEnergy).toBe(0);
    }
    const pair = await start(device, twoParticles({ mass: [2, 5] }), [gravity({ G: 3 })]);
    expectWithin('forces', relativeError(await pair.read('force'), [-30, 0, 0, 30, 0, 0]), 1e-6);
  });

  test('it adds to pair forces, contacts and external forces', async () => {
    const position = Array.from({ length: 3 * 64 }, (_, k) => 1.1 * ((Math.floor(k / 3) >> (2 * (k % 3))) & 3));
    const frame = { count: 64, fields: { position, radius: Array(64).fill(0.6) } };
    const trap = externalForce({}, (particle) => {
      'use kernel';
      return { force: particle.position.negate(), energy: particle.position.lengthSquared() / 2 };
    });
    const others = [plainLennardJones(), trap, hooke({ stiffness: 50, damping: 0, friction: 0 })];
    const [without, all] = [
      await start(await open(), frame, others, { tiles: 2 }),
      await start(await open(), frame, [...others, gravity({ G: 2 })], { tiles: 2 }),
    ];
    const [base, { force, energy }] = [await without.read('force'), directSum(frame, 2)];
    const sum = force.map((part, k) => part + base[k]);
    expectWithin('forces', relativeError(await all.read('force'), sum), 1e-6);
    const gained = (await all.observe()).potentialEnergy - (await without.observe()).potentialEnergy;
    expectWithin('energy', gained / energy - 1, 1e-6);
  });
});

onEveryDevice(
  (open) => {
    test('a periodic box and bad options are refused', async () => {
      const box = boxOf([5, 5, 5], [0, 0, 0], [true, false, true]);
      await expect(start(await open(), { ...twoParticles(), box }, [gravity({ G: 1 })])).rejects.toThrow(
        'gravity has no cutoff, so it cannot run in a box that is periodic along x and z',
      );
      await start(await open(), { ...twoParticles(), box }, [gravity({ G: 1 })], { sides: 'open' });
      expect(() => gravity({} as never)).toThrow('gravity: G is missing');
      expect(() => gravity({ G: 1, softening: -1 })).toThrow('gravity: softening must not be negative, not -1');
      expect(() => plummer({ count: 0 })).toThrow('plummer: count must be a whole number from 1, not 0');
    });
  },
  ['wasm'],
);

test("a Plummer sphere has the model's energies and half-mass radius", () => {
  const [mass, radius, G, center] = [5, 2, 3, { x: 10, y: 0, z: 0 }];
  const frame = plummer({ count: 4000, mass, radius, G, center, seed: 7 });
  const { position, velocity } = frame.fields;
  const potential = (-3 * Math.PI * G * mass ** 2) / (32 * radius);
  const kinetic = (velocity.reduce((sum, part) => sum + part * part, 0) * mass) / 4000 / 2;
  const distances = Float64Array.from({ length: 4000 }, (_, k) =>
    Math.hypot(position[3 * k] - center.x, position[3 * k + 1], position[3 * k + 2]),
  ).sort();
  expectWithin('potential', directSum(frame, G).energy / potential - 1, 0.03);
  expectWithin('virial', (-2 * kinetic) / potential - 1, 0.03);
  expectWithin('half-mass radius', distances[2000] / (1.305 * radius) - 1, 0.03);
});
