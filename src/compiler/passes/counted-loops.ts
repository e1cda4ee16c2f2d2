/**
 * A *counted loop* steps an integer up by one until it reaches a bound. Two tests can be dropped from it: the one for
 * cancellation, if it holds no other loop, since it must end; and the check of its counter against that same bound.
 *
 *     declare v = 0                                declare v = 0
 *     loop {                                       loop {
 *       k = get v; if k < n {} else { break }        k = get v; if k < n {} else { break }
 *       x = load a, check k, n              =>       x = load a, k
 *       set v = k + 1; poll                          set v = k + 1
 *     }                                            }
 */

import { constantOf, isOperation } from '../identities.ts';
import { type Block, type Instruction, type Value, type Variable, walk } from '../ir.ts';
import { Rewriter } from './rewriter.ts';

export function trimCountedLoops(body: Block): Block {
  const assignments = new Map<Variable, Instruction[]>();
  walk(body, (instruction) => {
    if (instruction.kind === 'declare') assignments.set(instruction.variable, []);
    if ('variable' in instruction && instruction.kind !== 'get')
      assignments.get(instruction.variable)?.push(instruction);
  });
  const needless = new Set<Instruction>();
  walk(body, ({ kind, bodies: [inner] }) => {
    if (kind !== 'loop') return;
    for (const [
      at,
      {
        kind,
        args: [test],
        bodies,
      },
    ] of inner.entries()) {
      if (kind !== 'if' || bodies[1][0]?.kind !== 'break' || !isOperation(test, 'less')) continue;
      const [counter, bound] = test.args;
      if (counter.kind !== 'get' || counter.type !== 'i32' || !inner.includes(counter)) continue;
      const [declaration, step, ...others] = assignments.get(counter.variable) ?? [];
      const rest = inner.slice(at + 1);
      if (others.length > 0 || !rest.includes(step) || !isSuccessor(step.args[0], counter)) continue;
      const ends = !hasLoop(inner);
      // A peer's length can differ between lanes, and a lane that has left still needs its index made safe.
      const uniform = bound.args.length === 0 || (bound.kind === 'load' && bound.stability === 'certain');
      const natural = (constantOf(declaration.args[0]) ?? -1) >= 0 && uniform;
      walk(rest, (later) => {
        const proved = later.kind === 'check' && natural && later.args[0] === counter && later.args[1] === bound;
        if (proved || (later.kind === 'poll' && ends)) needless.add(later);
      });
    }
  });
  return new Trimmer(needless).run(body);
}

/** A lane loop of a fixed length does not count. */
export function hasLoop(block: Block): boolean {
  return block.some(
    ({ kind, args, bodies }) =>
      kind === 'loop' || (kind === 'lanes' && args[1].kind !== 'constant') || bodies.some(hasLoop),
  );
}

class Trimmer extends Rewriter {
  private readonly needless: ReadonlySet<Instruction>;

  constructor(needless: ReadonlySet<Instruction>) {
    super();
    this.needless = needless;
  }

  protected rewrite(instruction: Instruction): Value | void {
    if (!this.needless.has(instruction)) return this.copy(instruction);
    if (instruction.kind === 'check') return this.of(instruction.args[0]);
  }
}

function isSuccessor(value: Value, of: Value): boolean {
  return isOperation(value, 'add') && value.args[0] === of && constantOf(value.args[1]) === 1;
}
