/** Emits what one invocation does with memory, and how it stops. It runs in `invoke`, whose parameter is `index`. */

import { isTiled, type ReductionMode } from '../../data/access.ts';
import type { Column, Storage } from '../../data/layout.ts';
import {
  type Binding,
  type Instruction,
  JOINER_OF,
  type LaunchValue,
  type Site,
  type Type,
  type Update,
  type Value,
} from '../ir.ts';
import {
  argumentOffsets,
  BUFFER_ARGUMENT,
  CONTROL,
  columnStart,
  DESCRIPTOR,
  HEADER,
  MARK,
  RECORD,
  type Slot,
} from '../shader.ts';
import { argumentWord, fromWord, toWord } from './wgsl-forms.ts';
import { type Library, WgslFunction } from './wgsl-function.ts';

const MASKS: Partial<Record<Storage, string>> = { u8: ' & 0xff', u16: ' & 0xffff' };

export function header(name: keyof typeof HEADER): string {
  return `i32(${argumentWord(HEADER[name])})`;
}

export function markWord(name: keyof typeof MARK): string {
  return `&control[${CONTROL.work + MARK[name]} + ${MARK.words} * index]`;
}

/** The variable that gathers a column of a reduction. */
export function totalOf({ position, layout }: Binding, column: Column): string {
  return `total${position}_${layout.columns.indexOf(column)}`;
}

export class WgslInvocation extends WgslFunction {
  readonly failures: { readonly site: Site; readonly types: readonly Type[] }[] = [];
  private readonly offsets: readonly number[];
  private readonly slots: readonly Slot[];
  private readonly dimensions: number;

  constructor(library: Library, bindings: readonly Binding[], slots: readonly Slot[], dimensions: number) {
    super(library);
    this.offsets = argumentOffsets(bindings);
    this.slots = slots;
    this.dimensions = dimensions;
  }

  /** The word at which a column starts, in its slot or in the argument block. */
  column(binding: Binding, column: Column, tile?: string): string {
    const start = columnStart(binding.layout, column);
    if (binding.mode === 'value') return String(this.offsets[binding.position] + start);
    const base = `${this.argument(binding, 'origin')} + ${this.described(binding, 'base', tile)}`;
    return start > 0 ? `${base} + ${this.described(binding, 'stride', tile)} * ${start}` : base;
  }

  store(binding: Binding, at: string, word: string): string {
    const { entry, atomic } = this.entry(binding, at);
    return atomic ? `atomicStore(&${entry}, ${word});` : `${entry} = ${word};`;
  }

  protected override instruction(instruction: Instruction): void {
    const { type, args } = instruction;
    const [first, second, third] = args.map((arg) => this.name(arg));
    // That of a load, a store or an atomic.
    const { binding } = (args[0] ?? {}) as { binding: Binding };
    switch (instruction.kind) {
      case 'launch':
        return this.define(instruction, this.position(instruction.name));
      case 'column':
        return this.define(instruction, this.column(instruction.binding, instruction.column, first));
      case 'length':
        return this.define(instruction, this.described(instruction.binding, 'length', first));
      case 'tileCount':
        return this.define(instruction, this.argument(instruction.binding, 'segments'));
      case 'load':
        return this.define(instruction, fromWord(type, this.load(binding, `${first} + ${second}`)));
      case 'store':
        return this.add(
          this.store(binding, `${first} + ${second}`, toWord(args[2].type, third) + (MASKS[instruction.storage] ?? '')),
        );
      case 'atomic':
        return this.atomic(instruction, instruction.joiner, this.entry(binding, `${first} + ${second}`).entry, third);
      case 'reduce': {
        const total = totalOf(instruction.binding, instruction.column);
        const joiner = JOINER_OF[instruction.binding.mode as ReductionMode];
        return this.add(`${total} = ${this.library.operation(joiner, args[0].type, [total, first])};`);
      }
      case 'check':
        this.add(`if u32(${first}) >= u32(${second}) { ${this.fail(instruction.site, [args[2], args[1]])} }`);
        return this.define(instruction, first);
      case 'fail':
        return this.add(this.fail(instruction.site, args));
      case 'reserve':
        return this.reserve(instruction.binding, first);
      default:
        return super.instruction(instruction);
    }
  }

