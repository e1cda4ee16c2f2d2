/** How WGSL spells types, constants and operations. An f64 is a pair of words, the high one first. */

import { bitsOfSingle, highWord, lowWord } from '../../math/bits.ts';
import * as soft from '../../math/soft-double.ts';
import type { Type } from '../ir.ts';
import { HEADER } from '../shader.ts';

/** A function that starts with `'use kernel'`. */
export type KernelFunction = (...operands: number[]) => number | boolean;

export interface WgslShape {
  /** That of the last operand. */
  readonly type: Type;
  readonly result: Type;
  /** Compiles a kernel function into the module, and calls it, by default with the operands. */
  readonly call: (fn: KernelFunction, args?: readonly string[]) => string;
}

export type WgslForm = (shape: WgslShape, ...operands: string[]) => string;

export function typeName(type: Type): string {
  return type === 'f64' ? 'vec2i' : type;
}

export function argumentWord(word: number | string): string {
  return typeof word === 'number' ? `args[${word >> 2}][${word & 3}]` : `args[(${word}) >> 2][(${word}) & 3]`;
}

export function literal(type: Type, value: number): string {
  if (type === 'bool') return String(value !== 0);
  if (type === 'f64') return `vec2i(${highWord(value)}, ${lowWord(value)})`;
  if (type !== 'f32') return `${type}(${value})`;
  const size = Math.abs(value);
  if (Object.is(value, 0) || (size >= 2 ** -126 && size < Infinity)) return `f32(${value.toExponential()})`;
  // WGSL refuses a constant that is not finite, and may change one that is -0 or subnormal.
  return `bitcast<f32>(${bitsOfSingle(value) >>> 0}u | ${argumentWord(HEADER.zero)})`;
}

/** The same float, from which a shader compiler cannot tell how it was made. */
export function opaque(value: string): string {
  return `bitcast<f32>(bitcast<u32>(${value}) | ${argumentWord(HEADER.zero)})`;
}

export function fromWord(type: Type, word: string): string {
  return type === 'u32' ? word : type === 'bool' ? `(${word} != 0)` : `bitcast<${type}>(${word})`;
}

export function toWord(type: Type, value: string): string {
  return type === 'u32' ? value : type === 'bool' ? `u32(${value})` : `bitcast<u32>(${value})`;
}

/** One form for the types that WGSL has, and a kernel function for f64. */
export function orSoft(form: WgslForm, double: KernelFunction): WgslForm {
  return (shape, ...operands) => (shape.type === 'f64' ? shape.call(double) : form(shape, ...operands));
}

export const infix =
  (operator: string): WgslForm =>
  (_, a, b) =>
    `(${a} ${operator} ${b})`;

export const builtin =
  (name: string): WgslForm =>
  (_, ...operands) =>
    `${name}(${operands.join(', ')})`;

export const extreme =
  (name: 'min' | 'max', float: KernelFunction): WgslForm =>
  ({ type, call }, a, b) =>
    type[0] === 'f' ? call(float) : `${name}(${a}, ${b})`;

/** `a` if the operands at these positions are in rising order, and else `b`. */
export const choice =
  (low: number, high: number): WgslForm =>
  ({ type, call }, ...operands) => {
    const [first, second] = [operands[low], operands[high]];
    const rising = type === 'f64' ? call(soft.less, [first, second]) : `${first} < ${second}`;
    return `select(${operands[1]}, ${operands[0]}, ${rising})`;
  };

/** A shader compiler may take a float to equal itself, so the test for NaN looks at the bits. */
export const equal: WgslForm = ({ type }, a, b) =>
  type === 'f32' && a === b ? `((bitcast<u32>(${a}) & 0x7fffffff) <= 0x7f800000)` : `(${a} == ${b})`;

export const convert: WgslForm = ({ type, result, call }, a) => {
  if (type === 'f64') return call(result === 'f32' ? soft.toSingle : soft.toSigned);
  if (result !== 'f64') return `${result}(${a})`;
  return call(type === 'f32' ? soft.fromSingle : type === 'u32' ? soft.fromUnsigned : soft.fromSigned);
};
