/**
 * The IR is structured and fully inlined. An instruction that gives a result is its own *value*, defined once and
 * visible in the rest of its block. What changes lives in *variables*. Control is `if`, `loop` (which repeats until
 * it is left), `block`, and `break` out of an enclosing loop or block.
 *
 * The front end gives scalar IR whose memory is named by binding and column. The passes for a CPU turn those names
 * into addresses and the `lanes` loops into vectors, after which only `MachineInstruction`s remain. WGSL is emitted from the
 * scalar form.
 */

import type { AccessMode, ReductionMode } from '../data/access.ts';
import type { Column, Layout, Storage } from '../data/layout.ts';
import type { Location } from './diagnostic.ts';
import type { OperationName } from './operations.ts';

export type Type = 'bool' | 'i32' | 'u32' | 'f32' | 'f64';

export interface Variable {
  readonly id: number;
  readonly type: Type;
  readonly lanes: number;
}

export interface Label {
  readonly id: number;
}

/** One parameter of a kernel. */
export interface Binding {
  readonly name: string;
  readonly position: number;
  readonly mode: AccessMode | 'value';
  readonly tiled?: boolean;
  readonly layout: Layout;
}

/** A place at which a kernel can stop. `explain` words the error from the values that were reported. */
export interface Site {
  readonly location: Location;
  readonly explain: (values: readonly number[]) => string;
  readonly advice?: string;
}

/** How lanes, invocations or threads join their values. */
export type Joiner = 'add' | 'min' | 'max' | 'and' | 'or' | 'xor';

/** What an atomic does. `fill` stores an integer only in place of 0. */
export type Update = Joiner | 'fill';

export const JOINER_OF: Readonly<Record<ReductionMode, Joiner>> = {
  sum: 'add',
  min: 'min',
  max: 'max',
  any: 'or',
  all: 'and',
};

/** What the launch tells an invocation. A vertex's `tile` is its last axis, and `x` before that is its worker. */
export type LaunchValue = 'x' | 'y' | 'z' | 'tile' | 'sizeX' | 'sizeY' | 'sizeZ';

/** The parameters of a compiled function on a CPU. */
export type MachineParameter = 'arguments' | 'chunk' | 'thread';

/** A *quad* is a piece of a row or of a vector. */
export const QUAD_BYTES = 16;

/** Where a quad, or a number, lies in each row of a column. */
interface InRow {
  readonly storage: 'f32' | 'f64';
  readonly width: number;
  readonly entry: number;
}

export type MachineDetail =
  | { kind: 'constant'; value: number }
  | { kind: 'parameter'; name: MachineParameter }
  | { kind: 'operation'; name: OperationName }
  /** A vector from one scalar, or from one for each lane. */
  | { kind: 'vector' }
  | { kind: 'extract'; lane: number }
  /** Lane k takes the value of lane `k ^ distance`. */
  | { kind: 'swap'; distance: number }
  /** args: two vectors. Each quad takes turns from the low, or the high, halves of theirs. */
  | { kind: 'zip'; high: boolean }
  /** Whether any lane of a mask is set. */
  | { kind: 'any' }
  /** args: the first value. */
  | { kind: 'declare'; variable: Variable }
  | { kind: 'get'; variable: Variable }
  | { kind: 'set'; variable: Variable }
  /**
   * args: column, index. With several lanes it reads consecutive entries. A `fixed` entry does not change during the
   * launch, and a `certain` one can also be read at any time. A `shared` one is changed by another thread.
   */
  | { kind: 'load'; storage: Storage; stability: 'changing' | 'fixed' | 'certain' | 'shared' }
  /** args: column, index, value. `exclusive` means that no other thread writes the entries beside it. */
  | { kind: 'store'; storage: Storage; exclusive: boolean }
  /** args: column, and a row's index for each quad of the vector. */
  | ({ kind: 'loadQuads' } & InRow)
  /** args: those of `loadQuads`, and then the vector. */
  | ({ kind: 'storeQuads'; adds: boolean } & InRow)
  /** args: column, index, value. Gives the earlier value. */
  | { kind: 'atomic'; joiner: Update }
  /** args: condition. bodies: then, else. With `skips`, a body runs only if some lane takes it. */
  | { kind: 'if'; skips?: boolean }
  | { kind: 'loop'; label: Label }
  | { kind: 'block'; label: Label }
  | { kind: 'break'; label: Label }
  /** Ends the chunk with a status. */
  | { kind: 'exit'; status: number };

