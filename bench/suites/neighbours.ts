/** An octree on points that fill a cube, and the nearest neighbours of each, beside SciPy's k-d tree. */

import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { array, createDevice, i32, random, sequence, vec3 } from 'tilework';
import { octree } from 'tilework/collections';
import { contest, type Entrants, target, timed } from '../contest.ts';
import { execute, pathTo } from '../execute.ts';
import { fromCondaForge } from '../peers/install.ts';
import { type Settings, THREADS, WORK_FOLDER } from '../settings.ts';

const NEIGHBOURS = 8;

/** SciPy works in f64, so it may order two neighbours otherwise where their distances round to one f32. */
const MOST_DIFFERENT = 1e-5;

export async function neighbours({ kinds, rounds, quick }: Settings): Promise<void> {
  const count = quick ? 20_000 : 1_000_000;
  const points = new Float32Array(3 * count).map((_, k) => random(1, k, 0));
  await writeFile(join(WORK_FOLDER, 'points.bin'), points);
  let expected: Int32Array | undefined;
  const entrants: Entrants = {
    async cKDTree() {
      const python = await fromCondaForge('scipy', 'bin/python');
      const { stdout } = await execute([python, pathTo('peers/scipy_tree.py'), `${NEIGHBOURS}`, `${THREADS}`]);
      expected = new Int32Array(Uint8Array.from(await readFile(join(WORK_FOLDER, 'result.bin'))).buffer);
      return Number(stdout);
    },
  };
  for (const kind of kinds) {
    entrants[kind] = async () => {
      const device = await createDevice({ kind, threads: THREADS });
      const [tree, rows] = [octree(device.buffer(vec3, points)), device.buffer(array(i32, NEIGHBOURS), count)];
      const program = sequence(tree.build, tree.neighbours(rows));
      await device.run(program);
      const seconds = await timed(() => device.run(program));
      const found = await rows.read(new Int32Array(NEIGHBOURS * count));
      await device.dispose();
      const different = expected?.filter((index, k) => index !== found[k]).length ?? 0;
      if (different > MOST_DIFFERENT * found.length) throw new Error(`${different} neighbours differ from SciPy's`);
      return seconds;
    };
  }
  const title = `An octree on ${count.toLocaleString('en')} points, and ${NEIGHBOURS} neighbours of each`;
  const best = await contest(title, entrants, rounds);
  for (const kind of kinds) target(`${kind} / cKDTree`, best('cKDTree') / best(kind), 'x', { least: 3 });
}
