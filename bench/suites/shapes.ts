/** Virtual calls: over a list of mixed classes beside Numba, and on one bound class beside the same code inline. */

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createDevice, type Program, random, real, vec3 } from 'tilework';
import { contest, target, timed } from '../contest.ts';
import { Box, marchBound, marchInline, nearest, Shape, shapeFrom } from '../programs/shapes.ts';
import { type Settings, THREADS, WORK_FOLDER } from '../settings.ts';
import { besideNumba, requireClose } from './numba.ts';

/** The two forms differ by less than one call varies, so each gets many short turns. */
const TURNS_A_ROUND = 15;

export async function shapes(settings: Settings): Promise<void> {
  const size = settings.quick ? 2 ** 14 : 2 ** 22;
  const coordinates = new Float32Array(3 * size).map((_, k) => 8 * random(2, k, 0) - 4);
  await mixedList(settings, size, coordinates);
  await boundClass(settings, size, coordinates);
}

async function mixedList(settings: Settings, size: number, coordinates: Float32Array): Promise<void> {
  const rows = Array.from({ length: 16 }, (_, k) => {
    const [kind, draw] = [k % 4, (n: number): number => random(3, k, n)];
    const vector = vec3(draw(3), draw(4), draw(5)).normalize();
    // A plane lies off to one side, or it would be the nearest to half of the points.
    const point = kind === 1 ? vector.mul(-5) : vec3(draw(0), draw(1), draw(2)).mul(6).sub(3);
    return [kind, point.x, point.y, point.z, vector.x, vector.y, vector.z, 0.2 + draw(6)];
  });
  await writeFile(join(WORK_FOLDER, 'shapes.bin'), new Float32Array(rows.flat()));
  await writeFile(join(WORK_FOLDER, 'points.bin'), coordinates);
  await besideNumba(settings, {
    name: 'shapes',
    title: `Least distance of ${size.toLocaleString('en')} points to 16 shapes of 4 classes, f32`,
    size,
    targets: { native: 2.5, wasm: 1 },
    Result: Float32Array,
    resultLength: size,
    tolerance: 1e-5,
    prepare(device) {
      const [points, distances] = [device.buffer(vec3, coordinates), device.buffer(real, size)];
      const shapes = device.buffer(Shape, rows.map(shapeFrom));
      return { program: nearest.over(size, { shapes, points, distances }), result: distances };
    },
  });
}

async function boundClass({ kinds, rounds }: Settings, size: number, coordinates: Float32Array): Promise<void> {
  const fields = { center: vec3(0.5, 0, -1), half: vec3(1, 2, 0.5) };
  for (const kind of kinds) {
    const device = await createDevice({ kind, threads: THREADS });
    const [points, distances] = [device.buffer(vec3, coordinates), device.buffer(real, size)];
    const inline = marchInline.over(size, { ...fields, points, distances });
    const bound = marchBound.over(size, { shape: new Box(fields), points, distances });
    const resultOf = (program: Program) => device.run(program).then(() => distances.read());
    requireClose(await resultOf(bound), await resultOf(inline), 1e-6);
    const best = await contest(
      `A box's distance, 16 times for each point, on ${kind}`,
      { inline: () => timed(() => device.run(inline)), bound: () => timed(() => device.run(bound)) },
      rounds * TURNS_A_ROUND,
    );
    target('bound / inline', best('bound') / best('inline'), 'x', { most: 1.03 });
    await device.dispose();
  }
}
