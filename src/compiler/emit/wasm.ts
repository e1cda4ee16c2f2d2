/** Machine IR as WebAssembly text. Values live in locals, and the engine's compiler allocates the registers. */

import { type Storage, sizeOf } from '../../data/layout.ts';
import { constantOf } from '../identities.ts';
import { type Block, isFloat, type MachineInstruction, type Type, type Update, type Value } from '../ir.ts';
import { addressOf, quadsOf } from './address.ts';
import { innerOperandOf, Locals, lastUsesIn, type Typed } from './wasm-locals.ts';
import {
  buildVector,
  extractLane,
  lanesInPart,
  type Operand,
  type Parts,
  partCount,
  scalarConstant,
  scalarOperation,
  scalarTypeOf,
  swapLanes,
  times,
  vectorConstant,
  vectorOperation,
  zipLanes,
} from './wasm-vectors.ts';

/** The module imports `env.memory`, and exports the chunk's function as `run`. */
export function emitWasm(body: Block, shared = true): string {
  const emitter = new Emitter();
  emitter.block(body);
  return `(module
(import "env" "memory" (memory 1 65536${shared ? ' shared' : ''}))
(func (export "run") (param $arguments i32) (param $chunk i32) (param $thread i32) (result i32)
(local ${emitter.locals.types.join(' ')})
${emitter.lines.join('\n')}
(i32.const 0)))`;
}

class Emitter {
  readonly locals = new Locals();
  readonly lines: string[] = [];
  private readonly labels = new Map<number, number>();
  private readonly inlined = new Map<number, Parts>();

  block(block: Block): void {
    const dying = lastUsesIn(block);
    for (const [k, instruction] of (block as readonly MachineInstruction[]).entries()) {
      const result = this.instruction(instruction);
      const isLeaf = instruction.kind === 'parameter' || (instruction.kind === 'constant' && instruction.lanes === 1);
      if (result && isLeaf) this.inlined.set(instruction.id, result);
      else if (result) this.assign(instruction, result);
      for (const id of dying[k]) this.locals.release(id);
    }
  }

  /** Gives the expressions of the result's parts, or else writes a statement. */
  private instruction(instruction: MachineInstruction): Parts | void {
    const { type, lanes, args, bodies } = instruction;
    const operands = args.map((arg): Operand => ({ type: arg.type, parts: this.partsOf(arg) }));
    const scalars = operands.map(({ parts }) => parts[0]);
    switch (instruction.kind) {
      case 'constant':
        return lanes === 1
          ? [scalarConstant(type, instruction.value)]
          : constantParts(
              type,
              times(lanes, () => instruction.value),
            );
      case 'parameter':
        return [`(local.get $${instruction.name})`];
      case 'operation':
        if (lanes === 1) return [scalarOperation(instruction.name, args[args.length - 1].type, type, scalars)];
        return vectorOperation(instruction.name, type, lanes, operands, this.countOf(instruction));
      case 'vector': {
        const constants = args.map(constantOf);
        return constants.every((value) => value !== undefined)
          ? constantParts(type, constants)
          : buildVector(type, lanes, scalars);
      }
      case 'extract':
        return [extractLane(operands[0], instruction.lane)];
      case 'swap':
        return swapLanes(operands[0], instruction.distance);
      case 'zip':
        return zipLanes(operands[0], operands[1], instruction.high);
      case 'loadQuads':
        return this.quads(instruction).map((place) => `(v128.load ${place})`);
      case 'storeQuads':
        for (const [k, place] of this.quads(instruction).entries()) {
          const quad = operands[operands.length - 1].parts[k];
          const add = instruction.storage === 'f64' ? 'f64x2.add' : 'f32x4.add';
          this.lines.push(`(v128.store ${place} ${instruction.adds ? `(${add} (v128.load ${place}) ${quad})` : quad})`);
        }
        return;
      case 'any':
        return [`(v128.any_true ${operands[0].parts.reduce((a, b) => `(v128.or ${a} ${b})`)})`];
      case 'declare':
      case 'set':
        return this.assign(instruction.variable, operands[0].parts);
      case 'get':
        return this.partsOf(instruction.variable);
      case 'load': {
        const name =
          instruction.stability === 'shared' ? 'i32.atomic.load' : accessName('load', instruction.storage, lanes);
        return times(partCount(instruction), (k) => `(${name} ${this.address(args, instruction.storage, k)})`);
      }
      case 'store':
        for (const [k, part] of operands[2].parts.entries()) {
          this.lines.push(
            `(${accessName('store', instruction.storage, lanes)} ${this.address(args, instruction.storage, k)} ${part})`,
          );
        }
        return;
      case 'atomic':
        return this.atomic(instruction, instruction.joiner, scalars[2]);
      case 'if':
        this.nest(`(if ${scalars[0]} (then`, bodies[0], ')');
        return bodies[1].length > 0 ? this.nest('(else', bodies[1], '))') : void this.lines.push(')');
      case 'loop':
        return this.nest(`(block ${this.label(instruction.label)} (loop`, bodies[0], '(br 0)))');
      case 'block':
        return this.nest(`(block ${this.label(instruction.label)}`, bodies[0], ')');
      case 'break':
        return void this.lines.push(`(br ${this.label(instruction.label)})`);
      case 'exit':
        return void this.lines.push(`(return (i32.const ${instruction.status}))`);
    }
  }

