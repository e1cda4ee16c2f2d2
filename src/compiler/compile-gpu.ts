/** The passes that take the front end's IR to WGSL. */

import { type Capture, captureOf } from '../capture/captured.ts';
import type { KernelFunction } from './emit/wgsl-forms.ts';
import { emitWgsl } from './emit/wgsl.ts';
import type { Block, KernelIr, Type } from './ir.ts';
import { trimCountedLoops } from './passes/counted-loops.ts';
import { removeDeadCode } from './passes/dead-code.ts';
import { assignSlots } from './passes/slots.ts';
import { tidy } from './passes/tidy.ts';
import type { Shader } from './shader.ts';
import type { Target } from './syntax/context.ts';
import { lowerFunction } from './syntax/lower.ts';

/** Whether to fuse is left to the GPU's own compiler. */
export const GPU_TARGET: Target = { precision: 'mixed', fuses: false, softDoubles: true, wordsOnly: true, logs: false };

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
