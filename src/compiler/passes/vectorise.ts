/**
 * Turns each `lanes` loop into a loop over whole vectors and a scalar loop over the rest, after ISPC (Pharr and
 * Mark, 2012). Where lanes disagree, both sides of a branch run, under a *mask* of the lanes that are switched on.
 *
 *     lanes 0, n {                      loop over i, 4 at a time {
 *       x = load a, lane         =>       x = load.4 a, i
 *       if x < 0 { set v = 0 }            set v = select x < 0, 0, get v
 *     }                                 }
 */

import { createLabel } from '../builder.ts';
import { constantOf, isOperation } from '../identities.ts';
import {
  type Block,
  type Detail,
  type Instruction,
  identityOf,
  isFloat,
  type Joiner,
  type Label,
  type Value,
  type Variable,
  walk,
} from '../ir.ts';
import type { MachineKernel } from '../machine.ts';
import { costOf } from './cost.ts';
import { Divergence, type Spread } from './divergence.ts';
import { Failures } from './failures.ts';
import { accessMemory } from './lane-memory.ts';
import { Rewriter } from './rewriter.ts';
import { Rows } from './rows.ts';

/** Masked code below this cost runs even with every lane off: the test would be mispredicted too often to pay. */
const LEAST_SKIPPED_CYCLES = 64;

const NO_DIVERGENCE = new Divergence([]);

export function vectorise(body: Block, lanes: number): MachineKernel {
  const vectoriser = new Vectoriser(lanes);
  return { body: vectoriser.run(body), sites: vectoriser.failures.sites };
}

/** A loop or block that is being built. */
interface Open {
  readonly original: Label;
  readonly label: Label;
  /** The lanes that have not left it yet, if they can leave apart. */
  readonly alive?: Variable;
}

/** A linear value is replaced by that of its first lane, and a uniform one stays a scalar. */
export class Vectoriser extends Rewriter {
  readonly failures: Failures = new Failures(this);
  /** 1 outside a loop over vectors. */
  lanes = 1;
  /** Undefined while every lane is on. */
  mask: Value | undefined;

  private readonly rows: Rows = new Rows(this);
  private readonly width: number;
  private divergence = NO_DIVERGENCE;
  private firstLane: Value | undefined;
  private readonly variables = new Map<Variable, Variable>();
  private readonly open: Open[] = [];

  constructor(width: number) {
    super();
    this.width = width;
  }

  spreadOf(value: Value): Spread {
    return this.divergence.spreadOf(value);
  }

  /** A value as a vector. */
  wide(value: Value): Value {
    const { builder, lanes } = this;
    const spread = this.spreadOf(value);
    if (spread === 'varying') return this.of(value);
    const same = builder.splat(this.of(value), lanes);
    if (spread === 'uniform') return same;
    const steps = Array.from({ length: lanes }, (_, k) => builder.constant(value.type, k));
    return builder.operation('add', same, builder.emit({ kind: 'vector' }, { type: value.type, lanes, args: steps }));
  }

  /** The lanes that are on, and for which a condition holds. */
  masked(condition: Value): Value {
    return this.mask ? this.builder.operation('and', this.mask, condition) : condition;
  }

  protected rewrite(instruction: Instruction): Value | void {
    const { builder } = this;
    switch (instruction.kind) {
      case 'lanes':
        return this.loopOverLanes(instruction, instruction.serial);
      case 'lane':
        return this.firstLane;
      case 'declare':
      case 'set':
        return this.assign(instruction, instruction.variable);
      case 'get':
        return builder.get(this.variableFor(instruction.variable));
      case 'accumulate': {
        const target = this.variableFor(instruction.variable);
        const joined = builder.operation(instruction.joiner, builder.get(target), this.wide(instruction.args[0]));
        return builder.set(target, this.blend(joined, target));
      }
      case 'if':
        return this.branch(instruction);
      case 'loop':
      case 'block':
        return this.region(instruction.kind, instruction.label, instruction.bodies[0]);
      case 'break':
        return this.leave(instruction, instruction.label);
      case 'check':
        return this.failures.check(instruction, instruction.site);
      case 'fail':
        return this.failures.fail(instruction, instruction.site);
      case 'load':
      case 'store':
      case 'atomic':
        return accessMemory(this, instruction);
      case 'rowLoad':
        return this.rows.load(instruction);
      case 'rowStore':
        return this.rows.store(instruction);
      default:
        if (isOperation(instruction, 'vote') && this.spreadOf(instruction.args[0]) === 'varying')
          return builder.any(this.masked(this.of(instruction.args[0])));
        return this.spreadOf(instruction) === 'varying' ? this.widen(instruction) : this.copy(instruction);
    }
  }

  protected override block(block: Block, direct?: 'loop' | 'block'): void {
    const { builder, mask } = this;
    for (const [k, instruction] of block.entries()) {
      this.visit(instruction);
      if (!this.divergence.narrowing.has(instruction)) continue;
      const { label, alive } = this.open[this.open.length - 1];
      const left = builder.get(alive as Variable);
      this.mask = direct ? left : this.masked(left);
      if (direct === 'loop' || (direct && costOf(block.slice(k + 1)) >= LEAST_SKIPPED_CYCLES)) {
        builder.breakIf(builder.operation('not', builder.any(left)), label);
      }
    }
    this.mask = mask;
  }

