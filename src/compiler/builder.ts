/**
 * Every stage makes IR through a builder, which folds constants, applies identities, reuses equal values, and moves
 * what depends only on the launch's arguments to the top of the function.
 */

import { applyIdentity } from './identities.ts';
import type { Block, Detail, Instruction, Label, Type, Value, Variable } from './ir.ts';
import { OPERATIONS, type OperationName } from './operations.ts';

/** A block being built, with the values that may be reused in it. */
export interface Scope {
  readonly parent: Scope | undefined;
  /** What the parent gained after this id comes later in the code, so this scope cannot use it. */
  readonly firstId: number;
  readonly block: Instruction[];
  readonly known: Map<string, Value>;
}

interface Parts {
  readonly type?: Type;
  readonly lanes?: number;
  readonly args?: readonly Value[];
  readonly bodies?: readonly Block[];
}

let nextId = 0;

export function createLabel(): Label {
  return { id: nextId++ };
}

function createVariable(type: Type, lanes = 1): Variable {
  return { id: nextId++, type, lanes };
}

export class Builder {
  private readonly prologue: Scope = { parent: undefined, firstId: 0, block: [], known: new Map() };
  private readonly hoisted = new Set<Value>();
  scope: Scope = this.nest(this.prologue);

  finish(): Block {
    return [...this.prologue.block, ...this.scope.block];
  }

  nest(parent: Scope = this.scope): Scope {
    return { parent, firstId: nextId, block: [], known: new Map() };
  }

  /** Builds at the end of a scope, which may have been left earlier. */
  within<T>(scope: Scope, build: () => T): T {
    const outer = this.scope;
    this.scope = scope;
    const result = build();
    this.scope = outer;
    return result;
  }

  /** Builds a nested block. */
  body(build: () => void): Block {
    const scope = this.nest();
    this.within(scope, build);
    return scope.block;
  }

  /** Runs a nested scope's instructions here, unconditionally. */
  splice(scope: Scope): void {
    for (const instruction of scope.block) this.scope.block.push(instruction);
    for (const [key, value] of scope.known) this.scope.known.set(key, value);
  }

  emit(detail: Detail, { type = 'bool', lanes = 1, args = [], bodies = [] }: Parts = {}): Value {
    // V8 is several times slower to spread objects of many shapes than to assign them.
    const instruction: Instruction = Object.assign({}, detail, { id: nextId++, type, lanes, args, bodies });
    const simpler = applyIdentity(this, instruction);
    if (simpler) return simpler;
    const key = keyOf(instruction);
    if (key === undefined) {
      this.scope.block.push(instruction);
      return instruction;
    }
    const known = this.find(key);
    if (known) return known;
    const hoists =
      isSpeculable(instruction) && instruction.kind !== 'lane' && args.every((arg) => this.hoisted.has(arg));
    const scope = hoists ? this.prologue : this.scope;
    if (hoists && instruction.kind !== 'launch') this.hoisted.add(instruction);
    scope.block.push(instruction);
    scope.known.set(key, instruction);
    return instruction;
  }

  constant(type: Type, value: number | boolean, lanes = 1): Value {
    const number = Number(value);
    const exact = { bool: number ? 1 : 0, i32: number | 0, u32: number >>> 0, f32: Math.fround(number), f64: number };
    return this.emit({ kind: 'constant', value: exact[type] }, { type, lanes });
  }

  /** A number stands for a constant of the same type as the last operand that is a value. */
  operation(name: OperationName, ...operands: (Value | number)[]): Value {
    const { type, lanes } = operands.findLast((operand) => typeof operand !== 'number') as Value;
    const args = operands.map((operand) =>
      typeof operand === 'number' ? this.constant(type, operand, lanes) : operand,
    );
    const { result } = OPERATIONS[name];
    return this.emit(
      { kind: 'operation', name },
      { type: result === 'same' || result === 'given' ? type : result, lanes, args },
    );
  }

