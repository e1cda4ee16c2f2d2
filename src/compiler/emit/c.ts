/**
 * Machine IR as C. Each value gets a numbered local, so no name of the user's is in the text, and two kernels that do
 * the same have the same text. It needs no header, and must be built with `C_MEANING_FLAGS`.
 */

import { type Storage, sizeOf } from '../../data/layout.ts';
import { isOperation } from '../identities.ts';
import { type Block, isFloat, type MachineInstruction, type Type, type Update, type Value, walk } from '../ir.ts';
import { addressOf, quadsOf } from './address.ts';
import { type CTarget, lanesOf, typeDefinitions } from './c-target.ts';
import { type Operand, scalarConstant, Vectors } from './c-vectors.ts';
import { type Parts, times } from './wasm-vectors.ts';

/** Integers wrap, memory has no type, floats round as written, and nobody reads `errno`. */
export const C_MEANING_FLAGS: readonly string[] = [
  '-fwrapv',
  '-fno-strict-aliasing',
  '-ffp-contract=off',
  '-fno-math-errno',
  // The code is in vectors already, and gcc 12's own vectoriser can drop a rounding from f64 to f32.
  '-fno-tree-vectorize',
  '-fno-tree-slp-vectorize',
];

/** The chunk's function is `run`. Before its usual parameters it takes the start of the device's memory. */
export function emitC(body: Block, target: CTarget): string {
  const emitter = new Emitter(body, target);
  emitter.block(body);
  return `${typeDefinitions(target)}
i32 run(char *memory, i32 arguments, i32 chunk, i32 thread) {
${emitter.lines.join('\n')}
return 0;
}
`;
}

const ACCESSES = ['load', 'store', 'atomic', 'loadQuads', 'storeQuads'];

class Emitter {
  readonly lines: string[] = [];
  private readonly vectors: Vectors;
  private readonly partBytes: number;
  private readonly blendsInMasks: boolean;
  /** By the id of each value and variable. */
  private readonly operands = new Map<number, Operand>();
  private readonly labels = new Map<number, string>();
  /** The values that are columns, and the names of their pointers. */
  private readonly pointers = new Map<Value, string>();
  private count = 0;

  constructor(body: Block, target: CTarget) {
    let wideLead = 0;
    walk(body, ({ kind, type, lanes, args }) => {
      if (ACCESSES.includes(kind)) this.pointers.set(args[0], `p${this.count++}`);
      if (kind !== 'operation' || lanes === 1 || (type !== 'bool' && (args[0].type !== 'bool' || args.length === 1)))
        return;
      const data = args[args.length - 1].type;
      if (data !== 'bool') wideLead += data === 'f64' ? 1 : -1;
    });
    this.vectors = new Vectors(target, wideLead > 0);
    this.blendsInMasks = target.set === 'avx512';
    this.partBytes = 4 * lanesOf(target);
  }

  block(block: Block): void {
    for (const instruction of block as readonly MachineInstruction[]) {
      const operands = instruction.args.map((arg) => this.operandOf(arg));
      const parts = this.instruction(instruction, operands);
      if (!parts) continue;
      const { id, type, lanes, kind } = instruction;
      const isLeaf = kind === 'parameter' || (kind === 'constant' && lanes === 1);
      const origin = instruction.kind === 'operation' ? { name: instruction.name, operands } : undefined;
      this.operands.set(id, { type, parts: isLeaf ? parts : this.declare(type, lanes, parts), origin });
      if (this.pointers.has(instruction)) this.point(instruction);
    }
  }

  /** Gives the expressions of the result's parts, or else writes a statement. */
  private instruction(instruction: MachineInstruction, operands: readonly Operand[]): Parts | void {
    const { vectors, lines } = this;
    const { type, lanes, args, bodies } = instruction;
    const scalars = operands.map(({ parts }) => parts[0]);
    switch (instruction.kind) {
      case 'constant': {
        const constant = [scalarConstant(type, instruction.value)];
        return lanes === 1 ? constant : vectors.build(type, constant);
      }
      case 'parameter':
        return [instruction.name];
      case 'operation':
        if (lanes === 1) return [vectors.scalarOperation(instruction.name, type, operands)];
        return vectors.operation(instruction.name, type, operands);
      case 'vector':
        return vectors.build(type, scalars);
      case 'extract':
        return [vectors.extract(operands[0], instruction.lane)];
      case 'swap':
        return vectors.swap(operands[0], instruction.distance);
      case 'zip':
        return vectors.zip(operands[0], operands[1], instruction.high);
      case 'loadQuads':
        return vectors.join(type, this.quads(instruction));
      case 'storeQuads': {
        const quads = vectors.quads(operands[operands.length - 1]);
        const sign = instruction.adds ? '+=' : '=';
        return void lines.push(...this.quads(instruction).map((place, k) => `${place} ${sign} ${quads[k]};`));
      }
      case 'any':
        return [vectors.any(operands[0])];
      case 'declare':
      case 'set': {
        const { variable } = instruction;
        const parts = variable.lanes === 1 ? scalars : vectors.settled(operands[0]);
        if (instruction.kind === 'set') return this.assign(this.operandOf(variable).parts, parts);
        this.operands.set(variable.id, {
          type: variable.type,
          parts: this.declare(variable.type, variable.lanes, parts),
        });
        return;
      }
      case 'get':
        return this.operandOf(instruction.variable).parts;
      case 'load': {
        const entries = this.entries(args, instruction.storage, lanes);
        return instruction.stability === 'shared' ? [`__atomic_load_n(&${entries[0]}, __ATOMIC_RELAXED)`] : entries;
      }
      case 'store':
        // gcc would make a masked store of a blend, and a load cannot take its data from one of those in flight.
        if (lanes > 1 && this.blendsInMasks && isOperation(args[2], 'select'))
          lines.push(...operands[2].parts.map((part) => `__asm__("" : "+v"(${part}));`));
        return this.assign(this.entries(args, instruction.storage, lanes), operands[2].parts);
      case 'atomic':
        return [this.atomic(this.entries(args, type as Storage, 1)[0], instruction.joiner, type, operands[2])];
      case 'if':
        this.nest(
          `if (${isRare(bodies[0]) ? `__builtin_expect_with_probability(${scalars[0]}, 0, 1)` : scalars[0]})`,
          bodies[0],
        );
        return bodies[1].length > 0 ? this.nest('else', bodies[1]) : undefined;
      case 'loop':
      case 'block': {
        const label = `l${this.count++}`;
        this.labels.set(instruction.label.id, label);
        this.nest(instruction.kind === 'loop' ? 'for (;;)' : '', bodies[0]);
        return void lines.push(`${label}:;`);
      }
      case 'break':
        return void lines.push(`goto ${this.labels.get(instruction.label.id)};`);
      case 'exit':
        return void lines.push(`return ${instruction.status};`);
    }
  }