  private widen(instruction: Instruction): Value {
    const { builder, lanes } = this;
    const args = instruction.args.map((arg) => this.wide(arg));
    // No CPU divides vectors of integers, but an f64 quotient truncates to the right one.
    if (instruction.kind === 'operation' && instruction.name === 'quotient' && instruction.type === 'i32') {
      return builder.convert(builder.operation('divide', ...args.map((arg) => builder.toDouble(arg))), 'i32');
    }
    return builder.emit(instruction as Detail, { type: instruction.type, lanes, args });
  }

  private variableFor(variable: Variable): Variable {
    return this.variables.get(variable) as Variable;
  }

  private blend(value: Value, target: Variable): Value {
    return this.mask ? this.builder.operation('select', this.mask, value, this.builder.get(target)) : value;
  }

  private assign(instruction: Instruction, variable: Variable): void {
    const [arg] = instruction.args;
    const value = this.divergence.varying.has(variable) ? this.wide(arg) : this.of(arg);
    const target = this.variableFor(variable);
    if (instruction.kind === 'declare') this.variables.set(variable, this.builder.declare(value));
    else this.builder.set(target, this.divergence.blends.has(instruction) ? this.blend(value, target) : value);
  }

  private branch(instruction: Instruction & { kind: 'if' }): void {
    const { builder, mask } = this;
    const [test] = instruction.args;
    if (this.spreadOf(test) === 'uniform') {
      this.copy(instruction);
      return;
    }
    for (const [k, body] of instruction.bodies.entries()) {
      if (body.length === 0) continue;
      this.mask = this.masked(k === 0 ? this.of(test) : builder.operation('not', this.of(test)));
      if (!instruction.skips && costOf(body) < LEAST_SKIPPED_CYCLES) this.block(body);
      else builder.if(builder.any(this.mask), () => this.block(body));
      this.mask = mask;
    }
  }

  private region(kind: 'loop' | 'block', original: Label, body: Block): void {
    const { builder, mask } = this;
    const label = createLabel();
    const alive = this.divergence.leftApart.has(original)
      ? builder.declare(mask ?? builder.constant('bool', true, this.lanes))
      : undefined;
    const build = (): void => {
      const inner = builder.body(() => {
        if (alive) this.mask = builder.get(alive);
        this.block(body, kind);
      });
      builder.emit({ kind, label }, { bodies: [inner] });
    };
    this.open.push({ original, label, alive });
    // With no lane on, a loop works on values that mean nothing, and might not end.
    if (kind === 'loop' && mask) builder.if(builder.any(mask), build);
    else build();
    this.open.pop();
    this.mask = mask;
  }

  private leave(instruction: Instruction, original: Label): void {
    const { builder, open } = this;
    const left = open.slice(open.findIndex((region) => region.original === original));
    if (!this.divergence.narrowing.has(instruction)) {
      builder.emit({ kind: 'break', label: left[0].label });
      return;
    }
    const staying = builder.operation('not', this.mask as Value);
    for (const { alive } of left)
      builder.set(alive as Variable, builder.operation('and', builder.get(alive as Variable), staying));
  }

  private loopOverLanes({ args, bodies: [body] }: Instruction, serial = false): void {
    const { builder, width } = this;
    const [from, to] = args.map((arg) => this.of(arg));
    const count = (constantOf(to) ?? Number.NaN) - (constantOf(from) ?? Number.NaN);
    const cursor = builder.declare(from);
    const repeat = (step: number): void =>
      builder.loop((label) => {
        this.firstLane = builder.get(cursor);
        const last = builder.operation('add', this.firstLane, step - 1);
        builder.breakIf(builder.operation('lessEqual', to, last), label);
        this.block(body);
        builder.set(cursor, builder.operation('add', this.firstLane, step));
      });
    if (serial) return repeat(1);
    if (count === width) {
      this.firstLane = from;
      this.inVectors(body, () => this.block(body));
    } else if (!(count < width)) this.inVectors(body, () => repeat(width));
    if (count % width !== 0) repeat(1);
  }

  /** Gives each lane its own part of each total while `build` runs, and then joins the parts. */
  private inVectors(body: Block, build: () => void): void {
    const { builder, width: lanes } = this;
    const joiners = new Map<Variable, Joiner>();
    walk(body, (instruction) => {
      if (instruction.kind === 'accumulate') joiners.set(instruction.variable, instruction.joiner);
    });
    const totals = Array.from(joiners, ([variable, joiner]) => {
      const total = this.variableFor(variable);
      const identity = joiner === 'add' && isFloat(total.type) ? -0 : identityOf(joiner, total.type);
      this.variables.set(variable, builder.declare(builder.constant(total.type, identity, lanes)));
      return { variable, joiner, total };
    });
    [this.lanes, this.divergence] = [lanes, new Divergence(body)];
    build();
    [this.lanes, this.divergence] = [1, NO_DIVERGENCE];
    for (const { variable, joiner, total } of totals) {
      builder.set(
        total,
        builder.operation(
          joiner,
          builder.get(total),
          this.acrossLanes(builder.get(this.variableFor(variable)), joiner),
        ),
      );
      this.variables.set(variable, total);
    }
  }

  private acrossLanes(parts: Value, joiner: Joiner): Value {
    const { builder } = this;
    const { type, lanes } = parts;
    if (type === 'bool' && joiner === 'or') return builder.any(parts);
    let joined = parts;
    for (let distance = lanes / 2; distance >= 1; distance /= 2) {
      joined = builder.operation(
        joiner,
        joined,
        builder.emit({ kind: 'swap', distance }, { type, lanes, args: [joined] }),
      );
    }
    return builder.emit({ kind: 'extract', lane: 0 }, { type, args: [joined] });
  }
}
