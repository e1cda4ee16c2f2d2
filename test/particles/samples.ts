/** Small frames and comparisons that the particle tests share. */
import { type Device, random } from 'tilework';
import type { Box, Frame, Triple } from 'tilework/formats';
import { createSimulation, type Force, lennardJones, type Scene } from 'tilework/particles';
import { expect, onTestFinished } from 'vitest';

export function boxOf(
  [x, y, z]: Triple<number>,
  origin: Triple<number> = [0, 0, 0],
  periodic: Triple<boolean> = [true, true, true],
): Box {
  return {
    origin,
    periodic,
    vectors: [
      [x, 0, 0],
      [0, y, 0],
      [0, 0, z],
    ],
  };
}

/** Seeded numbers from `low` up to `high`. */
export const scattered = (length: number, seed: number, low: number, high: number) =>
  Array.from({ length }, (_, k) => low + (high - low) * random(seed, k, 0));

export const plainLennardJones = () => lennardJones({ epsilon: 1, sigma: 1, cutoff: 2.5 });

/** Two particles 1 apart along x, in open space. */
export const twoParticles = (fields = {}): Frame => ({ count: 2, fields: { position: [1, 0, 0, 0, 0, 0], ...fields } });

interface Settings extends Partial<Scene> {
  tiles?: number;
}

/** A simulation that lasts for one test. */
export async function start(
  device: Device,
  particles: Scene['particles'],
  forces: Force[],
  { tiles, ...rest }: Settings = {},
) {
  const simulation = await createSimulation({ particles, forces, timestep: 0.005, ...rest }, { device, tiles });
  onTestFinished(() => simulation.dispose());
  return simulation;
}

/** The greatest difference, as a share of the largest expected magnitude. */
export function relativeError(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  expect(actual.length).toBe(expected.length);
  let [worst, largest] = [0, 0];
  for (let k = 0; k < expected.length; k++) {
    worst = Math.max(worst, Math.abs(actual[k] - expected[k]));
    largest = Math.max(largest, Math.abs(expected[k]));
  }
  return worst / largest;
}

/** With PRINT_ERRORS=1 it also prints the error, for the table in docs/particles.md. */
export function expectWithin(what: string, error: number, bound: number): void {
  if (process.env.PRINT_ERRORS)
    process.stdout.write(`${expect.getState().currentTestName}: ${what} ${Math.abs(error).toExponential(1)}\n`);
  expect(Math.abs(error), what).toBeLessThanOrEqual(bound);
}
