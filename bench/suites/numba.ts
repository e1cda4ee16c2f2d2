/** Plainly written kernels beside the same loops in Numba, with their results compared. */

import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createDevice, type Device, i32, type Program, random, vec3 } from 'tilework';
import { contest, type Entrants, target, timed } from '../contest.ts';
import { execute, pathTo } from '../execute.ts';
import { fromCondaForge } from '../peers/install.ts';
import { attract, escapeTimes, Star } from '../programs/kernels.ts';
import { type Kind, type Settings, THREADS, WORK_FOLDER } from '../settings.ts';

/** A turn is a call that warms up, and then the best of this many. */
const CALLS = 3;

type Numbers = Int32Array | Float32Array;

interface Work {
  readonly name: string;
  readonly title: string;
  readonly size: number;
  readonly targets: Record<Kind, number>;
  readonly Result: Int32ArrayConstructor | Float32ArrayConstructor;
  readonly resultLength: number;
  /** The sum of the differences from Numba's result, over the sum of that result's magnitudes. */
  readonly tolerance: number;
  prepare(device: Device): { program: Program; result: { read(into: Numbers): Promise<Numbers> } };
}

export function mandelbrot(settings: Settings): Promise<void> {
  const size = settings.quick ? 256 : 2048;
  return besideNumba(settings, {
    name: 'mandelbrot',
    title: `Mandelbrot, ${size}² pixels, 256 iterations, f32`,
    size,
    targets: { native: 4, wasm: 2 },
    Result: Int32Array,
    resultLength: size * size,
    // On the set's edge, the last bit of a product decides when a point escapes.
    tolerance: 1e-3,
    prepare(device) {
      const counts = device.buffer(i32, size * size);
      return { program: escapeTimes.over([size, size], { counts, size, pixel: 3 / size }), result: counts };
    },
  });
}

export async function gravity(settings: Settings): Promise<void> {
  const size = settings.quick ? 1024 : 16384;
  const contents = new Float32Array(4 * size).map((_, k) => random(1, k, 0));
  await writeFile(join(WORK_FOLDER, 'stars.bin'), contents);
  return besideNumba(settings, {
    name: 'gravity',
    title: `All-pairs gravity, ${size.toLocaleString('en')} bodies, f32`,
    size,
    targets: { native: 1, wasm: 0.4 },
    Result: Float32Array,
    resultLength: 3 * size,
    tolerance: 1e-5,
    prepare(device) {
      const [stars, accelerations] = [device.buffer(Star, contents), device.buffer(vec3, size)];
      return { program: attract.over(size, { stars, accelerations }), result: accelerations };
    },
  });
}

export async function besideNumba({ kinds, rounds }: Settings, work: Work): Promise<void> {
  let expected: Numbers | undefined;
  const entrants: Entrants = {
    async Numba() {
      const python = await fromCondaForge('numba', 'bin/python');
      const line = [python, pathTo('peers/numba_kernels.py'), work.name, String(work.size), String(CALLS)];
      const { stdout } = await execute(line, { NUMBA_NUM_THREADS: String(THREADS) });
      expected = new work.Result(Uint8Array.from(await readFile(join(WORK_FOLDER, 'result.bin'))).buffer);
      return Number(stdout);
    },
  };
  for (const kind of kinds) {
    entrants[kind] = async () => {
      const device = await createDevice({ kind, threads: THREADS });
      const { program, result } = work.prepare(device);
      await device.run(program);
      let seconds = Infinity;
      for (let call = 0; call < CALLS; call++) seconds = Math.min(seconds, await timed(() => device.run(program)));
      const found = await result.read(new work.Result(work.resultLength));
      await device.dispose();
      if (expected) requireClose(found, expected, work.tolerance);
      return seconds;
    };
  }
  const best = await contest(work.title, entrants, rounds);
  for (const kind of kinds) target(`${kind} / Numba`, best('Numba') / best(kind), 'x', { least: work.targets[kind] });
}

export function requireClose(found: ArrayLike<number>, expected: ArrayLike<number>, tolerance: number): void {
  let [difference, magnitude] = [0, 0];
  for (let k = 0; k < found.length; k++) {
    difference += Math.abs(found[k] - expected[k]);
    magnitude += Math.abs(expected[k]);
  }
  if (!(difference <= tolerance * magnitude)) throw new Error(`its result differs by ${difference / magnitude}`);
}
