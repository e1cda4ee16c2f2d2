/** Each test is written once, and runs on every device. */
import { createDevice, type Device, type DeviceOptions } from 'tilework';
import { afterAll, beforeEach, describe, type TestContext } from 'vitest';
import { requirePrograms } from './requirements.ts';

export const KINDS = ['js', 'wasm', 'native'] as const;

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
  declare: (open: (options?: DeviceOptions) => Promise<Device>, kind: (typeof KINDS)[number]) => void,
  kinds: readonly (typeof KINDS)[number][] = KINDS,
): void {
  describe.each(kinds)('on %s', (kind) => {
    const devices = new Map<string, Promise<Device>>();
    if (kind === 'native') beforeEach(requireCompiler);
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
