/** Chooses a device and starts it. */

import { openNative } from '#native';
import { coreCount } from '#threads';
import { MOST_THREADS } from '../compiler/machine.ts';
import { describe, type Precision } from '../data/schema.ts';
import { Device } from './device.ts';
import type { DeviceKind, Offer } from './engine.ts';

export interface DeviceOptions {
  /** A kind, or a list in order of preference. The default is `auto`: the fastest CPU kind that works here. */
  readonly kind?: DeviceKind | 'auto' | readonly DeviceKind[];
  /** The default is one for each core. The `js` and `webgpu` devices always have one. */
  readonly threads?: number;
  /** What `real` means. The default is `mixed`. */
  readonly precision?: Precision;
  /** A renderer's device for `webgpu` to share, which makes that the default kind. It stays yours to destroy. */
  readonly gpuDevice?: GPUDevice;
}

export interface DeviceListing {
  readonly kind: DeviceKind;
  readonly available: boolean;
  /** What it would run on, or why it cannot. */
  readonly detail: string;
}

/**
 * @example
 * const device = await createDevice({ kind: ['native', 'wasm'], threads: 2, precision: 'f64' });
 */
export async function createDevice(options: DeviceOptions = {}): Promise<Device> {
  const { gpuDevice, threads = Math.min(coreCount(), MOST_THREADS), precision = 'mixed' } = options;
  const wanted = gpuDevice && (options.kind ?? 'auto') === 'auto' ? 'webgpu' : (options.kind ?? 'auto');
  const preferences = preferencesOf(wanted);
  if (gpuDevice !== undefined && typeof gpuDevice?.createBuffer !== 'function')
    throw new TypeError(`gpuDevice must be what \`await adapter.requestDevice()\` gives, not ${describe(gpuDevice)}`);
  if (gpuDevice && !preferences.includes('webgpu'))
    throw new TypeError(`only the webgpu kind takes a gpuDevice, and the kind is ${preferences.join(' or ')}`);
  requireOneOf('precision', precision, ['mixed', 'f64']);
  if (!Number.isInteger(threads) || threads < 1 || threads > MOST_THREADS) {
    throw new RangeError(`threads must be a whole number from 1 to ${MOST_THREADS}, not ${describe(threads)}`);
  }
  const refusals: string[] = [];
  for (const kind of preferences) {
    const { detail, start } = await probe(kind, options);
    if (start) {
      const why =
        refusals.length > 0 ? 'is the next choice' : wanted === 'auto' ? 'is the fastest kind' : 'was asked for';
      const reason = [...refusals, `${kind} ${why}: ${detail}`].join('; ');
      return new Device(await start(precision, threads), reason);
    }
    refusals.push(`the ${kind} device cannot run here: ${detail}`);
  }
  throw new Error(refusals.join('; '));
}

/** Every kind of device, and whether it works here. */
export function listDevices(): Promise<DeviceListing[]> {
  return Promise.all(
    KINDS.map(async (kind) => {
      const { detail, start } = await probe(kind);
      return { kind, available: start !== undefined, detail };
    }),
  );
}

/** Each kind's code loads when it is asked for, so that a page downloads only the kind that it runs on. */
const OFFERS: Readonly<Record<DeviceKind, (options: DeviceOptions) => Promise<Offer>>> = {
  async native() {
    const [backend, { CpuEngine }] = await Promise.all([openNative(), import('./cpu/engine.ts')]);
    return { detail: backend.detail, start: (...settings) => backend.stopAtExit(new CpuEngine(backend, ...settings)) };
  },
  async wasm() {
    const [{ WASM }, { CpuEngine }] = await Promise.all([import('./cpu/wasm.ts'), import('./cpu/engine.ts')]);
    return {
      detail: `WebAssembly SIMD, ${WASM.lanes} lanes`,
      start: (...settings) => new CpuEngine(WASM, ...settings),
    };
  },
  webgpu: async ({ precision, gpuDevice }) => (await import('./webgpu/offer.ts')).offerGpu(precision, gpuDevice),
  async js() {
    const { JsEngine } = await import('./js/engine.ts');
    return { detail: 'plain JavaScript on one thread, for debugging', start: (precision) => new JsEngine(precision) };
  },
};

const KINDS = Object.keys(OFFERS) as DeviceKind[];

function probe(kind: DeviceKind, options: DeviceOptions = {}): Promise<Offer> {
  return OFFERS[kind](options).catch((error: Error) => ({ detail: error.message }));
}

function preferencesOf(wanted: unknown): readonly DeviceKind[] {
  if (!Array.isArray(wanted)) {
    requireOneOf('kind', wanted, ['auto', ...KINDS]);
    return wanted === 'auto' ? ['native', 'wasm'] : [wanted as DeviceKind];
  }
  if (wanted.length === 0) throw new TypeError("a device's kind must be a name or a list of names, not an empty list");
  for (const kind of wanted) requireOneOf('kind', kind, KINDS);
  return wanted as DeviceKind[];
}

function requireOneOf(name: string, value: unknown, choices: readonly string[]): void {
  if (!choices.includes(value as string))
    throw new TypeError(`a device's ${name} must be one of ${choices.join(', ')}, not ${describe(value)}`);
}
