/** The passes that take the front end's IR to what each emitter reads. */

import { type Capture, captureOf } from '../capture/captured.ts';
import type { KernelFunction } from './emit/wgsl-forms.ts';
import { emitWgsl } from './emit/wgsl.ts';
import type { Block, KernelIr, Type } from './ir.ts';
import type { MachineKernel } from './machine.ts';
import { toChunk } from './passes/chunk.ts';
import { trimCountedLoops } from './passes/counted-loops.ts';
import { removeDeadCode } from './passes/dead-code.ts';
import { removeReloads } from './passes/reloads.ts';
import { simplify } from './passes/simplify.ts';
import { assignSlots } from './passes/slots.ts';
import { vectorise } from './passes/vectorise.ts';
import type { Shader } from './shader.ts';
import type { Target } from './syntax/context.ts';
import { lowerFunction } from './syntax/lower.ts';

/** Whether to fuse is left to the GPU's own compiler. */
export const GPU_TARGET: Target = { precision: 'mixed', fuses: false, softDoubles: true, logs: false };

export function compileForCpu(kernel: KernelIr, dimensions: number, lanes: number): MachineKernel {
  const chunk = toChunk({ ...kernel, body: trimCountedLoops(tidy(kernel.body)) }, dimensions);
  const { body, sites } = vectorise(chunk, lanes);
  return { body: tidy(removeReloads(body)), sites };
}

/** `twins` and `slots` are as `assignSlots` takes them. */
export function compileForGpu(kernel: KernelIr, dimensions: number, twins: readonly number[], slots: number): Shader {
  const tidied = { ...kernel, body: removeDeadCode(trimCountedLoops(tidy(kernel.body))) };
  return emitWgsl(tidied, dimensions, assignSlots(tidied, twins, slots), compileFunction);
}

const functions = new Map<KernelFunction, Partial<Record<Type, Block>>>();

function compileFunction(fn: KernelFunction, type: Type): Block {
  const forms = functions.get(fn) ?? {};
  functions.set(fn, forms);
  forms[type] ??= tidy(lowerFunction(captureOf(fn) as Capture, Array(fn.length).fill(type), GPU_TARGET));
  return forms[type];
}

function tidy(body: Block): Block {
  return removeDeadCode(simplify(body));
}
