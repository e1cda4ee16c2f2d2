/**
 * Turns the code of one invocation into that of one chunk, and names of buffers into addresses.
 *
 *     i = launch x                      from = chunk * chunkSize
 *     c = column bodies.mass     =>     c = base + stride * offset
 *     store c, i, 1                     lanes from, min(from + chunkSize, sizeX) { store c, lane, 1 }
 */

import { isReduction, isTiled, type ReductionMode } from '../../data/access.ts';
import type { Column } from '../../data/layout.ts';
import { createLabel } from '../builder.ts';
import {
  type Binding,
  type Block,
  type Instruction,
  identityOf,
  isFloat,
  JOINER_OF,
  type KernelIr,
  type LaunchValue,
  type MachineParameter,
  typeOfStorage,
  type Value,
  type Variable,
} from '../ir.ts';
import { CANCEL_ADDRESS, DESCRIPTOR, gapBefore, HEADER, STATUS, slotOffsets } from '../machine.ts';
import { hasLoop } from './counted-loops.ts';
import { Rewriter } from './rewriter.ts';

export function toChunk(kernel: KernelIr, dimensions: number): Block {
  return new Chunker(kernel.bindings).build(kernel, dimensions);
}

class Chunker extends Rewriter {
  private readonly slots: readonly number[];
  private readonly position: Partial<Record<LaunchValue, Value>> = {};
  private readonly partials = new Map<Binding, Map<Column, Variable>>();

  constructor(bindings: readonly Binding[]) {
    super();
    this.slots = slotOffsets(bindings);
  }

  build({ launch, bindings, body }: KernelIr, dimensions: number): Block {
    for (const binding of bindings) this.declarePartials(binding);
    if (launch === 'vertex') {
      this.seat(dimensions);
      this.block(body);
    } else this.runInvocations(body, dimensions);
    this.storePartials();
    return this.builder.finish();
  }

  protected rewrite(instruction: Instruction): Value | void {
    const { builder } = this;
    const [first] = instruction.args.map((arg) => this.of(arg));
    switch (instruction.kind) {
      case 'launch':
        return this.position[instruction.name] ?? builder.constant('i32', 0);
      case 'column': {
        const { binding, column } = instruction;
        if (binding.mode === 'value')
          return builder.operation('add', this.parameter('arguments'), this.slots[binding.position] + column.offset);
        const offset = builder.operation('multiply', this.described(binding, 'stride', first), column.offset);
        const base = builder.operation(
          'add',
          this.described(binding, 'base', first),
          gapBefore(binding.layout, column),
        );
        return builder.operation('add', base, offset);
      }
      case 'length':
        return this.described(instruction.binding, 'length', first);
      case 'tileCount':
        return this.argumentWord(this.slots[instruction.binding.position] / 4 + 1);
      case 'reserve':
        return builder.if(builder.operation('less', this.described(instruction.binding, 'length'), first), () => {
          const args = [...this.descriptorWord(instruction.binding, 'wanted'), first];
          builder.emit({ kind: 'store', storage: 'i32', exclusive: true }, { args });
          builder.emit({ kind: 'exit', status: STATUS.shortage });
        });
      case 'reduce': {
        const { binding, column } = instruction;
        const variable = this.partials.get(binding)?.get(column) as Variable;
        const joiner = JOINER_OF[binding.mode as ReductionMode];
        return builder.emit(
          { kind: 'accumulate', variable, joiner },
          { args: [builder.convert(first, variable.type)] },
        );
      }
      case 'poll':
        return this.poll();
      default:
        return this.copy(instruction);
    }
  }

  /** A chunk of a vertex is one tile, or one worker on it. */
  private seat(dimensions: number): void {
    const { builder } = this;
    const chunk = this.parameter('chunk');
    const workers = this.argumentWord(HEADER.sizeX);
    const tile = dimensions === 1 ? chunk : builder.operation('quotient', chunk, workers);
    const x =
      dimensions === 1 ? chunk : builder.operation('subtract', chunk, builder.operation('multiply', tile, workers));
    Object.assign(this.position, { x, y: tile, tile });
  }

