/**
 * Emits a kernel's WGSL module: its bindings, and the entry points around its invocation. An element kernel has one
 * GPU thread for each invocation, and a vertex has one for each tile or worker, which runs its lanes in turn.
 */

import { isReduction } from '../../data/access.ts';
import type { Column } from '../../data/layout.ts';
import {
  type Binding,
  type Block,
  identityOf,
  JOINER_OF,
  type Joiner,
  type KernelIr,
  type Type,
  typeOfStorage,
} from '../ir.ts';
import {
  argumentOffsets,
  CONTROL,
  FIRST_SLOT,
  HEADER,
  MARK,
  MOST_RECORDS,
  RECORD,
  type Shader,
  type Slot,
  WORKGROUP_SIZE,
} from '../shader.ts';
import { argumentWord, fromWord, type KernelFunction, literal, toWord } from './wgsl-forms.ts';
import { Library } from './wgsl-function.ts';
import { header, markWord, totalOf, WgslInvocation } from './wgsl-invocation.ts';

/** One column of a reduction. */
interface Total {
  readonly binding: Binding;
  readonly column: Column;
  readonly name: string;
  readonly type: Type;
  readonly joiner: Joiner;
}

/** How many totals a workgroup joins at once. They take half of the workgroup memory that every device has. */
const TOTALS_AT_ONCE = 16;

const LANE = '@builtin(local_invocation_index) lane: u32';
const STOP = `&control[${CONTROL.stop}]`;
const TICKET = argumentWord(HEADER.ticket);

export function emitWgsl(
  kernel: KernelIr,
  dimensions: number,
  slots: readonly Slot[],
  compile: (fn: KernelFunction, type: Type) => Block,
): Shader {
  const module = new WgslModule(kernel, dimensions, slots, new Library(compile));
  const text = module.emit();
  const { invocation, totals, workgroupSize } = module;
  return { text, slots, failures: invocation.failures, partials: totals.length, workgroupSize };
}

class WgslModule {
  readonly invocation: WgslInvocation;
  readonly totals: readonly Total[];
  readonly workgroupSize: number;
  private readonly kernel: KernelIr;
  private readonly slots: readonly Slot[];
  private readonly library: Library;

  constructor(kernel: KernelIr, dimensions: number, slots: readonly Slot[], library: Library) {
    this.kernel = kernel;
    this.slots = slots;
    this.library = library;
    this.invocation = new WgslInvocation(library, kernel.bindings, slots, dimensions);
    this.workgroupSize = kernel.launch === 'vertex' ? 1 : WORKGROUP_SIZE;
    this.totals = kernel.bindings.flatMap((binding) => {
      const { mode, layout } = binding;
      if (!isReduction(mode)) return [];
      return layout.columns.map((column) => {
        const type = typeOfStorage(column.storage);
        return { binding, column, name: totalOf(binding, column), type, joiner: JOINER_OF[mode] };
      });
    });
  }

  emit(): string {
    const { kernel, totals } = this;
    const invoke = `fn invoke(index: i32) {\n${this.invocation.emit(kernel.body)}\n}`;
    const mostValues = this.invocation.failures.reduce((most, { types }) => Math.max(most, types.length), 0);
    const record = Array.from({ length: RECORD.values + 2 * mostValues }, (_, word) => word);
    const entries = [this.main(record), ...(totals.length > 0 ? [this.finish()] : [])];
    return [
      `@group(0) @binding(0) var<uniform> args: array<vec4u, ${Math.ceil((argumentOffsets(kernel.bindings).at(-1) as number) / 4)}>;`,
      '@group(0) @binding(1) var<storage, read_write> control: array<atomic<u32>>;',
      ...this.slots.map(
        ({ access }, k) =>
          `@group(0) @binding(${FIRST_SLOT + k}) var<storage, ${access === 'read' ? 'read' : 'read_write'}> slot${k}: array<${access === 'atomic' ? 'atomic<u32>' : 'u32'}>;`,
      ),
      ...record.map((word) => `var<private> record${word}: u32;`),
      ...totals.map(({ name, type }) => `var<private> ${name}: ${type};`),
      ...totals.slice(0, TOTALS_AT_ONCE).map((_, k) => `var<workgroup> tree${k}: array<u32, ${WORKGROUP_SIZE}>;`),
      ...this.library.texts,
      invoke,
      ...entries,
    ].join('\n');
  }

