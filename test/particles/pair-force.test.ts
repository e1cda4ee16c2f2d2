import { readFileSync } from 'node:fs';
import { bool, i32, KernelError, real, type Vec3, vec3 } from 'tilework';
import { type Force, lennardJones, type PairResult, type Particle, pairForce } from 'tilework/particles';
import { describe, expect, test, vi } from 'vitest';
import { KernelCache } from '#src/devices/cpu/kernel-cache';
import { onEveryDevice, precisionsOf } from '../support/devices.ts';
import { forEachPair } from './brute-force.ts';
import { boxOf, relativeError, scattered, start, twoParticles } from './samples.ts';

const count = 40;
const gas = {
  count,
  box: boxOf([4, 2.2, 3], [-1, -1, -1]),
  fields: {
    id: Array.from({ length: count }, (_, k) => 5 + 3 * k),
    type: Array.from({ length: count }, (_, k) => 1 + (k % 2)),
    position: scattered(3 * count, 1, -1, 3),
    velocity: scattered(3 * count, 2, -1, 1),
    mass: scattered(count, 3, 1, 2),
    charge: scattered(count, 4, -1, 1),
    dipole: scattered(3 * count, 5, -1, 1),
    active: Array.from({ length: count }, (_, k) => Number(k % 3 > 0)),
  },
};

const fields = { charge: real, dipole: vec3, active: bool };
const settings = {
  wind: vec3(0.1, -0.2, 0.3),
  chase: [
    [0, 1],
    [-2, 0.5],
  ],
  tuning: { gain: 2, on: true },
};

/** It reads all that a law can, and is not reciprocal. */
function pursuit(
  separation: Vec3,
  self: Particle<typeof fields>,
  other: Particle<typeof fields>,
  { wind, chase, tuning }: typeof settings,
) {
  'use kernel';
  const pull = chase[self.type - 1][other.type - 1] * other.mass + (other.id - 2 * self.id) / 100;
  const turn = self.dipole.cross(other.velocity).mul(tuning.on && other.active ? tuning.gain : 0);
  return { force: separation.mul(pull).add(turn).add(wind.mul(self.charge)), energy: self.charge * other.charge + 1 };
}

function spring(separation: Vec3) {
  'use kernel';
  return { force: separation.mul(-3) };
}

/** Calls the laws as plain JavaScript, for every pair. */
function sumOnHost(state: typeof gas.fields, laws: [number, (...args: never[]) => PairResult][]) {
  const vectorAt = (flat: number[], k: number) => vec3(flat[3 * k], flat[3 * k + 1], flat[3 * k + 2]);
  const particle = (k: number) =>
    Object.fromEntries(
      Object.entries(state).map(([name, flat]) => [name, flat.length > count ? vectorAt(flat, k) : flat[k]]),
    );
  const sums = { forces: new Float64Array(3 * count), energy: 0, virial: 0 };
  for (const [cutoff, law] of laws) {
    forEachPair(state.position, gas.box, cutoff, (i, j, parts) => {
      const separation = vectorAt(parts, 0);
      const { force, energy = 0 } = law(...([separation, particle(i), particle(j), settings] as never[]));
      for (const [axis, value] of [force.x, force.y, force.z].entries()) sums.forces[3 * i + axis] += value;
      sums.energy += energy / 2;
      sums.virial += separation.dot(force) / 2;
    });
  }
  return sums;
}

const lines = readFileSync(new URL(import.meta.url), 'utf8').split('\n');

/** Gives the reason of an error that points at the line of this file that has `text`. */
async function reasonAt(text: string, work: Promise<unknown>) {
  const error = (await work.catch((thrown) => thrown)) as KernelError;
  expect(error).toBeInstanceOf(KernelError);
  expect(error.file, error.message).toMatch(/pair-force\.test\.ts$/);
  expect(lines[error.line - 1]).toContain(text);
  return error.reason;
}

