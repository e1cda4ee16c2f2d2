/** Runs the random kernel of a seed on a device and as plain JavaScript, and requires the same bits of both. */
import { deepStrictEqual } from 'node:assert';
import { compileFunction } from 'node:vm';
import * as tilework from 'tilework';
import * as tiles from 'tilework/tiles';
import { captureKernels } from '#src/capture/transform';
import { Dice, LENGTH } from './expressions.ts';
import { SLOTS, Statements, TILE_SIZE } from './statements.ts';

const { any, atomic, bool, f32, f64, i32, inOut, input, min, scatter, sum, u8, u32 } = tilework;

const TILES = 2;
const LIBRARY = ['f32', 'f64', 'forLanes', 'sumLanes', 'maxLanes', 'anyLane'] as const;

/** The kernel of a seed, with f32 results marked. One seed in four gives a vertex. Its f64s are stored as `wide`. */
export function generate(seed: number, wide: tilework.ScalarSchema = f64) {
  const isVertex = seed % 4 === 3;
  const own = isVertex ? scatter : inOut;
  const parameters = {
    ints: input(i32),
    uints: input(u32),
    bytes: input(u8),
    flags: input(bool),
    singles: input(f32),
    doubles: input(wide),
    n: i32,
    m: i32,
    trace: own(i32),
    marks: own(u8),
    slots: scatter(f32),
    wideSlots: scatter(wide),
    bins: atomic(i32),
    total: sum(i32),
    least: min(f32),
    seen: any(),
  };
  const body = new Statements(seed)[isVertex ? 'vertex' : 'element']();
  const marked = `(${isVertex ? 'tile' : 'i'}, { ${Object.keys(parameters).join(', ')} }) => {\n'use kernel';\n${body}\n}`;
  const [source, plain] = ['(', 'Math.fround('].map((open) => marked.replaceAll('«', open).replaceAll('»', ')'));
  return { isVertex, parameters, source, plain };
}

export async function compare(device: tilework.Device, seed: number) {
  const { isVertex, parameters, source, plain } = generate(seed, device.kind === 'webgpu' ? f32 : f64);
  const dice = new Dice(~seed);
  const size = isVertex ? TILES : LENGTH - dice.below(24);
  const values = { n: dice.below(6), m: dice.below(12) - 3 };
  const arrays = contents(dice, device.kind === 'webgpu' ? Float32Array : Float64Array);
  const buffers = Object.entries(arrays).map(([name, array]) => {
    const { schema } = parameters[name as keyof typeof arrays];
    return [name, device.buffer(schema, array as never)] as const;
  });
  try {
    const { code } = captureKernels({ file: `seed-${seed}.js`, text: `const body = ${source};` })!;
    const kernel = (isVertex ? tiles.vertex : tilework.kernel)(parameters, define(code));
    await device.run(kernel.over(size, { ...values, ...Object.fromEntries(buffers) } as never));

    const { total, least, seen } = arrays;
    const reductions = {
      total: { add: (value: number) => (total[0] += value) },
      least: { add: (value: number) => (least[0] = Math.min(least[0], value)) },
      seen: { add: (value: boolean) => (seen[0] |= Number(value)) },
    };
    const args = { ...values, ...arrays, flags: Array.from(arrays.flags, Boolean), ...reductions };
    const oracle = define(`const body = ${plain};`);
    for (let index = 0; index < size; index++) oracle(index, args);

    const read = await Promise.all(buffers.map(async ([name, buffer]) => [name, await buffer.read()] as const));
    for (const [name, found] of read) {
      deepStrictEqual({ [name]: Array.from(found as never, Number) }, { [name]: [...arrays[name as 'ints']] });
    }
  } catch (cause) {
    throw new Error(`seed ${seed} differs from JavaScript: ${(cause as Error).message}\n${source}`, { cause });
  } finally {
    for (const [, buffer] of buffers) buffer.dispose();
  }
}

function define(code: string) {
  return compileFunction(`${code}\nreturn body;`, [...LIBRARY])(
    ...LIBRARY.map((name) => ({ ...tilework, ...tiles })[name]),
  );
}

function contents(dice: Dice, Wide: Float32ArrayConstructor | Float64ArrayConstructor) {
  const integer = () =>
    dice.below(5) ? dice.below(90) - 10 : dice.pick([0, -1, 2 ** 31 - 1, -(2 ** 31), 2 ** 24 + 1, dice.below(2 ** 32)]);
  const float = () =>
    dice.below(5) ? (dice.below(2000) - 1000) / 70 : dice.pick([0, -0, 0.5, -1.5, Number.NaN, Infinity, 3e9, -1e19]);
  const length = { length: LENGTH };
  const owners = Math.max(LENGTH, TILES * TILE_SIZE);
  return {
    ints: Int32Array.from(length, integer),
    uints: Uint32Array.from(length, integer),
    bytes: Uint8Array.from(length, integer),
    flags: Uint8Array.from(length, () => dice.below(2)),
    singles: Float32Array.from(length, float),
    doubles: Wide.from(length, float),
    trace: new Int32Array(owners).fill(1),
    marks: new Uint8Array(owners),
    slots: new Float32Array(owners * SLOTS),
    wideSlots: new Wide(owners * SLOTS),
    bins: new Int32Array(4),
    total: new Int32Array(1),
    least: Float32Array.of(Infinity),
    seen: new Uint8Array(1),
  };
}
