// Runs a scene in the page, on the device that `?device=` names, or else on the best one here.
import { createDevice, type DeviceOptions } from 'tilework';
import type { Scene } from 'tilework/particles';
import { mountView, type ViewOptions } from 'tilework/viewer';

// A stiffer bead would need a shorter timestep.
export const GRAIN_SLIDERS = {
  youngsModulus: false,
  poissonsRatio: false,
  restitution: { min: 0.1, max: 0.9 },
  friction: { min: 0, max: 1 },
} as const;

export async function show(scene: Scene, options: ViewOptions): Promise<void> {
  const main = document.querySelector('main');
  try {
    const asked = new URLSearchParams(location.search).get('device') as DeviceOptions['kind'] | null;
    const device = await createDevice({ kind: asked ?? ((await hasHardwareGpu()) ? ['webgpu', 'wasm'] : 'wasm') });
    mountView(main, scene, { ...options, device });
  } catch (error) {
    main?.append(Object.assign(document.createElement('p'), { role: 'alert', textContent: (error as Error).message }));
  }
}

// WebGPU in software is slower than wasm.
async function hasHardwareGpu(): Promise<boolean> {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  return !!adapter && !adapter.info.isFallbackAdapter && adapter.info.architecture !== 'swiftshader';
}