  private position(name: LaunchValue): string {
    if (name === 'tile') return this.dimensions === 1 ? 'index' : `(index / ${header('sizeX')})`;
    if (name !== 'x' && name !== 'y' && name !== 'z') return header(name);
    const [width, height] = [header('sizeX'), header('sizeY')];
    if (this.dimensions === 1) return name === 'x' ? 'index' : '0';
    return { x: `index % ${width}`, y: `index / ${width} % ${height}`, z: `index / ${width} / ${height}` }[name];
  }

  private argument({ position }: Binding, word: keyof typeof BUFFER_ARGUMENT): string {
    return `i32(${argumentWord(this.offsets[position] + BUFFER_ARGUMENT[word])})`;
  }

  /** The tiles of one slice each have a copy of a scratch buffer. */
  private described(binding: Binding, word: keyof typeof DESCRIPTOR, tile?: string): string {
    if (!isTiled(binding)) return this.argument(binding, word);
    const segment = tile ?? (binding.mode === 'scratch' ? `(index - ${header('first')})` : this.position('tile'));
    const at = `${this.argument(binding, 'origin')} + ${DESCRIPTOR.words} * ${segment} + ${DESCRIPTOR[word]}`;
    return `i32(${this.load(binding, at)})`;
  }

  private entry(binding: Binding, at: string): { entry: string; atomic: boolean } {
    const slot = this.slots.findIndex(({ bindings }) => bindings.includes(binding));
    return { entry: `slot${slot}[${at}]`, atomic: this.slots[slot].access === 'atomic' };
  }

  private load(binding: Binding, at: string): string {
    if (binding.mode === 'value') return argumentWord(at);
    const { entry, atomic } = this.entry(binding, at);
    return atomic ? `atomicLoad(&${entry})` : entry;
  }

  /** The words are unsigned, so floats and signed extremes take a loop that compares and swaps. */
  private atomic(instruction: Value, joiner: Update, entry: string, value: string): void {
    const { type } = instruction;
    const seen = `seen_${this.name(instruction)}`;
    if (joiner === 'fill') {
      // WGSL's swap may fail for no reason.
      this.add(`var ${seen} = 0u;
loop {
let swap = atomicCompareExchangeWeak(&${entry}, 0, ${toWord(type, value)});
${seen} = swap.old_value;
if swap.exchanged || ${seen} != 0 { break; }
}`);
      this.define(instruction, fromWord(type, seen));
      return;
    }
    if (type === 'u32' || (type === 'i32' && joiner !== 'min' && joiner !== 'max')) {
      const name = `atomic${joiner[0].toUpperCase()}${joiner.slice(1)}`;
      this.define(instruction, fromWord(type, `${name}(&${entry}, ${toWord(type, value)})`));
      return;
    }
    const joined = this.library.operation(joiner, type, [fromWord(type, seen), value]);
    this.add(`var ${seen} = atomicLoad(&${entry});
loop {
let swap = atomicCompareExchangeWeak(&${entry}, ${seen}, ${toWord(type, joined)});
if swap.exchanged { break; }
${seen} = swap.old_value;
}`);
    this.define(instruction, fromWord(type, seen));
  }

  /** Only notes the failure. The entry point reports it, so that the code for that is there once. */
  private fail(site: Site, values: readonly Value[]): string {
    const number = this.failures.push({ site, types: values.map(({ type }) => type) });
    const words = values.flatMap((value, k) => {
      const name = this.name(value);
      const parts = value.type === 'f64' ? [`u32(${name}.x)`, `u32(${name}.y)`] : [toWord(value.type, name)];
      return parts.map((part, half) => `record${RECORD.values + 2 * k + half} = ${part};`);
    });
    return [`record${RECORD.site} = ${number};`, ...words, 'return;'].join(' ');
  }

  private reserve(binding: Binding, wanted: string): void {
    this.add(`if ${this.described(binding, 'length')} < ${wanted} {
atomicStore(${markWord('binding')}, ${binding.position + 1});
atomicStore(${markWord('wanted')}, u32(${wanted}));
atomicStore(&control[${CONTROL.stop}], ${argumentWord(HEADER.ticket)});
return;
}`);
  }
}
