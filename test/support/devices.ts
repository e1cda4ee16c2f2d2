/** Each test is written once, and runs on every device. */
import { createDevice, type Device, type DeviceOptions, f32, f64, type Precision } from 'tilework';
import { afterAll, beforeEach, describe, type TestContext } from 'vitest';
import { requireGpu } from './gpu.ts';
import { requirePrograms } from './requirements.ts';

export const KINDS = ['js', 'wasm', 'native', 'webgpu'] as const;

export type Kind = (typeof KINDS)[number];

/** The kinds that have f64. */
export const CPU_KINDS = ['js', 'wasm', 'native'] as const;

export function precisionsOf(kind: Kind): Precision[] {
  return kind === 'webgpu' ? ['mixed'] : ['mixed', 'f64'];
}

/** The widest float that a kind's buffers hold. */
export function widestOf(kind: Kind) {
  return kind === 'webgpu'
    ? ({ precision: 'mixed', wide: f32, round: Math.fround } as const)
    : ({ precision: 'f64', wide: f64, round: Number } as const);
}

/** The command that the native device builds with. */
export const COMPILER = process.env.CC || 'cc';

export function requireCompiler(context: TestContext): void {
  if (COMPILER === 'cc') requirePrograms(context, 'cc');
}

/**
 * Declares the tests of `declare` once for each kind of device. `open` gives that kind's device, shared by the file.
 *
 * @example
 * onEveryDevice((open) => {
 *   test('adds', async () => {
 *     const device = await open({ precision: 'f64' });
 *   });
 * });
 */
export function onEveryDevice(
  declare: (open: (options?: DeviceOptions) => Promise<Device>, kind: Kind) => void,
  kinds: readonly Kind[] = KINDS,
): void {
  describe.each(kinds)('on %s', (kind) => {
    const devices = new Map<string, Promise<Device>>();
    if (kind === 'native') beforeEach(requireCompiler);
    if (kind === 'webgpu') beforeEach(requireGpu);
    afterAll(async () => {
      for (const device of devices.values()) await (await device).dispose();
    });
    declare((options = {}) => {
      const key = JSON.stringify(options);
      if (!devices.has(key)) devices.set(key, createDevice({ kind, threads: 2, ...options }));
      return devices.get(key)!;
    }, kind);
  });
}
