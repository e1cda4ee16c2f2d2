/**
 * The pure operations of the IR: each one's type rule, its meaning, and its code on each target.
 * None of them traps, so any may run in a lane that is switched off.
 */

import { bitsOfSingle, doubleFromWords, highWord, lowWord, singleFromBits } from '../math/bits.ts';
import { greatest, least } from '../math/extremes.ts';
import * as soft from '../math/soft-double.ts';
import * as arithmetic from './emit/c-arithmetic.ts';
import * as masks from './emit/c-masks.ts';
import { type CForm, reinterpret } from './emit/c-target.ts';
import * as wgsl from './emit/wgsl-forms.ts';
import type { Type } from './ir.ts';

/** The operands of one wasm instruction: scalars, or one 128-bit part of vectors. */
export interface WasmShape {
  readonly type: Type;
  readonly result: Type;
  readonly vector: boolean;
  readonly float: boolean;
  /** `f32` or `f32x4`. */
  readonly prefix: string;
  /** `_s`, `_u`, or nothing for a float. */
  readonly sign: string;
}

export interface Operation {
  /** The result's type: that of the last operand, one that the instruction gives, or a fixed one. */
  readonly result: 'same' | 'given' | Type;
  /** Its meaning on constants, before the result is rounded or wrapped to its type. */
  readonly fold?: (values: number[], type: Type, result: Type) => number | boolean;
  readonly commutes?: boolean;
  /** A rough number of cycles, where it is more than one. */
  readonly cost?: number;
  /** Undefined where wasm has no vector form, and the scalar one is to run on each lane. */
  readonly wasm: (shape: WasmShape, ...operands: string[]) => string | undefined;
  readonly c: CForm;
  readonly wgsl: wgsl.WgslForm;
}

type Wasm = Operation['wasm'];

const typed =
  (name: string): Wasm =>
  ({ prefix }, ...operands) =>
    `(${prefix}.${name} ${operands.join(' ')})`;

const signed =
  (name: string): Wasm =>
  (shape, ...operands) =>
    typed(name + shape.sign)(shape, ...operands);

const bitwise =
  (name: string): Wasm =>
  ({ vector }, a, b) =>
    `(${vector ? 'v128' : 'i32'}.${name} ${a} ${b})`;

const scalarOnly =
  (scalar: Wasm): Wasm =>
  (shape, ...operands) =>
    shape.vector ? undefined : scalar(shape, ...operands);

const extreme =
  (name: string, comparison: string): Wasm =>
  (shape, a, b) =>
    shape.vector || shape.float ? signed(name)(shape, a, b) : `(select ${a} ${b} ${signed(comparison)(shape, a, b)})`;

const rounding = (name: 'floor' | 'ceil' | 'trunc', round: (value: number) => number): Operation => ({
  result: 'same',
  fold: ([a]) => round(a),
  wasm: typed(name),
  c: arithmetic.round(name),
  wgsl: wgsl.orSoft(wgsl.builtin(name), soft[name]),
});

