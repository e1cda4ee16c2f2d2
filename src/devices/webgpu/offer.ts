/** Finds a GPU, or takes the one that the user has opened. */

import { findGpu } from '#gpu';
import type { Precision } from '../../data/schema.ts';
import type { Offer } from '../engine.ts';
import { GpuEngine } from './engine.ts';
import { Link } from './link.ts';
import { NO_F64 } from './pipelines.ts';

/** A device has WebGPU's default limits unless it asks for what its adapter can do. */
const RAISED_LIMITS = ['maxBufferSize', 'maxStorageBufferBindingSize', 'maxStorageBuffersPerShaderStage'] as const;

export async function offerGpu(precision?: Precision, given?: GPUDevice): Promise<Offer> {
  if (precision === 'f64') return { detail: `the precision is f64, and ${NO_F64}` };
  if (given) return { detail: nameOf(given.adapterInfo), start: () => new GpuEngine(new Link(given, false)) };
  const adapter = await (await findGpu()).requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new Error('WebGPU found no GPU that it can use');
  const requiredLimits = Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]]));
  return {
    detail: nameOf(adapter.info),
    start: async () => new GpuEngine(new Link(await adapter.requestDevice({ requiredLimits }), true)),
  };
}

/** A browser keeps back some of these, or all. */
function nameOf({ vendor, architecture, description, isFallbackAdapter }: GPUAdapterInfo): string {
  const name = description || `${vendor} ${architecture}`.trim() || 'a GPU that gives no name';
  return isFallbackAdapter ? `${name}, in software` : name;
}
