/**
 * The *liquid* is the start of every melt: an fcc crystal of 4,000 atoms at density 0.8442, melted from temperature
 * 1.44. A larger one is *copies* of it along each axis. Velocities are drawn afresh for each atom, so that the copies
 * part ways, and neighbour lists expire as often as in any liquid of that size.
 */

import type { Frame } from 'tilework/formats';
import { createSimulation, lattice, lennardJones, type Scene } from 'tilework/particles';

export const ATOMS = 4000;
export const CUTOFF = 2.5;
export const TIMESTEP = 0.005;
/** Where the melt settles. */
const TEMPERATURE = 0.7;

/** A cube with one corner at the origin. */
export interface Liquid {
  readonly edge: number;
  readonly position: readonly number[];
}

/** How a run of the liquid ended. The energy is the total for each atom. */
export interface Outcome {
  readonly seconds: number;
  readonly temperature: number;
  readonly energy: number;
}

export async function meltCrystal(): Promise<Liquid> {
  const simulation = await createSimulation({
    ...physics(),
    particles: lattice({ kind: 'fcc', cells: 10, density: 0.8442 }),
    velocities: { temperature: 1.44 },
  });
  await simulation.step(2000);
  const frame = await simulation.frame();
  await simulation.dispose();
  return { edge: edgeOf(frame), position: Array.from(frame.fields.position) };
}

export function physics(shift = false): Pick<Scene, 'forces' | 'timestep'> {
  return { forces: [lennardJones({ epsilon: 1, sigma: 1, cutoff: CUTOFF, shift })], timestep: TIMESTEP };
}

export function repeated({ edge, position }: Liquid, copies: number): Pick<Scene, 'particles' | 'velocities'> {
  const [count, side] = [ATOMS * copies ** 3, edge * copies];
  const load = async (): Promise<Frame> => ({
    count,
    box: {
      origin: [0, 0, 0],
      vectors: [
        [side, 0, 0],
        [0, side, 0],
        [0, 0, side],
      ],
      periodic: [true, true, true],
    },
    fields: {
      position: new Float64Array(3 * count).map((_, k) => {
        const copy = Math.floor(k / position.length);
        return position[k % position.length] + edge * (Math.floor(copy / copies ** (k % 3)) % copies);
      }),
    },
  });
  return { particles: { load }, velocities: { temperature: TEMPERATURE } };
}

export function edgeOf({ box }: Frame): number {
  return box?.vectors[0][0] ?? NaN;
}

/** A line of text for each atom, from its id and its three components of a field. */
export function rows(field: ArrayLike<number> = [], write: (id: number, xyz: number[]) => string): string {
  return Array.from({ length: field.length / 3 }, (_, k) =>
    write(k + 1, [field[3 * k], field[3 * k + 1], field[3 * k + 2]]),
  ).join('\n');
}
