/** The waits: for the command's first step, for a kernel to compile, and between two steps of a program. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { createDevice, i32, repeat } from 'tilework';
import { contest, type Entrants, figure, target, timed } from '../contest.ts';
import { COMMAND, type Environment, execute, pathTo } from '../execute.ts';
import { tick } from '../programs/kernels.ts';
import { type Kind, type Settings, THREADS, WORK_FOLDER } from '../settings.ts';

const [COLD, WARM] = ['native, empty cache', 'native, from the cache'];

export async function start({ kinds, rounds }: Settings): Promise<void> {
  const entrants = coldAndWarm(kinds, async (kind, environment) => {
    const flags = ['--json', '--steps=1', `--device=${kind}`, `--threads=${THREADS}`];
    const begun = performance.now();
    const child = spawn(process.execPath, [COMMAND, 'run', pathTo('../examples/melt.ts'), ...flags], {
      env: { ...process.env, ...environment },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    let seconds: number | undefined;
    createInterface(child.stdout).on('line', (line) => {
      if (line.startsWith('{"step":1,')) seconds = (performance.now() - begun) / 1000;
    });
    await once(child, 'close');
    if (seconds === undefined) throw new Error('the command made no step');
    return seconds;
  });
  const best = await contest('From the command to its first step, 32,000 atoms', entrants, rounds);
  for (const name of Object.keys(entrants)) target(name, best(name), 's', { most: 2 });
}

export async function compile({ kinds, rounds }: Settings): Promise<void> {
  const script = [
    process.execPath,
    '--import',
    import.meta.resolve('tilework/register'),
    pathTo('programs/compile.ts'),
  ];
  const entrants = coldAndWarm(kinds, async (kind, environment) =>
    Number((await execute([...script, kind, String(THREADS)], environment)).stdout),
  );
  const best = await contest("Compiling the drift kernel, as a new process's first", entrants, rounds);
  for (const [name, most] of Object.entries({ [COLD]: 500, [WARM]: 20, wasm: 100 }))
    target(name, best(name) * 1000, 'ms', { most });
}

export async function overhead({ kinds, rounds, quick }: Settings): Promise<void> {
  const steps = quick ? 100 : 200_000;
  const entrants: Entrants = {};
  for (const kind of kinds) {
    entrants[kind] = async () => {
      const device = await createDevice({ kind, threads: THREADS });
      // A tile for each thread, so that every step is shared out and waited for.
      const ticks = device.tileBuffer(i32, Array<number>(THREADS).fill(1));
      const program = repeat(steps, tick.over(THREADS, { ticks }));
      await device.compile(program);
      const seconds = await timed(() => device.run(program));
      await device.dispose();
      return seconds / steps;
    };
  }
  const show = (seconds: number): string => `${figure(seconds * 1e6)} µs`;
  const best = await contest('A step of a program that does next to nothing', entrants, rounds, show);
  for (const kind of kinds) target(kind, best(kind) * 1e6, 'µs', { most: 10 });
}

/** Each round starts with a new cache of native code, which the cold turn fills for the warm one. */
function coldAndWarm(
  kinds: readonly Kind[],
  time: (kind: Kind, environment: Environment) => Promise<number>,
): Entrants {
  let cache = '';
  const native: Entrants = {
    [COLD]: () => {
      cache = mkdtempSync(join(WORK_FOLDER, 'cache-'));
      return time('native', { XDG_CACHE_HOME: cache });
    },
    [WARM]: () => time('native', { XDG_CACHE_HOME: cache }),
  };
  return { ...(kinds.includes('native') && native), ...(kinds.includes('wasm') && { wasm: () => time('wasm', {}) }) };
}
