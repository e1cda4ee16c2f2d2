/** The walk that most passes share: it builds a new function from an old one, an instruction at a time. */

import { Builder } from '../builder.ts';
import type { Block, Detail, Instruction, Value } from '../ir.ts';

export abstract class Rewriter {
  readonly builder: Builder = new Builder();
  private readonly replacements = new Map<Value, Value>();

  /** Builds what replaces an instruction, and gives its result if it has one. */
  protected abstract rewrite(instruction: Instruction): Value | void;

  run(body: Block): Block {
    this.block(body);
    return this.builder.finish();
  }

  /** What replaced a value. */
  of(value: Value): Value {
    return this.replacements.get(value) as Value;
  }

  protected block(block: Block): void {
    for (const instruction of block) this.visit(instruction);
  }

  protected visit(instruction: Instruction): void {
    const result = this.rewrite(instruction);
    if (result) this.replacements.set(instruction, result);
  }

  protected copy(instruction: Instruction, build = (body: Block): void => this.block(body)): Value {
    const args = instruction.args.map((arg) => this.of(arg));
    const bodies = instruction.bodies.map((body) => this.builder.body(() => build(body)));
    const { type, lanes } = instruction;
    return this.builder.emit(instruction as Detail, { type, lanes, args, bodies });
  }
}
