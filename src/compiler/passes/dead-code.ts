/**
 * Removes what no effect depends on, so that a kernel loads only the fields that it uses.
 *
 *     x = load a, i                     x = load a, i
 *     y = load b, i              =>     store c, i, x
 *     store c, i, x
 */

import type { Block, Instruction, Variable } from '../ir.ts';

const EFFECTS = new Set<Instruction['kind']>([
  'store',
  'rowStore',
  'storeQuads',
  'atomic',
  'reduce',
  'check',
  'fail',
  'reserve',
  'poll',
  'exit',
  'result',
  'break',
  'loop',
]);

export function removeDeadCode(body: Block): Block {
  const parents = new Map<Instruction, Instruction | undefined>();
  const assignments = new Map<Variable, Instruction[]>();
  const live = new Set<Instruction>();
  const survey = (block: Block, parent?: Instruction): void => {
    for (const instruction of block) {
      parents.set(instruction, parent);
      if (EFFECTS.has(instruction.kind)) live.add(instruction);
      if (instruction.kind === 'declare') assignments.set(instruction.variable, []);
      if ('variable' in instruction && instruction.kind !== 'get')
        assignments.get(instruction.variable)?.push(instruction);
      for (const inner of instruction.bodies) survey(inner, instruction);
    }
  };
  survey(body);
  // A set's iterator also visits what is added on the way.
  for (const instruction of live) {
    const parent = parents.get(instruction);
    if (parent) live.add(parent);
    for (const arg of instruction.args) live.add(arg);
    if (instruction.kind !== 'get') continue;
    for (const assignment of assignments.get(instruction.variable) ?? []) live.add(assignment);
    assignments.delete(instruction.variable);
  }
  const sweep = (block: Block): Block =>
    block
      .filter((instruction) => live.has(instruction))
      .map((instruction) =>
        instruction.bodies.length > 0 ? { ...instruction, bodies: instruction.bodies.map(sweep) } : instruction,
      );
  return sweep(body);
}
