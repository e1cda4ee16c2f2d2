/**
 * Replaces each `get` by the variable's value where that is known, and small branches by selects.
 *
 *     declare v = 0                     y = select c, x, 0
 *     if c { set v = x }         =>
 *     y = get v
 */

import { isSpeculable } from '../builder.ts';
import { type Block, type Instruction, type Value, type Variable, walk } from '../ir.ts';
import { costOf } from './cost.ts';
import { Rewriter } from './rewriter.ts';

/** About what a mispredicted branch costs. */
const MOST_SPECULATED_CYCLES = 12;

export function simplify(body: Block): Block {
  return new Simplifier().run(body);
}

class Simplifier extends Rewriter {
  private known = new Map<Variable, Value>();
  /** Inside a branch that is becoming selects, assignments are only noted. */
  private speculating = false;

  protected rewrite(instruction: Instruction): Value | void {
    switch (instruction.kind) {
      case 'declare':
      case 'set':
        this.known.set(instruction.variable, this.of(instruction.args[0]));
        return this.speculating ? undefined : this.copy(instruction);
      case 'get':
        return this.read(instruction.variable);
      case 'if':
        return this.branch(instruction);
      case 'loop':
      case 'lanes':
        this.forget(instruction.bodies);
        return this.copyNested(instruction);
      case 'block':
        this.copyNested(instruction);
        return this.forget(instruction.bodies);
      default:
        return this.copy(instruction);
    }
  }

  private read(variable: Variable): Value {
    const value = this.known.get(variable) ?? this.builder.get(variable);
    this.known.set(variable, value);
    return value;
  }

  private branch(instruction: Instruction): void {
    const { builder } = this;
    const { bodies } = instruction;
    const condition = this.of(instruction.args[0]);
    if (condition.kind === 'constant') {
      this.block(bodies[condition.value ? 0 : 1]);
      return;
    }
    if (!bodies.every(isPure) || costOf(bodies.flat()) > MOST_SPECULATED_CYCLES) {
      this.copyNested(instruction);
      this.forget(bodies.filter((body) => !['break', 'exit', 'fail'].includes(body.at(-1)?.kind ?? '')));
      return;
    }
    const { speculating } = this;
    this.speculating = true;
    const arms = bodies.map((body) => this.apart(body));
    this.speculating = speculating;
    const chosen = assignedIn(bodies).map((variable) => {
      const [then, otherwise] = arms.map((arm) => arm.get(variable) ?? this.read(variable));
      return [
        variable,
        builder.operation('select', builder.splat(condition, variable.lanes), then, otherwise),
      ] as const;
    });
    for (const [variable, value] of chosen) {
      this.known.set(variable, value);
      if (!speculating) builder.set(variable, value);
    }
  }

  private copyNested(instruction: Instruction): void {
    this.copy(instruction, (body) => this.apart(body));
  }

  /** Rewrites a block, and gives what is known at its end, without keeping that. */
  private apart(body: Block): Map<Variable, Value> {
    const before = this.known;
    this.known = new Map(before);
    this.block(body);
    const after = this.known;
    this.known = before;
    return after;
  }

  private forget(bodies: readonly Block[]): void {
    for (const variable of assignedIn(bodies)) this.known.delete(variable);
  }
}

function isPure(block: Block): boolean {
  return block.every((instruction) =>
    instruction.kind === 'if'
      ? instruction.bodies.every(isPure)
      : isSpeculable(instruction) || ['declare', 'get', 'set'].includes(instruction.kind),
  );
}

/** The variables from outside the blocks that they assign. */
function assignedIn(bodies: readonly Block[]): Variable[] {
  const [assigned, declared] = [new Set<Variable>(), new Set<Variable>()];
  walk(bodies.flat(), (instruction) => {
    if (instruction.kind === 'declare') declared.add(instruction.variable);
    if (instruction.kind === 'set' || instruction.kind === 'accumulate') assigned.add(instruction.variable);
  });
  return [...assigned].filter((variable) => !declared.has(variable));
}
