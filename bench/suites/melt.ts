/** The Lennard-Jones melt: the `tilework` command beside LAMMPS and GROMACS, each timed by its own loop timer. */

import { existsSync } from 'node:fs';
import type { Frame } from 'tilework/formats';
import { createSimulation } from 'tilework/particles';
import { contest, type Entrants, figure, target } from '../contest.ts';
import { type Environment, runScene } from '../execute.ts';
import { ATOMS, type Liquid, meltCrystal, type Outcome, physics, repeated } from '../liquid.ts';
import { ALLOWED_DRIFT, prepareGromacs } from '../peers/gromacs.ts';
import { fromCondaForge, fromDebian } from '../peers/install.ts';
import { runLammps, writeDataFile } from '../peers/lammps.ts';
import { type Kind, type Settings, THREADS } from '../settings.ts';

/** The steps for each size: about a second's work, in whole lifetimes of GROMACS's list. */
const STEPS: Record<number, number> = { 4000: 4000, 32000: 500, 256000: 80 };
export const SIZES = Object.keys(STEPS).map(Number);

const [LAMMPS, SSE, AVX2, AVX512] = ['LAMMPS', 'GROMACS 2022 SSE', 'GROMACS 2026 AVX2', 'GROMACS 2026 AVX-512'];
const NARROW = 'native held to AVX2';

type Runs = Record<string, () => Promise<Outcome>>;

/** The state that every entrant starts from. `shift` is what shifting the potential adds to an atom's energy. */
interface Start {
  readonly frame: Frame;
  readonly temperature: number;
  readonly energy: number;
  readonly shift: number;
}

export async function melt(settings: Settings): Promise<void> {
  const liquid = await meltCrystal();
  for (const size of SIZES.filter((size) => size === (settings.size ?? size))) {
    const steps = settings.quick ? 20 : STEPS[size];
    const start = await startOf(liquid, size);
    await writeDataFile(start.frame);
    const runs = { ...ownRuns(settings, steps), ...(await peerRuns(settings, start, steps)) };
    const outcomes = new Map<string, Outcome>();
    const entrants: Entrants = {};
    for (const [name, run] of Object.entries(runs)) {
      entrants[name] = async () => {
        const outcome = await run();
        requireSamePhysics(outcome, start, name.startsWith('GROMACS') ? steps * ALLOWED_DRIFT : 0);
        outcomes.set(name, outcome);
        return outcome.seconds;
      };
    }
    const title = `Melt, ${size.toLocaleString('en')} atoms, ${steps} steps`;
    const rate = (seconds: number): string => `${figure((size * steps) / seconds / 1e6)} M atom-steps/s`;
    showTargets(await contest(title, entrants, settings.rounds, rate), size);
    const range = (key: keyof Outcome): string => {
      const values = Array.from(outcomes.values(), (outcome) => outcome[key]);
      return `${Math.min(...values).toFixed(4)} to ${Math.max(...values).toFixed(4)}`;
    };
    console.log(`  All end with temperature ${range('temperature')}, and energy per atom ${range('energy')}.`);
    if (NARROW in runs && !(AVX512 in runs))
      console.log('  native uses AVX-512 here, and there is no such build of GROMACS: compare the AVX2 rows too.');
  }
}

function showTargets(best: (name: string) => number, size: number): void {
  const ratio = (ours: string, theirs: string, least?: number): void =>
    target(`${ours} / ${theirs}`, best(theirs) / best(ours), 'x', { least });
  ratio('native', AVX2, 1.25);
  ratio(NARROW, AVX2);
  ratio('native', AVX512);
  ratio('native', LAMMPS);
  ratio('native f64', LAMMPS, 3);
  ratio('wasm', LAMMPS, 3);
  ratio('wasm', SSE, 1);
  ratio('wasm f64', LAMMPS, 1.7);
  ratio('wasm', 'wasm, 1 thread', size >= 32000 ? 1.8 : undefined);
  ratio('native, own force', 'native', 0.9);
  ratio('wasm, own force', 'wasm', 0.9);
}

async function startOf(liquid: Liquid, size: number): Promise<Start> {
  const state = repeated(liquid, Math.round(Math.cbrt(size / ATOMS)));
  const plain = await createSimulation({ ...state, ...physics() });
  const shifted = await createSimulation({ ...state, ...physics(true) }, { device: plain.device });
  const { temperature, kineticEnergy, potentialEnergy } = await plain.observe();
  const shift = ((await shifted.observe()).potentialEnergy - potentialEnergy) / size;
  const frame = await plain.frame();
  await plain.dispose();
  return { frame, temperature, energy: (kineticEnergy + potentialEnergy) / size, shift };
}

/** Trajectories part ways, but the energy is kept and the temperature stays near where the liquid has settled. */
function requireSamePhysics({ seconds, temperature, energy }: Outcome, start: Start, drift: number): void {
  const kept = Math.abs(energy - start.energy) < 0.01 + drift;
  if (seconds > 0 && kept && Math.abs(temperature - start.temperature) < 0.05 + drift) return;
  throw new Error(
    `after ${seconds} s its temperature is ${temperature} and its energy ${energy}, from ${start.temperature} and ${start.energy}`,
  );
}

function ownRuns({ kinds, hasAvx512 }: Settings, steps: number): Runs {
  const own =
    (kind: Kind, scene: string, flags: string[] = [], environment: Environment = {}) =>
    async (): Promise<Outcome> => {
      const all = [`--device=${kind}`, `--threads=${THREADS}`, `--steps=${steps}`, ...flags];
      const { last, loopSeconds } = await runScene(`programs/${scene}.ts`, all, environment);
      const energy = (last.kineticEnergy + last.potentialEnergy) / last.count;
      return { seconds: loopSeconds, temperature: last.temperature, energy };
    };
  const runs: Runs = {};
  for (const kind of kinds) {
    runs[kind] = own(kind, 'melt');
    if (kind === 'wasm') runs['wasm, 1 thread'] = own(kind, 'melt', ['--threads=1']);
    else if (hasAvx512) runs[NARROW] = own(kind, 'melt', [], { CC: `${process.env.CC ?? 'cc'} -mno-avx512f` });
    runs[`${kind}, own force`] = own(kind, 'own-force');
    runs[`${kind} f64`] = own(kind, 'melt', ['--precision=f64']);
  }
  return runs;
}

async function peerRuns({ kinds, hasAvx512 }: Settings, { frame, shift }: Start, steps: number): Promise<Runs> {
  const gromacs = (simd: string, find: () => Promise<string>): Runs[string] => {
    let run: Runs[string] | undefined;
    return async () => {
      run ??= await prepareGromacs(await find(), simd, frame, steps);
      const outcome = await run();
      return { ...outcome, energy: outcome.energy - shift };
    };
  };
  const runs: Runs = { [LAMMPS]: () => runLammps(steps) };
  if (kinds.includes('wasm')) runs[SSE] = gromacs('SSE4.1', () => fromDebian('gromacs', 'gmx'));
  if (kinds.includes('native')) {
    const find = (): Promise<string> => fromCondaForge('gromacs=2026.3=nompi*', 'bin.AVX2_256/gmx');
    runs[AVX2] = gromacs('AVX2_256', find);
    const wide = (await find().catch(() => '')).replace('AVX2_256', 'AVX_512');
    if (hasAvx512 && existsSync(wide)) runs[AVX512] = gromacs('AVX_512', async () => wide);
  }
  return runs;
}