export type Detail =
  | MachineDetail
  | { kind: 'launch'; name: LaunchValue }
  /** args: the tile, for an `incoming` binding. */
  | { kind: 'column'; binding: Binding; column: Column }
  | { kind: 'length'; binding: Binding }
  | { kind: 'tileCount'; binding: Binding }
  /** args: column, the row's index. The loads of one `quad` come together. */
  | ({ kind: 'rowLoad'; quad: Label } & InRow)
  /** args: column, the row's index, the numbers of a quad. */
  | ({ kind: 'rowStore'; adds: boolean } & InRow)
  /** args: index, length, the index as the user would see it. Gives the index, or stops if it is out of range. */
  | { kind: 'check'; site: Site }
  /** args: the values that the site reports. */
  | { kind: 'fail'; site: Site }
  /** args: a length. If the binding is shorter, the invocation ends here, and runs again once it has grown. */
  | { kind: 'reserve'; binding: Binding }
  /** In a function that is compiled on its own: one of its parameters. */
  | { kind: 'operand'; position: number }
  /** args: what such a function gives. */
  | { kind: 'result' }
  /** Stops if the run has been cancelled. */
  | { kind: 'poll' }
  /** args: a value that joins the launch's reduction. */
  | { kind: 'reduce'; binding: Binding; column: Column }
  /** args: from, to. Runs its body for each index between them, several at a time and in any order, unless `serial`. */
  | { kind: 'lanes'; label: Label; serial?: boolean }
  /** The index of the enclosing `lanes`. */
  | { kind: 'lane'; label: Label }
  /** args: a value that joins a variable from outside the enclosing `lanes`. */
  | { kind: 'accumulate'; variable: Variable; joiner: Joiner };

export interface Common {
  readonly id: number;
  /** The result's type. It means nothing for an instruction that has no result. */
  readonly type: Type;
  readonly lanes: number;
  readonly args: readonly Instruction[];
  readonly bodies: readonly Block[];
}

export type Instruction = Readonly<Detail> & Common;
export type MachineInstruction = Readonly<MachineDetail> & Common;
export type Value = Instruction;
export type Block = readonly Instruction[];

export interface KernelIr {
  readonly launch: 'element' | 'vertex';
  readonly bindings: readonly Binding[];
  readonly body: Block;
}

export function isFloat(type: Type): boolean {
  return type === 'f32' || type === 'f64';
}

/** The type that a loaded entry has. */
export function typeOfStorage(storage: Storage): Type {
  return storage === 'u8' || storage === 'u16' ? 'i32' : storage;
}

/** Visits every instruction, each before those nested in it. */
export function walk(block: Block, visit: (instruction: Instruction) => void): void {
  for (const instruction of block) {
    visit(instruction);
    for (const body of instruction.bodies) walk(body, visit);
  }
}

/** The value that leaves any other unchanged when joined with it. */
export function identityOf(joiner: Joiner, type: Type): number {
  const [least, greatest] = { bool: [0, 1], i32: [-(2 ** 31), 2 ** 31 - 1], u32: [0, 2 ** 32 - 1] }[type as string] ?? [
    -Infinity,
    Infinity,
  ];
  return { add: 0, or: 0, xor: 0, and: type === 'bool' ? 1 : -1, min: greatest, max: least }[joiner];
}
