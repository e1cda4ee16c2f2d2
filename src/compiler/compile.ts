/** The passes that take the front end's IR to what a CPU's emitter reads. */

import type { Block, KernelIr } from './ir.ts';
import type { MachineKernel } from './machine.ts';
import { toChunk } from './passes/chunk.ts';
import { removeDeadCode } from './passes/dead-code.ts';
import { trimCountedLoops } from './passes/counted-loops.ts';
import { removeReloads } from './passes/reloads.ts';
import { simplify } from './passes/simplify.ts';
import { vectorise } from './passes/vectorise.ts';

export function compileForCpu(kernel: KernelIr, dimensions: number, lanes: number): MachineKernel {
  const chunk = toChunk({ ...kernel, body: trimCountedLoops(tidy(kernel.body)) }, dimensions);
  const { body, sites } = vectorise(chunk, lanes);
  return { body: tidy(removeReloads(body)), sites };
}

function tidy(body: Block): Block {
  return removeDeadCode(simplify(body));
}
