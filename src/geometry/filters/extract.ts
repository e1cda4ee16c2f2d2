/** Picks the points that lie on one side of a shape. */

import * as v from 'valibot';
import { input, output, scatter } from '../../data/access.ts';
import { type Contents, DeviceBuffer } from '../../data/buffer.ts';
import { check, finite } from '../../data/options.ts';
import { bool, i32 } from '../../data/schema.ts';
import { type Vec3Schema, vec3 } from '../../data/vector.ts';
import type { Device } from '../../devices/device.ts';
import { kernel } from '../../program/kernel.ts';
import { ImplicitFunction } from '../implicit-function.ts';
import { joinTime, splitTime, Time } from './time.ts';
import { countsToOffsets, inWorkspace, type Reals, readFlat } from './workspace.ts';

export interface ExtractOptions {
  /** The default is `inside`, which takes in the surface itself. */
  readonly keep?: 'inside' | 'outside';
  /** The moment at which a moving shape is taken. The default is 0. */
  readonly time?: number;
}

export interface ExtractedPoints {
  /** Where the kept points were among all, in rising order. */
  readonly indices: Int32Array;
  /** x, y and z of each in turn. */
  readonly positions: Reals;
}

const Options = v.strictObject({
  keep: v.optional(v.picklist(['inside', 'outside']), 'inside'),
  time: v.optional(finite, 0),
});

const mark = kernel(
  { shape: ImplicitFunction, time: Time, inside: bool, points: input(vec3), marks: output(i32) },
  (i, { shape, time, inside, points, marks }) => {
    'use kernel';
    const value = shape.valueAt(points[i], joinTime(time));
    marks[i] = Number(inside ? value <= 0 : value > 0);
  },
);

const gather = kernel(
  { points: input(vec3), offsets: input(i32), indices: scatter(i32), kept: scatter(vec3) },
  (i, { points, offsets, indices, kept }) => {
    'use kernel';
    const offset = offsets[i];
    if (offset === (i + 1 < offsets.length ? offsets[i + 1] : kept.length)) return;
    indices[offset] = i;
    kept[offset] = points[i];
  },
);

/**
 * The points inside a shape, or outside it. `points` is a buffer of `vec3`, an array of vectors or a flat typed array.
 *
 * @example
 * const { indices, positions } = await extractPoints(device, shape, frame.fields.position, { keep: 'outside' });
 */
export function extractPoints(
  device: Device,
  shape: ImplicitFunction,
  points: DeviceBuffer<Vec3Schema> | Contents<Vec3Schema>,
  options: ExtractOptions = {},
): Promise<ExtractedPoints> {
  return inWorkspace(device, 'extractPoints', async (space) => {
    const { keep, time } = check(Options, options, 'extractPoints');
    const all = points instanceof DeviceBuffer ? points : space.buffer(vec3, points);
    const marks = space.buffer(i32, all.length);
    await device.run(
      mark.over(all.length, { shape, time: splitTime(time), inside: keep === 'inside', points: all, marks }),
    );
    const count = await countsToOffsets(space, marks);
    const [indices, kept] = [space.buffer(i32, count), space.buffer(vec3, count)];
    await device.run(gather.over(all.length, { points: all, offsets: marks, indices, kept }));
    return { indices: await indices.read(), positions: await readFlat(device, kept) };
  });
}
