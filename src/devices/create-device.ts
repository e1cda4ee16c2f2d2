/** Chooses a device and starts it. */

import { coreCount } from '#threads';
import { MOST_THREADS } from '../compiler/machine.ts';
import { describe, type Precision } from '../data/schema.ts';
import { CpuEngine } from './cpu/engine.ts';
import { WASM } from './cpu/wasm.ts';
import { Device } from './device.ts';
import type { DeviceKind } from './engine.ts';
import { JsEngine } from './js/engine.ts';

export interface DeviceOptions {
  /** The default is `auto`: the fastest kind that works here. */
  readonly kind?: DeviceKind | 'auto';
  /** The default is one for each core. The `js` device always has one. */
  readonly threads?: number;
  /** What `real` means. The default is `mixed`. */
  readonly precision?: Precision;
}

/**
 * @example
 * const device = await createDevice({ kind: 'wasm', threads: 2, precision: 'f64' });
 */
export async function createDevice(options: DeviceOptions = {}): Promise<Device> {
  const { kind = 'auto', threads = Math.min(coreCount(), MOST_THREADS), precision = 'mixed' } = options;
  requireOneOf('kind', kind, ['auto', 'js', 'wasm']);
  requireOneOf('precision', precision, ['mixed', 'f64']);
  if (!Number.isInteger(threads) || threads < 1 || threads > MOST_THREADS) {
    throw new RangeError(`threads must be a whole number from 1 to ${MOST_THREADS}, not ${describe(threads)}`);
  }
  return new Device(kind === 'js' ? new JsEngine(precision) : new CpuEngine(WASM, precision, threads));
}

function requireOneOf(name: string, value: unknown, choices: readonly string[]): void {
  if (!choices.includes(value as string))
    throw new TypeError(`a device's ${name} must be one of ${choices.join(', ')}, not ${describe(value)}`);
}
