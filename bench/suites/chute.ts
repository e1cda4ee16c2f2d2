/** The chute: the `tilework` command beside LAMMPS, each timed by its own loop timer. */

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { dataFileOf, LAW, physics, runOn, settle, TILT, TIMESTEP } from '../bed.ts';
import { contest, type Entrants, figure, target } from '../contest.ts';
import { runScene } from '../execute.ts';
import { runScript } from '../peers/lammps.ts';
import { type Settings, THREADS, WORK_FOLDER } from '../settings.ts';

/** The copies of the column along and across the slope, and about a second's steps for LAMMPS. */
const BEDS: Record<number, { copies: number[]; steps: number }> = {
  32000: { copies: [4, 2], steps: 1000 },
  320000: { copies: [10, 8], steps: 100 },
};
export const BED_SIZES = Object.keys(BEDS).map(Number);

/** By then the bed moves at several diameters in a unit of time, and its lists are rebuilt every 20 steps or so. */
const STEPS_TO_FLOW = 40_000;

type Run = () => Promise<{ seconds: number; kinetic: number }>;

export async function chute({ kinds, size: only, rounds, quick }: Settings): Promise<void> {
  const sizes = BED_SIZES.filter((size) => size === (only ?? size));
  if (sizes.length === 0) return;
  const settled = await settle();
  const flowing = await runOn({ ...physics(), particles: settled }, quick ? 0 : STEPS_TO_FLOW);
  for (const size of sizes) {
    for (const column of size === BED_SIZES[0] ? [settled, flowing] : [settled]) {
      const steps = quick ? 20 : BEDS[size].steps;
      await writeFile(join(WORK_FOLDER, 'bed.data'), dataFileOf(column, BEDS[size].copies));
      const runs: Record<string, Run> = { LAMMPS: () => runLammps(steps) };
      for (const kind of kinds) {
        runs[kind] = () => runOwn([`--device=${kind}`], steps);
        runs[`${kind} f64`] = () => runOwn([`--device=${kind}`, '--precision=f64'], steps);
      }
      const title = `Chute, ${size.toLocaleString('en')} grains, ${steps} steps, ${column === settled ? 'from rest' : 'in full flow'}`;
      const rate = (seconds: number): string => `${figure((size * steps) / seconds / 1e6)} M grain-steps/s`;
      const best = await contest(title, withSamePhysics(runs), rounds, rate);
      for (const [name, least] of [['native', 2], ['wasm', 1.3], ['native f64'], ['wasm f64']] as const)
        target(`${name} / LAMMPS`, best('LAMMPS') / best(name), 'x', column === settled ? { least } : {});
    }
  }
}

/** Every entrant must end with the kinetic energy that the first did. */
function withSamePhysics(runs: Record<string, Run>): Entrants {
  let first: number | undefined;
  const entrant = (run: Run) => async (): Promise<number> => {
    const { seconds, kinetic } = await run();
    first ??= kinetic;
    if (Math.abs(kinetic / first - 1) < 0.01) return seconds;
    throw new Error(`its kinetic energy ends at ${kinetic}, and the first entrant's at ${first}`);
  };
  return Object.fromEntries(Object.entries(runs).map(([name, run]) => [name, entrant(run)]));
}

async function runOwn(flags: string[], steps: number): ReturnType<Run> {
  const all = [...flags, `--threads=${THREADS}`, `--steps=${steps}`];
  const { last, loopSeconds } = await runScene('programs/chute.ts', all, {});
  return { seconds: loopSeconds, kinetic: last.kineticEnergy };
}

/** The ranks share out x and y, or one would hold only the air above the bed. */
async function runLammps(steps: number): ReturnType<Run> {
  const law = `hooke/history ${LAW.stiffness} NULL ${LAW.damping} NULL ${LAW.friction} 0`;
  const [kinetic, seconds] = (
    await runScript(`
      units lj
      atom_style sphere
      boundary p p fs
      newton off
      comm_modify vel yes
      processors * * 1
      read_data bed.data
      pair_style gran/${law}
      pair_coeff * *
      neighbor 0.1 bin
      neigh_modify delay 0 every 1 check yes
      timestep ${TIMESTEP}
      fix move all nve/sphere
      fix fall all gravity 1 chute ${TILT}
      fix floor all wall/gran ${law} zplane 0 NULL
      thermo_style custom step ke
      thermo_modify norm no
      run ${steps}
    `)
  ).slice(-2);
  return { seconds, kinetic };
}