  private nest(opening: string, body: Block): void {
    this.lines.push(`${opening} {`);
    this.block(body);
    this.lines.push('}');
  }

  private operandOf({ id }: { id: number }): Operand {
    return this.operands.get(id) as Operand;
  }

  private declare(type: Type, lanes: number, parts: Parts): Parts {
    const name = this.vectors.typeOf({ type, parts }, lanes > 1);
    return parts.map((part) => {
      const local = `v${this.count++}`;
      this.lines.push(`${name} ${local} = (${name})${part};`);
      return local;
    });
  }

  private assign(targets: Parts, parts: Parts): void {
    for (const [k, target] of targets.entries()) this.lines.push(`${target} = (__typeof__(${target}))${parts[k]};`);
  }

  /** The empty assembly hides the sum, which the compiler would otherwise take apart and add again at each access. */
  private point(column: Value): void {
    const pointer = this.pointers.get(column);
    this.lines.push(`char *${pointer} = memory + (u32)${this.operandOf(column).parts[0]};`);
    if (column.kind !== 'constant') this.lines.push(`__asm__("" : "+r"(${pointer}));`);
  }

  private entries(args: readonly Value[], storage: Storage, lanes: number): Parts {
    const { column, index, offset } = addressOf(args, sizeOf(storage));
    const element = storage === 'bool' ? 'u8' : storage;
    const start = `(${element} *)${this.pointers.get(column)}${index ? ` + (i32)${this.operandOf(index).parts[0]}` : ''}`;
    const entry = lanes === 1 ? element : `${element}v_unaligned`;
    const count = Math.ceil((lanes * sizeOf(storage)) / this.partBytes);
    return times(count, (k) => `(*(${entry} *)((char *)(${start}) + ${offset + k * this.partBytes}))`);
  }

  private quads(access: Parameters<typeof quadsOf>[0]): Parts {
    const { indices, stride, offset } = quadsOf(access);
    const start = (index: Value): string =>
      `${this.pointers.get(access.args[0])} + (u32)(${this.operandOf(index).parts[0]} * ${stride})`;
    return indices.map((index) => `(*(${access.storage}q *)(${start(index)} + ${offset}))`);
  }

  /** What has no one instruction is tried until no other thread has come between. The launch's end orders them. */
  private atomic(entry: string, joiner: Update, type: Type, value: Operand): string {
    if (joiner === 'fill') return `__sync_val_compare_and_swap(&${entry}, 0, ${value.parts[0]})`;
    if (!isFloat(type) && joiner !== 'min' && joiner !== 'max')
      return `__atomic_fetch_${joiner}(&${entry}, ${value.parts[0]}, __ATOMIC_RELAXED)`;
    const joined = this.vectors.scalarOperation(joiner, type, [
      { type, parts: ['before'] },
      { ...value, type },
    ]);
    return `({ ${type} before, after; __atomic_load(&${entry}, &before, __ATOMIC_RELAXED); do after = ${joined};
while (!__atomic_compare_exchange(&${entry}, &before, &after, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)); before; })`;
  }
}

/**
 * Whether a branch only ends the chunk, or only looks into an index that might. It is marked as never taken:
 * with plain `__builtin_expect`, gcc takes each check to fail one time in ten, and so thinks that no loop is hot.
 */
function isRare(body: Block): boolean {
  const exits = (block?: Block): boolean => block?.at(-1)?.kind === 'exit';
  const works = body.some(
    ({ kind, bodies }) => ACCESSES.includes(kind) || !bodies.every((inner) => inner.length === 0 || exits(inner)),
  );
  return exits(body) || (!works && body.some(({ bodies }) => exits(bodies[0])));
}