onEveryDevice((open, kind) => {
  describe.each(precisionsOf(kind))('in %s', (precision) => {
    test('several laws that read every field give what they give in JavaScript, also after writes and steps', async () => {
      const simulation = await start(
        await open({ precision }),
        gas,
        [
          pairForce({ cutoff: 1.3, fields, parameters: settings }, pursuit),
          pairForce({ cutoff: 0.8, reciprocal: true }, spring),
        ],
        { tiles: 5, timestep: 0.02 },
      );
      const bound = precision === 'f64' ? 1e-12 : 1e-5;
      const expectLaws = async (state: typeof gas.fields) => {
        const { forces, energy, virial } = sumOnHost(state, [
          [1.3, pursuit],
          [0.8, spring],
        ]);
        expect(relativeError(await simulation.read('force'), forces)).toBeLessThan(bound);
        const { potentialEnergy, kineticEnergy, pressure } = await simulation.observe();
        const totals = [potentialEnergy, pressure! * 3 * 4 * 2.2 * 3 - 2 * kineticEnergy];
        expect(relativeError(totals, [energy, virial])).toBeLessThan(bound);
      };
      await expectLaws(gas.fields);
      await simulation.step(10);
      const state = { ...gas.fields, position: [...(await simulation.read('position'))] };
      for (const name of ['velocity', 'type', 'mass', 'charge', 'dipole', 'active'] as const) {
        state[name] = [...state[name]].reverse();
        await simulation.write(name, state[name]);
        await expectLaws(state);
      }
    });
  });

  test('a changed parameter holds from the next step, and compiles nothing', async () => {
    const push = pairForce({ cutoff: 9, parameters: { by: vec3(1, 0, 0) } }, (_separation, _self, _other, { by }) => {
      'use kernel';
      return { force: by };
    });
    const simulation = await start(await open(), twoParticles({ mass: [1, 2] }), [push], { timestep: 0.5 });
    await simulation.step(2);
    const compiles = vi.spyOn(KernelCache.prototype as unknown as { compile(): void }, 'compile');
    push.parameters.by = vec3(0, 4, 0);
    await simulation.step(2);
    expect([...(await simulation.read('velocity'))]).toEqual([1, 4, 0, 0.5, 2, 0]);
    expect([...(await simulation.read('position'))]).toEqual([2.5, 2, 0, 0.75, 1, 0]);
    expect((await simulation.observe()).potentialEnergy).toBe(0);
    expect(compiles).not.toHaveBeenCalled();
    compiles.mockRestore();
  });

  test("Lennard-Jones's parameters can change too", async () => {
    const force = lennardJones({ epsilon: [1, 1], sigma: [1, 1], cutoff: 2.5 });
    const simulation = await start(await open(), twoParticles({ type: [1, 2] }), [force]);
    force.parameters.epsilon = [1, 4];
    expect([...(await simulation.read('force'))]).toEqual([48, 0, 0, -48, 0, 0]);
    force.parameters.sigma = Number.NaN;
    await expect(simulation.step()).rejects.toThrow('lennardJones: sigma must be a number from 0');
  });

  test("a law that throws, or indexes out of range, stops at the user's line", async () => {
    const picky = pairForce(
      { cutoff: 2, parameters: { byType: [0, 0], least: 0.75 } },
      (separation, self, _, values) => {
        'use kernel';
        if (separation.length() < values.least) throw new Error(`particle ${self.id} is too near`);
        return { force: separation.mul(values.byType[self.type - 1]) };
      },
    );
    const device = await open();
    const closing = await start(device, twoParticles({ velocity: [-1, 0, 0, 0, 0, 0] }), [picky], { timestep: 0.1 });
    expect(await reasonAt('throw new Error', closing.step(5))).toMatch(/^particle [12] is too near$/);
    expect(await reasonAt('values.byType[', start(device, twoParticles({ type: [1, 3] }), [picky]))).toMatch(
      /^index 2 is out of range for .*byType, which has length 2$/,
    );
  });

  test('a law that gives the wrong thing is refused at its first line', async () => {
    const laws = {
      nothing: () => {
        'use kernel';
      },
      number: (separation: Vec3) => {
        'use kernel';
        return separation.length();
      },
      vector: (separation: Vec3) => {
        'use kernel';
        return separation;
      },
      magnitude: (separation: Vec3) => {
        'use kernel';
        return { force: separation.length() };
      },
      sometimes: (separation: Vec3) => {
        'use kernel';
        if (separation.x > 0) return { force: separation };
      },
    };
    for (const [name, law] of Object.entries(laws)) {
      const work = start(await open(), twoParticles(), [pairForce({ cutoff: 2 }, law as never)]);
      expect(await reasonAt(`${name}: (`, work)).toContain('a law must return { force: a vec3, energy?: a number }');
    }
  });

  test('fields that are undeclared, missing, ill-fitting or in conflict are named', async () => {
    const device = await open();
    const run = (given: object, ...forces: Force[]) => start(device, twoParticles(given), forces);
    const undeclared = pairForce({ cutoff: 2 }, (separation, self) => {
      'use kernel';
      return { force: separation.mul((self as Particle<typeof fields>).charge) };
    });
    const [whole, fractional] = [i32, real].map((charge) => pairForce({ cutoff: 2, fields: { charge } }, spring));
    expect(await reasonAt('.charge', run({ charge: [1, 1] }, undeclared))).toContain("has no 'charge'");
    await expect(run({}, whole)).rejects.toThrow("the particles have no field 'charge', which a force declares");
    await expect(run({ charge: [1, 0.5] }, whole)).rejects.toThrow('charge[1] must be a whole number');
    await expect(run({ charge: [1, 1] }, whole, fractional)).rejects.toThrow(
      "one force declares the field 'charge' as i32, and another as real",
    );
  });
});
