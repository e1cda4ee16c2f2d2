/** Rough costs in cycles, to decide between a branch and running both of its sides. */

import { type Block, type Instruction, walk } from '../ir.ts';
import { OPERATIONS } from '../operations.ts';

export function costOf(block: Block): number {
  let total = 0;
  walk(block, (instruction) => {
    total += ownCostOf(instruction);
  });
  return total;
}

function ownCostOf(instruction: Instruction): number {
  switch (instruction.kind) {
    case 'operation':
      return OPERATIONS[instruction.name].cost ?? 1;
    case 'loop':
    case 'lanes':
    case 'atomic':
      return Infinity;
    case 'constant':
    case 'declare':
    case 'get':
      return 0;
    default:
      return 1;
  }
}
