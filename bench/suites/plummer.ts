/**
 * Barnes-Hut gravity beside REBOUND's. Tilework is timed for a whole step of a simulation, and REBOUND for its tree and
 * forces alone. An error is the root mean square over all the bodies, each as a share of its directly summed force.
 */

import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createDevice } from 'tilework';
import { createSimulation, gravity, plummer } from 'tilework/particles';
import { contest, type Entrants, target, timed } from '../contest.ts';
import { execute, pathTo, runScene } from '../execute.ts';
import { fromCondaForge } from '../peers/install.ts';
import { type Settings, THREADS, WORK_FOLDER } from '../settings.ts';

const TARGETS = { native: 25, wasm: 12 };
const MOST_ERROR = 1.9;

/** A turn is the best of this many steps. */
const CALLS = 3;

export async function plummerSphere(settings: Settings): Promise<void> {
  await atScale(settings);
  await besideRebound(settings);
}

async function besideRebound({ kinds, rounds, quick }: Settings): Promise<void> {
  const particles = plummer({ count: quick ? 4000 : 100_000 });
  await writeFile(join(WORK_FOLDER, 'bodies.bin'), particles.fields.position);
  const forces: Record<string, ArrayLike<number>> = {};
  let direct: ArrayLike<number> | undefined;
  const entrants: Entrants = {
    async REBOUND() {
      const python = await fromCondaForge('rebound', 'bin/python');
      const { stdout } = await execute([python, pathTo('peers/rebound_tree.py'), '2'], {
        OMP_NUM_THREADS: `${THREADS}`,
      });
      const accelerations = new Float64Array(Uint8Array.from(await readFile(join(WORK_FOLDER, 'result.bin'))).buffer);
      forces.REBOUND = accelerations.map((part) => part / particles.count);
      return Number(stdout);
    },
  };
  for (const kind of kinds) {
    entrants[kind] = async () => {
      const [device, force] = [await createDevice({ kind, threads: THREADS }), gravity({ G: 1 })];
      // The step is too short to move the bodies from where REBOUND has them.
      const simulation = await createSimulation({ particles, forces: [force], timestep: 1e-15 }, { device });
      let seconds = Infinity;
      for (let call = 0; call < CALLS; call++) seconds = Math.min(seconds, await timed(() => simulation.step()));
      forces[kind] = await simulation.read('force');
      force.parameters.theta = 0;
      direct ??= await simulation.read('force');
      await device.dispose();
      return seconds;
    };
  }
  const title = `A Plummer sphere of ${particles.count.toLocaleString('en')} bodies: tree and forces`;
  const best = await contest(title, entrants, rounds);
  for (const [name, found] of Object.entries(forces)) {
    const error = direct ? 1000 * rmsError(found, direct) : NaN;
    target(`${name}: RMS error`, error, 'thousandths', name === 'REBOUND' ? {} : { most: MOST_ERROR });
  }
  for (const kind of kinds) target(`${kind} / REBOUND`, best('REBOUND') / best(kind), 'x', { least: TARGETS[kind] });
}

async function atScale({ kinds, rounds, quick }: Settings): Promise<void> {
  const [few, many] = quick ? [2000, 20_000] : [100_000, 1_000_000];
  const nameOf = (kind: string, count: number): string => `${kind}, ${count.toLocaleString('en')}`;
  const run = async (kind: string, count: number, environment = {}) => {
    const steps = (2 * many) / count;
    const flags = [`--device=${kind}`, `--threads=${THREADS}`, `--steps=${steps}`];
    const { loopSeconds, stderr } = await runScene('programs/plummer.ts', flags, { ...environment, COUNT: `${count}` });
    return { seconds: loopSeconds / steps, bytes: Number(stderr.trim().split('\n').at(-1)) / count };
  };
  const peaks: Record<string, number> = {};
  const entrants: Entrants = {};
  for (const kind of kinds) {
    for (const count of [few, many]) {
      const name = nameOf(kind, count);
      entrants[name] = async () => {
        const { seconds, bytes } = await run(kind, count);
        peaks[name] = Math.max(peaks[name] ?? 0, bytes);
        return seconds;
      };
    }
  }
  const best = await contest('A step of a Plummer sphere, at scale', entrants, rounds);
  for (const kind of kinds) {
    const [name, free] = [nameOf(kind, many), await run(kind, many, { FREE: '1' })];
    target(`${name}: time`, best(name) / best(nameOf(kind, few)), 'x', { most: 14 });
    target(`${name}: tree and forces take`, peaks[name] - free.bytes, 'bytes a body', { most: 300 });
    target(`${name}: the whole process takes`, peaks[name], 'bytes a body');
  }
}

function rmsError(found: ArrayLike<number>, exact: ArrayLike<number>): number {
  let sum = 0;
  for (let k = 0; k < exact.length; k += 3) {
    const miss = Math.hypot(found[k] - exact[k], found[k + 1] - exact[k + 1], found[k + 2] - exact[k + 2]);
    sum += (miss / Math.hypot(exact[k], exact[k + 1], exact[k + 2])) ** 2;
  }
  return Math.sqrt((3 * sum) / exact.length);
}
