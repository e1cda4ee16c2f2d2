/** A *grid* is evenly spaced points that fill a box, with x running fastest. */

import * as v from 'valibot';
import { output } from '../../data/access.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { check, finite, point, wholeFrom } from '../../data/options.ts';
import { i32, real, struct, type Value } from '../../data/schema.ts';
import { type Vec3, type Vec3Like, vec3 } from '../../data/vector.ts';
import type { Device } from '../../devices/device.ts';
import { kernel } from '../../program/kernel.ts';
import { ImplicitFunction } from '../implicit-function.ts';
import { joinTime, splitTime, Time } from './time.ts';
import { inWorkspace, type Reals, type Workspace } from './workspace.ts';

export interface GridOptions {
  /** The first point and the last. */
  readonly min: Vec3Like;
  readonly max: Vec3Like;
  /** The number of points along each axis. */
  readonly size: readonly [number, number, number];
  /** The moment at which a moving shape is taken. The default is 0. */
  readonly time?: number;
}

/** Each point may have 5 triangles, and their corners must be counted in an i32. */
const MOST_POINTS = 2 ** 27;

/** `least` is the fewest points along an axis. */
export function gridEntries(least: number) {
  const count = wholeFrom(least);
  const size = v.pipe(
    v.strictTuple([count, count, count], 'must be three numbers'),
    v.check(([x, y, z]) => x * y * z <= MOST_POINTS, `must give at most ${MOST_POINTS} points`),
  );
  return { min: point, max: point, size, time: v.optional(finite, 0) };
}

const Options = v.strictObject(gridEntries(1));

/**
 * The counts include `margin` more layers of points on every side. Those lie at the same places as the outermost
 * layers within them, and are outside every shape.
 */
export const Grid = struct({ min: vec3, max: vec3, nx: i32, ny: i32, nz: i32, margin: i32 });
export type Grid = Value<typeof Grid>;

/**
 * The values of a shape at the points of a grid: point `(x, y, z)` is at index `(z * ny + y) * nx + x`.
 *
 * @example
 * const values = await sampleGrid(device, shape, { min: vec3(0, 0, 0), max: vec3(1, 1, 1), size: [64, 64, 64] });
 */
export function sampleGrid(device: Device, shape: ImplicitFunction, options: GridOptions): Promise<Reals> {
  return inWorkspace(device, 'sampleGrid', async (space) => {
    const checked = check(Options, options, 'sampleGrid');
    return (await valuesOn(space, shape, gridOf(checked, 0, 'sampleGrid'), checked.time)).read();
  });
}

export function gridOf({ min, max, size }: GridOptions, margin: number, what: string): Grid {
  for (const [index, axis] of (['x', 'y', 'z'] as const).entries()) {
    if (min[axis] < max[axis] || (min[axis] === max[axis] && size[index] === 1)) continue;
    throw new RangeError(`${what}: min.${axis} (${min[axis]}) must be less than max.${axis} (${max[axis]})`);
  }
  const [nx, ny, nz] = size.map((count) => count + 2 * margin);
  return { min: vec3(min.x, min.y, min.z), max: vec3(max.x, max.y, max.z), nx, ny, nz, margin };
}

export function pointOf({ min, max, nx, ny, nz, margin }: Grid, index: Vec3): Vec3 {
  'use kernel';
  const cells = vec3(nx, ny, nz).sub(1 + 2 * margin);
  const fraction = index.sub(margin).max(0).min(cells).div(cells.max(1));
  return min.mul(fraction.negate().add(1)).add(max.mul(fraction));
}

const sample = kernel(
  { shape: ImplicitFunction, grid: Grid, time: Time, values: output(real) },
  (i, { shape, grid, time, values }) => {
    'use kernel';
    const { nx, ny, nz, margin } = grid;
    const isMargin = Math.min(i.x, i.y, i.z, nx - 1 - i.x, ny - 1 - i.y, nz - 1 - i.z) < margin;
    values[(i.z * ny + i.y) * nx + i.x] = isMargin
      ? Infinity
      : shape.valueAt(pointOf(grid, vec3(i.x, i.y, i.z)), joinTime(time));
  },
);

export async function valuesOn(
  { device, buffer }: Workspace,
  shape: ImplicitFunction,
  grid: Grid,
  time: number,
): Promise<DeviceBuffer<typeof real>> {
  const { nx, ny, nz } = grid;
  const values = buffer(real, nx * ny * nz);
  await device.run(sample.over([nx, ny, nz], { shape, grid, time: splitTime(time), values }));
  return values;
}