  convert(value: Value, type: Type): Value {
    return this.emit({ kind: 'operation', name: 'convert' }, { type, lanes: value.lanes, args: [value] });
  }

  /** An f64 holds every other type exactly. */
  toDouble(value: Value): Value {
    return this.convert(value.type === 'bool' ? this.convert(value, 'i32') : value, 'f64');
  }

  /** A vector with one value in every lane. */
  splat(value: Value, lanes: number): Value {
    return lanes === 1 ? value : this.emit({ kind: 'vector' }, { type: value.type, lanes, args: [value] });
  }

  any(mask: Value): Value {
    return mask.lanes === 1 ? mask : this.emit({ kind: 'any' }, { args: [mask] });
  }

  declare(first: Value): Variable {
    const variable = createVariable(first.type, first.lanes);
    this.emit({ kind: 'declare', variable }, { args: [first] });
    return variable;
  }

  get(variable: Variable): Value {
    return this.emit({ kind: 'get', variable }, variable);
  }

  set(variable: Variable, value: Value): void {
    this.emit({ kind: 'set', variable }, { args: [value] });
  }

  if(condition: Value, then: () => void, otherwise?: () => void): void {
    if (condition.kind === 'constant' && !condition.value && !otherwise) return;
    this.emit({ kind: 'if' }, { args: [condition], bodies: [this.body(then), otherwise ? this.body(otherwise) : []] });
  }

  loop(build: (label: Label) => void): void {
    const label = createLabel();
    this.emit({ kind: 'loop', label }, { bodies: [this.body(() => build(label))] });
  }

  breakIf(condition: Value, label: Label): void {
    this.if(condition, () => this.emit({ kind: 'break', label }));
  }

  private find(key: string): Value | undefined {
    let before = Infinity;
    for (let scope = this.scope; scope.parent; scope = scope.parent) {
      const known = scope.known.get(key);
      if (known && known.id < before) return known;
      before = scope.firstId;
    }
    return this.prologue.known.get(key);
  }
}

/** Whether an instruction has no effect, and may run where the program would not have run it. */
export function isSpeculable(instruction: Instruction): boolean {
  if (instruction.kind === 'load') return instruction.stability === 'certain';
  return SPECULABLE.has(instruction.kind);
}

const SPECULABLE = new Set<Instruction['kind']>([
  ...(['constant', 'parameter', 'operation', 'vector', 'extract', 'swap', 'zip', 'any'] as const),
  ...(['launch', 'column', 'length', 'tileCount', 'lane'] as const),
]);

/** Two instructions with one key give one value. Undefined for those that must be repeated. */
function keyOf(instruction: Instruction): string | undefined {
  const detail = detailKeyOf(instruction);
  if (detail === undefined) return undefined;
  const ids = instruction.args.map((arg) => arg.id);
  if (instruction.kind === 'operation' && OPERATIONS[instruction.name].commutes) ids.sort((a, b) => a - b);
  return `${instruction.kind} ${detail} ${instruction.type} ${instruction.lanes} ${ids.join()}`;
}

function detailKeyOf(instruction: Instruction): string | number | undefined {
  switch (instruction.kind) {
    case 'constant':
      return Object.is(instruction.value, -0) ? '-0' : instruction.value;
    case 'parameter':
    case 'operation':
    case 'launch':
      return instruction.name;
    case 'extract':
      return instruction.lane;
    case 'swap':
      return instruction.distance;
    case 'zip':
      return Number(instruction.high);
    case 'load':
      return instruction.stability === 'fixed' || instruction.stability === 'certain' ? instruction.storage : undefined;
    case 'column':
      return `${instruction.binding.position} ${instruction.column.offset}`;
    case 'length':
    case 'tileCount':
      return instruction.binding.position;
    case 'lane':
      return instruction.label.id;
    case 'vector':
    case 'any':
    case 'check':
      return '';
    default:
      return undefined;
  }
}
