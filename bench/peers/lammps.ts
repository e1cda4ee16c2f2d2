/** The melt in LAMMPS, with a list that is checked at every step, and so misses no pair. */

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Frame } from 'tilework/formats';
import { execute } from '../execute.ts';
import { CUTOFF, edgeOf, type Outcome, rows, TIMESTEP } from '../liquid.ts';
import { THREADS, WORK_FOLDER } from '../settings.ts';
import { fromDebian } from './install.ts';

export function writeDataFile(frame: Frame): Promise<void> {
  const sections = [
    'The liquid',
    `${frame.count} atoms\n1 atom types`,
    ['x', 'y', 'z'].map((axis) => `0 ${edgeOf(frame)} ${axis}lo ${axis}hi`).join('\n'),
    'Masses\n\n1 1',
    'Atoms # atomic',
    rows(frame.fields.position, (id, xyz) => `${id} 1 ${xyz.join(' ')}`),
    'Velocities',
    rows(frame.fields.velocity, (id, xyz) => `${id} ${xyz.join(' ')}`),
  ];
  return writeFile(join(WORK_FOLDER, 'liquid.data'), `${sections.join('\n\n')}\n`);
}

export async function runLammps(steps: number): Promise<Outcome> {
  const script = `
    units lj
    atom_style atomic
    read_data liquid.data
    pair_style lj/cut ${CUTOFF}
    pair_coeff 1 1 1 1
    neighbor 0.3 bin
    neigh_modify delay 0 every 1 check yes
    timestep ${TIMESTEP}
    fix move all nve
    thermo_style custom step temp etotal
    run ${steps}
  `;
  const [temperature, energy, seconds] = await runScript(script);
  return { seconds, temperature, energy };
}

/** Gives the last two numbers of the last thermo line, and then the loop's seconds. */
export async function runScript(script: string): Promise<number[]> {
  const [lmp, mpirun] = [await fromDebian('lammps', 'lmp'), await fromDebian('openmpi-bin', 'mpirun')];
  await writeFile(join(WORK_FOLDER, 'script.in'), script);
  const launch = [mpirun, '--allow-run-as-root', '-np', String(THREADS)];
  const { stdout } = await execute([...launch, lmp, '-sf', 'opt', '-log', 'none', '-in', 'script.in'], {
    OMP_NUM_THREADS: '1',
  });
  return /(\S+) +(\S+) *\nLoop time of (\S+)/.exec(stdout)?.slice(1).map(Number) ?? [];
}
