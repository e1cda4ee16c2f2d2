/**
 * Drops the test for cancellation from each innermost loop that counts up to a bound, since that must end.
 *
 *     loop { k = get v; if k < n {} else { break }; ...; set v = k + 1; poll }     =>     the same, without poll
 */

import { constantOf, isOperation } from '../identities.ts';
import { type Block, type Instruction, type Value, type Variable, walk } from '../ir.ts';

export function removeNeedlessPolls(block: Block): Block {
  return block.map((instruction) => {
    if (instruction.bodies.length === 0) return instruction;
    const [body] = instruction.bodies;
    const ends = instruction.kind === 'loop' && !hasLoop(body) && isCounted(body);
    return {
      ...instruction,
      bodies: ends ? [body.filter(({ kind }) => kind !== 'poll')] : instruction.bodies.map(removeNeedlessPolls),
    };
  });
}

export function hasLoop(block: Block): boolean {
  return block.some(({ kind, bodies }) => kind === 'loop' || bodies.some(hasLoop));
}

function isCounted(body: Block): boolean {
  return body.some(({ kind, args: [test], bodies }) => {
    if (kind !== 'if' || bodies[1][0]?.kind !== 'break' || !isOperation(test, 'less')) return false;
    const [counter] = test.args;
    if (counter.kind !== 'get' || counter.type !== 'i32') return false;
    const [step, ...others] = assignmentsOf(counter.variable, body);
    return others.length === 0 && body.includes(step) && isSuccessor(step.args[0], counter);
  });
}

function assignmentsOf(variable: Variable, body: Block): Instruction[] {
  const found: Instruction[] = [];
  walk(body, (instruction) => {
    if (instruction.kind === 'set' && instruction.variable === variable) found.push(instruction);
  });
  return found;
}

function isSuccessor(value: Value, of: Value): boolean {
  return isOperation(value, 'add') && value.args[0] === of && constantOf(value.args[1]) === 1;
}