const table = {
  add: {
    result: 'same',
    commutes: true,
    fold: ([a, b]) => a + b,
    wasm: typed('add'),
    c: arithmetic.infix('+'),
    wgsl: wgsl.orSoft(wgsl.infix('+'), soft.add),
  },
  subtract: {
    result: 'same',
    fold: ([a, b]) => a - b,
    wasm: typed('sub'),
    c: arithmetic.infix('-'),
    wgsl: wgsl.orSoft(wgsl.infix('-'), soft.subtract),
  },
  multiply: {
    result: 'same',
    commutes: true,
    fold: ([a, b], type) => (type[0] === 'f' ? a * b : Math.imul(a, b)),
    wasm: typed('mul'),
    c: arithmetic.infix('*'),
    wgsl: wgsl.orSoft(wgsl.infix('*'), soft.multiply),
  },
  /** `a * b + c`, rounded once where the target can. */
  multiplyAdd: {
    result: 'same',
    wasm: ({ prefix }, a, b, c) => `(${prefix}.add (${prefix}.mul ${a} ${b}) ${c})`,
    c: arithmetic.multiplyAdd,
    wgsl: wgsl.builtin('fma'),
  },
  divide: {
    result: 'same',
    cost: 6,
    fold: ([a, b]) => a / b,
    wasm: typed('div'),
    c: arithmetic.infix('/'),
    wgsl: wgsl.orSoft(wgsl.infix('/'), soft.divide),
  },
  /** The integer quotient, rounded toward zero. The divisor is never 0, and never -1 for a signed type. */
  quotient: {
    result: 'same',
    cost: 20,
    fold: ([a, b]) => Math.trunc(a / b),
    wasm: scalarOnly(signed('div')),
    c: arithmetic.infix('/'),
    wgsl: wgsl.infix('/'),
  },
  negate: {
    result: 'same',
    fold: ([a]) => -a,
    wasm: typed('neg'),
    c: (_, a) => `(-${a})`,
    wgsl: wgsl.orSoft(wgsl.builtin('-'), soft.negate),
  },
  abs: {
    result: 'same',
    fold: ([a]) => Math.abs(a),
    wasm: typed('abs'),
    c: arithmetic.absolute,
    wgsl: wgsl.orSoft(wgsl.builtin('abs'), soft.abs),
  },
  sqrt: {
    result: 'same',
    cost: 8,
    fold: ([a]) => Math.sqrt(a),
    wasm: typed('sqrt'),
    c: arithmetic.squareRoot,
    wgsl: wgsl.orSoft(wgsl.builtin('sqrt'), soft.sqrt),
  },
  floor: rounding('floor', Math.floor),
  ceil: rounding('ceil', Math.ceil),
  trunc: rounding('trunc', Math.trunc),
  /** As `Math.min`: NaN if either is, and -0 before 0. */
  min: {
    result: 'same',
    commutes: true,
    fold: ([a, b]) => Math.min(a, b),
    wasm: extreme('min', 'lt'),
    c: arithmetic.extremum('min'),
    wgsl: wgsl.extreme('min', least),
  },
  max: {
    result: 'same',
    commutes: true,
    fold: ([a, b]) => Math.max(a, b),
    wasm: extreme('max', 'gt'),
    c: arithmetic.extremum('max'),
    wgsl: wgsl.extreme('max', greatest),
  },
  /** `a < b ? a : b` on floats, which CPUs do in one instruction. */
  lesser: {
    result: 'same',
    fold: ([a, b]) => (a < b ? a : b),
    wasm: ({ vector, prefix }, a, b) =>
      vector ? `(${prefix}.pmin ${b} ${a})` : `(select ${a} ${b} (${prefix}.lt ${a} ${b}))`,
    c: arithmetic.choice('min'),
    wgsl: wgsl.choice(0, 1),
  },
  /** `a > b ? a : b` on floats. */
  greater: {
    result: 'same',
    fold: ([a, b]) => (a > b ? a : b),
    wasm: ({ vector, prefix }, a, b) =>
      vector ? `(${prefix}.pmax ${b} ${a})` : `(select ${a} ${b} (${prefix}.gt ${a} ${b}))`,
    c: arithmetic.choice('max'),
    wgsl: wgsl.choice(1, 0),
  },
  and: {
    result: 'same',
    commutes: true,
    fold: ([a, b]) => a & b,
    wasm: bitwise('and'),
    c: masks.logic('and', '&'),
    wgsl: wgsl.infix('&'),
  },
  or: {
    result: 'same',
    commutes: true,
    fold: ([a, b]) => a | b,
    wasm: bitwise('or'),
    c: masks.logic('or', '|'),
    wgsl: wgsl.infix('|'),
  },
  xor: {
    result: 'same',
    commutes: true,
    fold: ([a, b]) => a ^ b,
    wasm: bitwise('xor'),
    c: masks.logic('xor', '^'),
    wgsl: ({ type }, a, b) => `(${a} ${type === 'bool' ? '!=' : '^'} ${b})`,
  },
  not: {
    result: 'bool',
    fold: ([a]) => !a,
    wasm: ({ vector }, a) => `(${vector ? 'v128.not' : 'i32.eqz'} ${a})`,
    c: masks.invert,
    wgsl: wgsl.builtin('!'),
  },
  /** The vectoriser makes this true in all lanes if it is in any. With one lane it changes nothing. */
  vote: { result: 'bool', fold: ([a]) => a, wasm: (_, a) => a, c: (_, a) => a, wgsl: (_, a) => a },
  /** Shifts use the low 5 bits of the count. */
  shiftLeft: {
    result: 'same',
    fold: ([a, b]) => a << b,
    wasm: typed('shl'),
    c: arithmetic.shiftLeft,
    wgsl: (_, a, b) => `(${a} << u32(${b}))`,
  },
  shiftRight: {
    result: 'same',
    fold: ([a, b], type) => (type === 'u32' ? a >>> b : a >> b),
    wasm: signed('shr'),
    c: (_, a, b) => `(${a} >> (${b} & 31))`,
    wgsl: (_, a, b) => `(${a} >> u32(${b}))`,
  },
  leadingZeros: {
    result: 'same',
    fold: ([a]) => Math.clz32(a),
    wasm: scalarOnly(typed('clz')),
    c: arithmetic.leadingZeros,
    wgsl: wgsl.builtin('countLeadingZeros'),
  },
  less: {
    result: 'bool',
    fold: ([a, b]) => a < b,
    wasm: signed('lt'),
    c: masks.comparison('less', '<'),
    wgsl: wgsl.orSoft(wgsl.infix('<'), soft.less),
  },
  lessEqual: {
    result: 'bool',
    fold: ([a, b]) => a <= b,
    wasm: signed('le'),
    c: masks.comparison('lessEqual', '<='),
    wgsl: wgsl.orSoft(wgsl.infix('<='), soft.lessEqual),
  },
  equal: {
    result: 'bool',
    commutes: true,
    fold: ([a, b]) => a === b,
    wasm: typed('eq'),
    c: masks.comparison('equal', '=='),
    wgsl: wgsl.orSoft(wgsl.equal, soft.equal),
  },
  /** `condition ? a : b`. */
  select: {
    result: 'same',
    fold: ([condition, a, b]) => (condition ? a : b),
    wasm: ({ vector }, condition, a, b) => `(${vector ? 'v128.bitselect' : 'select'} ${a} ${b} ${condition})`,
    c: masks.select,
    wgsl: (_, condition, a, b) => `select(${b}, ${a}, ${condition})`,
  },
  /** `condition ? a : 0`. */
  keep: {
    result: 'same',
    fold: ([condition, a]) => (condition ? a : 0),
    wasm: ({ vector, prefix }, condition, a) =>
      vector ? `(v128.and ${condition} ${a})` : `(select ${a} (${prefix}.const 0) ${condition})`,
    c: masks.keep,
    wgsl: ({ type }, condition, a) => `select(${wgsl.literal(type, 0)}, ${a}, ${condition})`,
  },
  /**
   * Keeps a number's value as nearly as it can, but for i32 and u32, which keep their bits.
   * A float becomes an i32 by truncation, and the result is unspecified if it does not fit.
   */
  convert: { result: 'given', fold: ([a]) => a, wasm: convertInWasm, c: arithmetic.convert, wgsl: wgsl.convert },
  bitsOfSingle: {
    result: 'i32',
    fold: ([a]) => bitsOfSingle(a),
    wasm: ({ vector }, a) => (vector ? a : `(i32.reinterpret_f32 ${a})`),
    c: ({ vector }, a) => reinterpret(vector, 'f32', 'i32', a),
    wgsl: wgsl.builtin('bitcast<i32>'),
  },
  singleFromBits: {
    result: 'f32',
    fold: ([a]) => singleFromBits(a),
    wasm: ({ vector }, a) => (vector ? a : `(f32.reinterpret_i32 ${a})`),
    c: ({ vector }, a) => reinterpret(vector, 'i32', 'f32', a),
    wgsl: wgsl.builtin('bitcast<f32>'),
  },
  highWord: {
    result: 'i32',
    fold: ([a]) => highWord(a),
    wasm: ({ vector }, a) =>
      vector
        ? shuffleWords([1, 3, 1, 3], a, a)
        : `(i32.wrap_i64 (i64.shr_u (i64.reinterpret_f64 ${a}) (i64.const 32)))`,
    c: arithmetic.wordOf(1),
    wgsl: (_, a) => `${a}.x`,
  },
  lowWord: {
    result: 'i32',
    fold: ([a]) => lowWord(a),
    wasm: ({ vector }, a) => (vector ? shuffleWords([0, 2, 0, 2], a, a) : `(i32.wrap_i64 (i64.reinterpret_f64 ${a}))`),
    c: arithmetic.wordOf(0),
    wgsl: (_, a) => `${a}.y`,
  },
  doubleFromWords: {
    result: 'f64',
    fold: ([high, low]) => doubleFromWords(high, low),
    wasm: ({ vector }, high, low) =>
      vector
        ? shuffleWords([0, 4, 1, 5], low, high)
        : `(f64.reinterpret_i64 (i64.or (i64.shl (i64.extend_i32_u ${high}) (i64.const 32)) (i64.extend_i32_u ${low})))`,
    c: arithmetic.joinWords,
    wgsl: wgsl.builtin('vec2i'),
  },
} satisfies Record<string, Operation>;

