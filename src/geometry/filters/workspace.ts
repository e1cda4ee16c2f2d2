/** A *workspace* is the buffers that one call of a filter makes, which are freed when it ends. */

import { scan } from '../../collections/steps/scan.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { describe, i32 } from '../../data/schema.ts';
import type { Vec3Schema } from '../../data/vector.ts';
import { Device } from '../../devices/device.ts';

/** Single in `mixed` precision, and double in `f64` precision. */
export type Reals = Float32Array | Float64Array;

export interface Workspace {
  readonly device: Device;
  readonly buffer: Device['buffer'];
}

/** `what` names the filter. */
export async function inWorkspace<T>(device: Device, what: string, work: (space: Workspace) => Promise<T>): Promise<T> {
  if (!(device instanceof Device)) throw new TypeError(`${what} takes a device first, not ${describe(device)}`);
  const made: { dispose(): unknown }[] = [];
  const buffer: Device['buffer'] = (schema, lengthOrContents) => {
    const fresh = device.buffer(schema, lengthOrContents);
    made.push(fresh);
    return fresh;
  };
  try {
    return await work({ device, buffer });
  } finally {
    for (const each of made) each.dispose();
  }
}

/** Replaces each count of outputs by where those start, so that they have a fixed order, and gives the total. */
export async function countsToOffsets(
  { device, buffer }: Workspace,
  counts: DeviceBuffer<typeof i32>,
): Promise<number> {
  const total = buffer(i32, 1);
  await device.run(scan(counts, counts, { total, allocate: buffer }));
  return (await total.read())[0];
}

/** x, y and z of each vector in turn. */
export function readFlat({ precision }: Device, vectors: DeviceBuffer<Vec3Schema>): Promise<Reals> {
  return vectors.read(new (precision === 'f64' ? Float64Array : Float32Array)(3 * vectors.length));
}
