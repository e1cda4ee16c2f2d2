/** The chute: a deep bed of unit spheres on a floor, with gravity tilted, after Silbert et al., Phys. Rev. E 64 (2001). */

import { vec3 } from 'tilework';
import type { Frame } from 'tilework/formats';
import { Plane } from 'tilework/geometry';
import { createSimulation, fill, hooke, type Scene, uniformGravity, wall } from 'tilework/particles';

export const LAW = { stiffness: 5000, damping: 40, tangentialDamping: 0, friction: 0.5 };
export const TILT = 26;
export const TIMESTEP = 0.0006;

/** A *column* is the piece of the bed that larger ones repeat. */
const COLUMN = { grains: 4000, edge: 10, height: 80 };

export function physics(degrees = TILT): Omit<Scene, 'particles'> {
  const [contact, tilt] = [hooke(LAW), (degrees * Math.PI) / 180];
  return {
    forces: [contact, uniformGravity({ acceleration: vec3(Math.sin(tilt), 0, -Math.cos(tilt)) })],
    walls: [wall({ shape: new Plane({ origin: vec3(0, 0, 0), normal: vec3(0, 0, 1) }), contact })],
    sides: { x: 'periodic', y: 'periodic', z: 'open' },
    timestep: TIMESTEP,
  };
}

/** Lets a column fall and come to rest on a level floor. */
export function settle(): Promise<Frame> {
  const { grains: count, edge, height } = COLUMN;
  const loose = fill({ min: vec3(0, 0, 0), max: vec3(edge, edge, height), radius: 0.5, density: 6 / Math.PI, count });
  return runOn({ ...physics(0), particles: loose, velocities: { temperature: 1 }, timestep: 0.002 }, 15_000);
}

export async function runOn(scene: Scene, steps: number): Promise<Frame> {
  const simulation = await createSimulation(scene);
  await simulation.step(steps);
  const frame = await simulation.frame();
  await simulation.dispose();
  return frame;
}

/** A LAMMPS data file of `across` by `along` copies of a column. */
export function dataFileOf({ count, fields }: Frame, [along, across]: readonly number[]): string {
  const { position, velocity = [], angularVelocity = [] } = fields;
  const { edge, height } = COLUMN;
  const three = (values: ArrayLike<number>, k: number): number[] => [0, 1, 2].map((axis) => values[3 * k + axis]);
  const [atoms, velocities]: string[][] = [[], []];
  for (let copy = 0; copy < along * across; copy++) {
    for (let k = 0; k < count; k++) {
      const [id, [x, y, z]] = [atoms.length + 1, three(position, k)];
      atoms.push(`${id} 1 1 ${6 / Math.PI} ${x + edge * Math.floor(copy / across)} ${y + edge * (copy % across)} ${z}`);
      velocities.push([id, ...three(velocity, k), ...three(angularVelocity, k)].join(' '));
    }
  }
  const sections = [
    'The bed',
    `${atoms.length} atoms\n1 atom types`,
    `0 ${along * edge} xlo xhi\n0 ${across * edge} ylo yhi\n0 ${height} zlo zhi`,
    'Atoms # sphere',
    atoms.join('\n'),
    'Velocities',
    velocities.join('\n'),
  ];
  return `${sections.join('\n\n')}\n`;
}
