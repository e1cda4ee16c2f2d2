/**
 * The melt in GROMACS, as argon, since its list buffer is tuned for real units. The list is built every 20 steps with
 * the default tolerance, which misses a few pairs. The potential is shifted, as by default: that changes no force, and
 * lets GROMACS choose a thinner buffer.
 */

import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Frame } from 'tilework/formats';
import { execute } from '../execute.ts';
import { CUTOFF, edgeOf, type Outcome, rows, TIMESTEP } from '../liquid.ts';
import { THREADS, WORK_FOLDER } from '../settings.ts';

/** In nm, kJ/mol, daltons, ps and kJ/mol/K. */
const [SIGMA, EPSILON, MASS] = [0.3405, 0.996, 39.948];
const TAU = SIGMA * Math.sqrt(MASS / EPSILON);
const BOLTZMANN = 0.008314462618;

/** The energy, in ε for each atom and step, that the default tolerance of 0.005 kJ/mol/ps lets missed pairs cost. */
export const ALLOWED_DRIFT = (0.005 * TIMESTEP * TAU) / EPSILON;

const LIST_STEPS = 20;
const QUIET = { GMX_MAXBACKUP: '-1', OMP_NUM_THREADS: String(THREADS) };

/** Writes the run's input, and gives a way to run it. `simd` is the instruction set that the build must report. */
export async function prepareGromacs(
  gmx: string,
  simd: string,
  frame: Frame,
  steps: number,
): Promise<() => Promise<Outcome>> {
  // The first list's steps warm up, and are not timed. Steps count from 0, so `steps` more follow them.
  const parameters = `
    integrator = md
    dt = ${TIMESTEP * TAU}
    nsteps = ${LIST_STEPS + steps - 1}
    nstlist = ${LIST_STEPS}
    rvdw = ${CUTOFF * SIGMA}
    rcoulomb = ${CUTOFF * SIGMA}
    nstcomm = 100000
    nstcalcenergy = 100000
    nstenergy = 0
    nstlog = 0
  `;
  const topology = `
    [ defaults ]
    1 2
    [ atomtypes ]
    Ar 18 ${MASS} 0 A ${SIGMA} ${EPSILON}
    [ moleculetype ]
    Ar 0
    [ atoms ]
    1 Ar 1 Ar Ar 1 0
    [ system ]
    The liquid
    [ molecules ]
    Ar ${frame.count}
  `;
  await writeFile(join(WORK_FOLDER, 'grompp.mdp'), parameters);
  await writeFile(join(WORK_FOLDER, 'topol.top'), topology);
  await writeFile(join(WORK_FOLDER, 'conf.g96'), configuration(frame));
  await execute([gmx, 'grompp', '-c', 'conf.g96', '-o', `${simd}.tpr`], QUIET);

  return async () => {
    const flags = `-s ${simd}.tpr -ntmpi 1 -ntomp ${THREADS} -nb cpu -noconfout -resetstep ${LIST_STEPS}`;
    await execute([gmx, 'mdrun', ...flags.split(' ')], QUIET);
    const log = await readFile(join(WORK_FOLDER, 'md.log'), 'utf8');
    const used = /SIMD instructions: +(\S+)/.exec(log)?.[1];
    if (used !== simd) throw new Error(`${gmx} is built for ${used}, not ${simd}`);
    return {
      seconds: Number(/ Time: +\S+ +(\S+)/.exec(log)?.[1]),
      temperature: (lastValue(log, 'Temperature') * BOLTZMANN) / EPSILON,
      energy: lastValue(log, 'Total Energy') / EPSILON / frame.count,
    };
  };
}

/** The log's energies are rows of headings, each above a row of values, in columns 15 wide. */
function lastValue(log: string, heading: string): number {
  const lines = log.split('A V E R A G E S')[0].split('\n');
  const row = lines.findLastIndex((line) => line.includes(heading.padStart(15)));
  const column = lines[row].indexOf(heading.padStart(15));
  return Number(lines[row + 1].slice(column, column + 15));
}

/** GROMOS-96's format, which keeps nine decimals. */
function configuration(frame: Frame): string {
  const columns = (xyz: number[], unit: number): string => xyz.map((x) => (x * unit).toFixed(9).padStart(15)).join('');
  const label = (id: number): string => `    1 Ar    Ar   ${String(id).padStart(7)}`;
  const blocks = {
    TITLE: 'The liquid',
    POSITION: rows(frame.fields.position, (id, xyz) => label(id) + columns(xyz, SIGMA)),
    VELOCITY: rows(frame.fields.velocity, (id, xyz) => label(id) + columns(xyz, SIGMA / TAU)),
    BOX: columns(Array<number>(3).fill(edgeOf(frame)), SIGMA),
  };
  return Object.entries(blocks)
    .map(([name, text]) => `${name}\n${text}\nEND\n`)
    .join('');
}