export type OperationName = keyof typeof table;

export const OPERATIONS: Readonly<Record<OperationName, Operation>> = table;

/** Picks four 32-bit words from the eight of two vectors. */
export function shuffleWords(words: readonly number[], a: string, b: string): string {
  const bytes = words.flatMap((word) => [0, 1, 2, 3].map((byte) => 4 * word + byte));
  return `(i8x16.shuffle ${bytes.join(' ')} ${a} ${b})`;
}

/** Where the width changes, a vector form reads or writes the low half of its narrow side. */
function convertInWasm({ type, result, vector, float, sign }: WasmShape, a: string): string {
  if (type === 'bool') return vector ? `(i32x4.neg ${a})` : a;
  if (!float && result[0] !== 'f') return a;
  const [scalarName, vectorName] = {
    f32: float ? ['demote_f64', 'demote_f64x2_zero'] : [`convert_i32${sign}`, `convert_i32x4${sign}`],
    f64: float ? ['promote_f32', 'promote_low_f32x4'] : [`convert_i32${sign}`, `convert_low_i32x4${sign}`],
    i32: [`trunc_sat_${type}_s`, type === 'f32' ? 'trunc_sat_f32x4_s' : 'trunc_sat_f64x2_s_zero'],
  }[result as 'f32' | 'f64' | 'i32'];
  return vector ? `(${result}x${result === 'f64' ? 2 : 4}.${vectorName} ${a})` : `(${result}.${scalarName} ${a})`;
}