  private nest(open: string, body: Block, close: string): void {
    this.lines.push(open);
    this.block(body);
    this.lines.push(close);
  }

  private label({ id }: { id: number }): string {
    this.labels.set(id, this.labels.get(id) ?? this.labels.size);
    return `$l${this.labels.get(id)}`;
  }

  private partsOf(value: Typed): Parts {
    return this.inlined.get(value.id) ?? this.locals.of(value).map((local) => `(local.get ${local})`);
  }

  private assign(target: Typed, parts: Parts): void {
    for (const [k, local] of this.locals.of(target).entries()) this.lines.push(`(local.set ${local} ${parts[k]})`);
  }

  private countOf(shift: Value): string | undefined {
    const [count, inner] = [shift.args[shift.args.length - 1], innerOperandOf(shift)];
    return count.kind === 'constant' ? scalarConstant(count.type, count.value) : inner && this.partsOf(inner)[0];
  }

  private address(args: readonly Value[], storage: Storage, part = 0): string {
    const { column, index, shift, offset } = addressOf(args, sizeOf(storage));
    const [base] = this.partsOf(column);
    const sum = index ? `(i32.add ${base} (i32.shl ${this.partsOf(index)[0]} (i32.const ${shift})))` : base;
    return `offset=${offset + 16 * part} ${sum}`;
  }

  private quads(access: Parameters<typeof quadsOf>[0]): Parts {
    const { indices, stride, offset } = quadsOf(access);
    const [base] = this.partsOf(access.args[0]);
    return indices.map(
      (index) => `offset=${offset} (i32.add ${base} (i32.mul ${this.partsOf(index)[0]} (i32.const ${stride})))`,
    );
  }

  /** What wasm has no one instruction for is tried until no other thread has come between. */
  private atomic(instruction: Value, joiner: Update, value: string): Parts {
    const { type, args } = instruction;
    const address = this.address(args, type);
    if (joiner === 'fill') return [`(i32.atomic.rmw.cmpxchg ${address} (i32.const 0) ${value})`];
    if (!isFloat(type) && joiner !== 'min' && joiner !== 'max')
      return [`(i32.atomic.rmw.${joiner} ${address} ${value})`];
    const word = type === 'f64' ? 'i64' : 'i32';
    const bits = (number: string): string => (isFloat(type) ? `(${word}.reinterpret_${type} ${number})` : number);
    const [before] = this.partsOf(instruction);
    const loaded = `(${word}.atomic.load ${address})`;
    const after = scalarOperation(joiner, type, type, [before, value]);
    this.lines.push('(loop');
    this.assign(instruction, [isFloat(type) ? `(${type}.reinterpret_${word} ${loaded})` : loaded]);
    this.lines.push(
      `(br_if 0 (${word}.ne ${bits(before)} (${word}.atomic.rmw.cmpxchg ${address} ${bits(before)} ${bits(after)}))))`,
    );
    return [before];
  }
}

function constantParts(type: Type, values: readonly number[]): Parts {
  const size = lanesInPart(type);
  return times(values.length / size, (k) => vectorConstant(type, values.slice(k * size, (k + 1) * size)));
}

function accessName(access: 'load' | 'store', storage: Storage, lanes: number): string {
  if (lanes > 1) return `v128.${access}`;
  const size = sizeOf(storage);
  return size < 4
    ? `i32.${access}${8 * size}${access === 'load' ? '_u' : ''}`
    : `${scalarTypeOf(storage as Type)}.${access}`;
}
