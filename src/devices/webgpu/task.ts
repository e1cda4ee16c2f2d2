/** Lays out a launch for the GPU: its argument block, its slots, and its dispatches. */

import { BUFFER_ARGUMENT, CONTROL, columnStart, DESCRIPTOR, HEADER, MARK } from '../../compiler/shader.ts';
import { type BufferArgument, isWritten, type Launch } from '../../program/launch.ts';
import { allocationOf } from '../store.ts';
import type { Compiled } from './pipelines.ts';
import type { GpuSegments } from './segments.ts';

/** A store in a slot. If the slot has several, each is copied to its `origin` in a buffer of the slot's own. */
export interface Tenant {
  readonly buffer: GPUBuffer;
  readonly origin: number;
  written: boolean;
}

export interface Slice {
  readonly pipeline: GPUComputePipeline;
  readonly first: number;
  readonly end: number;
  readonly workgroups: number;
}

export interface Task {
  readonly compiled: Compiled;
  /** The argument block, but for what differs between its dispatches. */
  readonly block: Uint32Array;
  readonly slots: readonly (readonly Tenant[])[];
  readonly slices: readonly Slice[];
  /** How many control words it needs. */
  readonly control: number;
}

/** How many tiles run at once in a vertex that has scratch buffers. */
export const SCRATCH_COPIES = 64;

/** A million invocations, which fills the largest GPUs a few times over. WebGPU allows 65,535 workgroups. */
const MOST_WORKGROUPS = 8192;

export function createTask(launch: Launch, compiled: Compiled): Task {
  const { bindings, offsets, words, partials, workgroupSize, main, finish } = compiled;
  const [sizeX, sizeY = 1, sizeZ = 1] = launch.size;
  const block = new Uint32Array(words);
  const floats = new Float32Array(block.buffer);
  for (const [name, value] of Object.entries({ sizeX, sizeY, sizeZ })) block[HEADER[name as 'sizeX']] = value;
  for (const { position, layout } of bindings) {
    const [argument, at] = [launch.args[position], offsets[position]];
    if (argument.kind === 'value') {
      for (const [k, column] of layout.columns.entries())
        (column.storage === 'f32' ? floats : block).set(argument.columns[k], at + columnStart(layout, column));
    } else {
      const { table, lengths } = allocationOf<GpuSegments>(argument.store);
      block.set(table.subarray(DESCRIPTOR.words * argument.segment).subarray(0, DESCRIPTOR.words), at);
      block[at + BUFFER_ARGUMENT.segments] = lengths.length;
    }
  }

  const slots = compiled.slots.map((slot) => {
    const tenants = new Map<GPUBuffer, Tenant>();
    let end = 0;
    for (const { position } of slot.bindings) {
      const argument = launch.args[position] as BufferArgument;
      const { buffer } = allocationOf<GpuSegments>(argument.store);
      const tenant = tenants.get(buffer) ?? { buffer, origin: end, written: false };
      if (!tenants.has(buffer)) end += buffer.size / 4;
      tenants.set(buffer, tenant);
      tenant.written ||= isWritten(argument);
      block[offsets[position] + BUFFER_ARGUMENT.origin] = tenant.origin;
    }
    return [...tenants.values()];
  });

  const invocations = sizeX * sizeY * sizeZ;
  const most = workgroupSize * (bindings.some(({ mode }) => mode === 'scratch') ? SCRATCH_COPIES : MOST_WORKGROUPS);
  const slices: Slice[] = [];
  for (let first = 0; first < invocations; first += most) {
    const end = Math.min(invocations, first + most);
    slices.push({ pipeline: main, first, end, workgroups: Math.ceil((end - first) / workgroupSize) });
  }
  if (finish) slices.push({ pipeline: finish, first: invocations, end: invocations, workgroups: 1 });
  const marks = launch.kernel.launch === 'vertex' ? MARK.words * invocations : 0;
  const control = CONTROL.work + marks + partials * Math.ceil(invocations / workgroupSize);
  return { compiled, block, slots, slices, control };
}