  /** A chunk of a grid may span rows, and lanes run along one row at a time. */
  private runInvocations(body: Block, dimensions: number): void {
    const { builder, position } = this;
    const [sizeX, sizeY, sizeZ] = (['sizeX', 'sizeY', 'sizeZ'] as const).map((name) => this.argumentWord(HEADER[name]));
    Object.assign(position, { sizeX, sizeY, sizeZ });
    const chunkSize = this.argumentWord(HEADER.chunkSize);
    const total =
      dimensions === 1 ? sizeX : builder.operation('multiply', builder.operation('multiply', sizeX, sizeY), sizeZ);
    const from = builder.operation('multiply', this.parameter('chunk'), chunkSize);
    const to = builder.operation(
      'add',
      from,
      builder.operation('min', chunkSize, builder.operation('subtract', total, from)),
    );
    if (dimensions === 1) {
      this.runRow(body, from, to);
      return;
    }
    const cursor = builder.declare(from);
    builder.loop((label) => {
      const at = builder.get(cursor);
      builder.breakIf(builder.operation('lessEqual', to, at), label);
      const row = builder.operation('quotient', at, sizeX);
      const rowStart = builder.operation('multiply', row, sizeX);
      const z = dimensions === 3 ? builder.operation('quotient', row, sizeY) : builder.constant('i32', 0);
      Object.assign(position, { z, y: builder.operation('subtract', row, builder.operation('multiply', z, sizeY)) });
      const end = builder.operation('min', sizeX, builder.operation('subtract', to, rowStart));
      this.runRow(body, builder.operation('subtract', at, rowStart), end);
      builder.set(cursor, builder.operation('add', rowStart, end));
    });
  }

  private runRow(body: Block, from: Value, to: Value): void {
    const { builder } = this;
    const label = createLabel();
    const row = builder.body(() => {
      this.position.x = builder.emit({ kind: 'lane', label }, { type: 'i32' });
      if (hasLoop(body)) this.poll();
      this.block(body);
    });
    builder.emit({ kind: 'lanes', label }, { args: [from, to], bodies: [row] });
  }

  private declarePartials(binding: Binding): void {
    const { builder } = this;
    const { mode, layout } = binding;
    if (!isReduction(mode)) return;
    const declare = ({ storage }: Column): Variable => {
      const type = mode === 'sum' && isFloat(typeOfStorage(storage)) ? 'f64' : typeOfStorage(storage);
      return builder.declare(builder.constant(type, identityOf(JOINER_OF[mode], type)));
    };
    this.partials.set(binding, new Map(layout.columns.map((column) => [column, declare(column)])));
  }

  private storePartials(): void {
    const { builder } = this;
    for (const [{ position }, variables] of this.partials) {
      const first = builder.operation('multiply', this.parameter('chunk'), variables.size);
      for (const [k, variable] of [...variables.values()].entries()) {
        const args = [
          this.argumentWord(this.slots[position] / 4),
          builder.operation('add', first, k),
          builder.toDouble(builder.get(variable)),
        ];
        builder.emit({ kind: 'store', storage: 'f64', exclusive: false }, { args });
      }
    }
  }

  private poll(): void {
    const { builder } = this;
    const args = [builder.constant('i32', CANCEL_ADDRESS), builder.constant('i32', 0)];
    const flag = builder.emit({ kind: 'load', storage: 'i32', stability: 'shared' }, { type: 'i32', args });
    builder.if(builder.operation('less', 0, flag), () => builder.emit({ kind: 'exit', status: STATUS.cancelled }));
  }

  private parameter(name: MachineParameter): Value {
    return this.builder.emit({ kind: 'parameter', name }, { type: 'i32' });
  }

  private argumentWord(word: number): Value {
    const args = [this.parameter('arguments'), this.builder.constant('i32', word)];
    return this.builder.emit({ kind: 'load', storage: 'i32', stability: 'certain' }, { type: 'i32', args });
  }

  private described(binding: Binding, word: keyof typeof DESCRIPTOR, tile?: Value): Value {
    const args = this.descriptorWord(binding, word, tile);
    return this.builder.emit(
      { kind: 'load', storage: 'i32', stability: tile ? 'fixed' : 'certain' },
      { type: 'i32', args },
    );
  }

  private descriptorWord(binding: Binding, word: keyof typeof DESCRIPTOR, tile?: Value): Value[] {
    const { builder } = this;
    const { mode, position } = binding;
    const own =
      mode === 'scratch'
        ? this.parameter('thread')
        : isTiled(binding)
          ? (this.position.tile as Value)
          : builder.constant('i32', 0);
    const index = builder.operation(
      'add',
      builder.operation('multiply', tile ?? own, DESCRIPTOR.words),
      DESCRIPTOR[word],
    );
    return [this.argumentWord(this.slots[position] / 4), index];
  }
}
