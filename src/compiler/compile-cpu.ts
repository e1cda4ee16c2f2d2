/** The passes that take the front end's IR to what the wasm and C emitters read. */

import type { KernelIr } from './ir.ts';
import type { MachineKernel } from './machine.ts';
import { toChunk } from './passes/chunk.ts';
import { trimCountedLoops } from './passes/counted-loops.ts';
import { removeReloads } from './passes/reloads.ts';
import { tidy } from './passes/tidy.ts';
import { vectorise } from './passes/vectorise.ts';

export function compileForCpu(kernel: KernelIr, dimensions: number, lanes: number): MachineKernel {
  const chunk = toChunk({ ...kernel, body: trimCountedLoops(tidy(kernel.body)) }, dimensions);
  const { body, sites } = vectorise(chunk, lanes);
  return { body: tidy(removeReloads(body)), sites };
}