  private main(record: readonly number[]): string {
    const { totals, workgroupSize } = this;
    const isVertex = this.kernel.launch === 'vertex';
    const due = isVertex ? ` && (${header('retrying')} == 0 || atomicLoad(${markWord('binding')}) != 0)` : '';
    const partials = totals.map(
      ({ name, type }, k) => `atomicStore(${this.partial(`index / ${workgroupSize}`, k)}, ${toWord(type, name)});`,
    );
    return `@compute @workgroup_size(${workgroupSize})
fn main(@builtin(global_invocation_id) place: vec3u, ${LANE}) {
let index = ${header('first')} + i32(place.x);
let stop = atomicLoad(${STOP});
let going = (stop == 0 || stop == ${TICKET}) && index < ${header('end')}${due};
${this.clearTotals()}
if going {
${isVertex ? `atomicStore(${markWord('binding')}, 0);` : ''}
invoke(index);
if record${RECORD.site} != 0 {
atomicStore(${STOP}, ${TICKET});
record${RECORD.invocation} = u32(index);
if atomicMax(&control[${CONTROL.lowest}], ~u32(index)) < ~u32(index) {
let taken = atomicAdd(&control[${CONTROL.recorded}], 1);
if taken < ${MOST_RECORDS} {
${record.map((word) => `atomicStore(&control[${CONTROL.records + word} + ${RECORD.words} * taken], record${word});`).join('\n')}
}
}
}
}
${isVertex ? '' : this.joinLanes()}
if going && lane == 0 {
${partials.join('\n')}
}
}`;
  }

  private finish(): string {
    const { totals, workgroupSize, invocation } = this;
    const gather = totals.map((total, k) => this.join(total, `atomicLoad(${this.partial('group', k)})`));
    const stores = totals.map(({ binding, column, name, type }) =>
      invocation.store(binding, invocation.column(binding, column), toWord(type, name)),
    );
    return `@compute @workgroup_size(${WORKGROUP_SIZE})
fn finish(${LANE}) {
${this.clearTotals()}
for (var group = i32(lane); group * ${workgroupSize} < ${header('end')}; group += ${WORKGROUP_SIZE}) {
${gather.join('\n')}
}
${this.joinLanes()}
if lane == 0 && atomicLoad(${STOP}) == 0 {
${stores.join('\n')}
}
}`;
  }

  private partial(group: string, k: number): string {
    const marks = this.kernel.launch === 'vertex' ? ` + ${MARK.words} * ${header('sizeX')} * ${header('sizeY')}` : '';
    return `&control[${CONTROL.work + k}${marks} + ${this.totals.length} * (${group})]`;
  }

  private clearTotals(): string {
    return this.totals
      .map(({ name, type, joiner }) => `${name} = ${literal(type, identityOf(joiner, type))};`)
      .join('\n');
  }

  private join({ name, type, joiner }: Total, word: string): string {
    return `${name} = ${this.library.operation(joiner, type, [name, fromWord(type, word)])};`;
  }

  /** Leaves the workgroup's totals with lane 0. Halves are joined in a fixed order, which keeps a sum's error small. */
  private joinLanes(): string {
    const rounds: string[] = [];
    for (let at = 0; at < this.totals.length; at += TOTALS_AT_ONCE) {
      const some = this.totals.slice(at, at + TOTALS_AT_ONCE);
      rounds.push(`for (var half = ${WORKGROUP_SIZE / 2}u; half > 0; half >>= 1) {
if lane >= half && lane < 2 * half {
${some.map(({ name, type }, k) => `tree${k}[lane] = ${toWord(type, name)};`).join('\n')}
}
workgroupBarrier();
if lane < half {
${some.map((total, k) => this.join(total, `tree${k}[lane + half]`)).join('\n')}
}
}`);
    }
    return rounds.join('\n');
  }
}
