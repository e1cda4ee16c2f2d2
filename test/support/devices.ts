/** Each test is written once, and runs on every device. */
import { createDevice, type Device, type DeviceOptions } from 'tilework';
import { afterAll, describe } from 'vitest';

export const KINDS = ['js', 'wasm'] as const;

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
): void {
  describe.each(KINDS)('on %s', (kind) => {
    const devices = new Map<string, Promise<Device>>();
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
