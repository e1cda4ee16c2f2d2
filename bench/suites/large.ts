/** Two million atoms: the peak memory of the whole process, and the time for an atom beside that among 32,000. */

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { contest, type Entrants, figure, target } from '../contest.ts';
import { runScene } from '../execute.ts';
import { ATOMS, meltCrystal } from '../liquid.ts';
import { type Settings, THREADS, WORK_FOLDER } from '../settings.ts';

export async function large({ kinds, rounds, quick }: Settings): Promise<void> {
  await writeFile(join(WORK_FOLDER, 'liquid.json'), JSON.stringify(await meltCrystal()));
  const sizes = [
    { copies: 2, steps: quick ? 20 : 500 },
    { copies: quick ? 3 : 8, steps: quick ? 5 : 40 },
  ];
  const nameOf = (kind: string, copies: number): string => `${kind}, ${(ATOMS * copies ** 3).toLocaleString('en')}`;
  const bytes: Record<string, number> = {};
  const entrants: Entrants = {};
  for (const kind of kinds) {
    for (const { copies, steps } of sizes) {
      const name = nameOf(kind, copies);
      entrants[name] = async () => {
        const flags = [`--device=${kind}`, `--threads=${THREADS}`, `--steps=${steps}`];
        const { last, loopSeconds, stderr } = await runScene('programs/large.ts', flags, { COPIES: String(copies) });
        bytes[name] = Math.max(bytes[name] ?? 0, Number(stderr.trim().split('\n').at(-1)) / last.count);
        return loopSeconds / steps / last.count;
      };
    }
  }
  const show = (seconds: number): string => `${figure(seconds * 1e9)} ns an atom-step`;
  const best = await contest('The melt at scale', entrants, rounds, show);
  for (const kind of kinds) {
    const [few, many] = sizes.map(({ copies }) => nameOf(kind, copies));
    target(`${many}: time for an atom`, best(many) / best(few), 'x', { most: 1.2 });
    target(`${many}: peak memory`, bytes[many] ?? NaN, 'bytes an atom', { most: 400 });
  }
}
