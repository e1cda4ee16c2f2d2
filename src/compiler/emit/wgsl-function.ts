/** Emits the values and the control flow of one WGSL function. Every value is a `let`, so WGSL folds and refuses none. */

import { isOperation } from '../identities.ts';
import { type Block, type Instruction, type Label, type Type, type Value, walk } from '../ir.ts';
import { OPERATIONS, type OperationName } from '../operations.ts';
import { type KernelFunction, literal, opaque, typeName } from './wgsl-forms.ts';

/** The kernel functions that a module calls. */
export class Library {
  readonly texts: string[] = [];
  private readonly names = new Map<Block, string>();
  private readonly compile: (fn: KernelFunction, type: Type) => Block;

  constructor(compile: (fn: KernelFunction, type: Type) => Block) {
    this.compile = compile;
  }

  operation(name: OperationName, type: Type, operands: readonly string[], result = type): string {
    const call = (fn: KernelFunction, args = operands): string => `${this.nameOf(fn, type)}(${args.join(', ')})`;
    return OPERATIONS[name].wgsl({ type, result, call }, ...operands);
  }

  private nameOf(fn: KernelFunction, type: Type): string {
    const body = this.compile(fn, type);
    const name = this.names.get(body) ?? `f${this.names.size}`;
    if (this.names.has(body)) return name;
    this.names.set(body, name);
    const parameters = Array.from({ length: fn.length }, (_, k) => `p${k}: ${typeName(type)}`);
    const result = typeName((body.at(-1) as Instruction).args[0].type);
    this.texts.push(`fn ${name}(${parameters.join(', ')}) -> ${result} {\n${new WgslFunction(this).emit(body)}\n}`);
    return name;
  }
}

export class WgslFunction {
  protected readonly library: Library;
  private readonly lines: string[] = [];
  private readonly numbers = new Map<number, number>();
  private readonly uses = new Map<Value, number>();
  /** The loops and blocks that are open, each with the outer ones that some break inside it leaves. */
  private readonly open: { readonly label: Label; readonly escapes: Set<Label> }[] = [];

  constructor(library: Library) {
    this.library = library;
  }

  emit(body: Block): string {
    walk(body, ({ args }) => {
      for (const arg of args) this.uses.set(arg, (this.uses.get(arg) ?? 0) + 1);
    });
    this.block(body);
    return this.lines.join('\n');
  }

  protected instruction(instruction: Instruction): void {
    const { type, args, bodies } = instruction;
    const [first, second] = args.map((arg) => this.name(arg));
    switch (instruction.kind) {
      case 'constant':
        return this.define(instruction, literal(type, instruction.value));
      case 'operand':
        return this.define(instruction, `p${instruction.position}`);
      case 'result':
        return this.add(`return ${first};`);
      case 'operation': {
        const operands = args.map((arg) =>
          this.mustRound(arg, instruction) ? opaque(this.name(arg)) : this.name(arg),
        );
        return this.define(
          instruction,
          this.library.operation(instruction.name, args[args.length - 1].type, operands, type),
        );
      }
      case 'declare':
        return this.add(`var ${this.name(instruction.variable)} = ${first};`);
      case 'get':
        return this.define(instruction, this.name(instruction.variable));
      case 'set':
        return this.add(`${this.name(instruction.variable)} = ${first};`);
      case 'accumulate': {
        const total = this.name(instruction.variable);
        return this.add(`${total} = ${this.library.operation(instruction.joiner, args[0].type, [total, first])};`);
      }
      case 'if':
        this.add(`if ${first} {`);
        this.block(bodies[0]);
        if (bodies[1].length > 0) this.add('} else {');
        this.block(bodies[1]);
        return this.add('}');
      case 'loop':
        // WGSL refuses a `loop` that nothing leaves.
        return this.construct(instruction.label, 'while true {', bodies[0], '}');
      case 'block':
        return this.construct(instruction.label, 'switch 0 { default {', bodies[0], '} }');
      case 'lanes': {
        const lane = this.name(instruction.label);
        return this.construct(
          instruction.label,
          `for (var ${lane} = ${first}; ${lane} < ${second}; ${lane}++) {`,
          bodies[0],
          '}',
        );
      }
      case 'lane':
        return this.define(instruction, this.name(instruction.label));
      case 'break':
        return this.leave(instruction.label);
      case 'poll':
        return;
      default:
        throw new Error(`WGSL has no form of '${instruction.kind}' here`);
    }
  }

  protected add(line: string): void {
    this.lines.push(line);
  }

  protected define(value: Value, expression: string): void {
    this.add(`let ${this.name(value)} = ${expression};`);
  }

  protected name({ id }: { readonly id: number }): string {
    this.numbers.set(id, this.numbers.get(id) ?? this.numbers.size);
    return `v${this.numbers.get(id)}`;
  }

  /** What follows a jump is left out, since a GPU's compiler would warn of it in the user's console. */
  private block(block: Block): void {
    for (const instruction of block) {
      this.instruction(instruction);
      if (instruction.kind === 'break' || instruction.kind === 'fail') return;
    }
  }

  /** WGSL breaks out of one construct only. A flag carries a longer break through the rest. */
  private construct(label: Label, opening: string, body: Block, closing: string): void {
    const start = this.lines.push(opening) - 1;
    const escapes = new Set<Label>();
    this.open.push({ label, escapes });
    this.block(body);
    this.open.pop();
    this.add(closing);
    if (escapes.delete(label)) this.lines[start] = `var ${this.flag(label)} = false;\n${opening}`;
    for (const outer of escapes) {
      this.add(`if ${this.flag(outer)} { break; }`);
      this.open[this.open.length - 1].escapes.add(outer);
    }
  }

  private leave(label: Label): void {
    const innermost = this.open[this.open.length - 1];
    if (innermost.label !== label) {
      this.add(`${this.flag(label)} = true;`);
      innermost.escapes.add(label);
    }
    this.add('break;');
  }

  private flag(label: Label): string {
    return `left_${this.name(label)}`;
  }

  /**
   * A GPU's compiler may regroup sums, and fuse a product into only some of its uses. Either would ruin code that
   * takes a rounding error apart, such as `a + b - a`, so no difference may see how its operands were made.
   */
  private mustRound(operand: Value, user: Value): boolean {
    if (operand.type !== 'f32') return false;
    if (isOperation(user, 'add')) return isOperation(operand, 'subtract');
    const sharedProduct = isOperation(operand, 'multiply') && (this.uses.get(operand) as number) > 1;
    const isSum = isOperation(operand, 'add') || isOperation(operand, 'subtract');
    return isOperation(user, 'subtract') && (isSum || sharedProduct);
  }
}
