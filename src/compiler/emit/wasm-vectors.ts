/**
 * Expressions on wasm's 128-bit vectors. An IR value is a list of *parts*: one for a scalar, and else as many as its
 * lanes fill. A mask has 32 bits a lane, whatever was compared.
 */

import { ARRAY_CLASS } from '../../data/layout.ts';
import { isFloat, type Type } from '../ir.ts';
import { OPERATIONS, type OperationName, shuffleWords, type WasmShape } from '../operations.ts';
import { zippedWord } from './address.ts';

export type Parts = readonly string[];

export interface Operand {
  readonly type: Type;
  readonly parts: Parts;
}

export function scalarTypeOf(type: Type): string {
  return isFloat(type) ? type : 'i32';
}

export function lanesInPart(type: Type): number {
  return type === 'f64' ? 2 : 4;
}

export function partCount({ type, lanes }: { type: Type; lanes: number }): number {
  return lanes === 1 ? 1 : lanes / lanesInPart(type);
}

export function times<T>(count: number, make: (k: number) => T): T[] {
  return Array.from({ length: count }, (_, k) => make(k));
}

export function scalarConstant(type: Type, value: number): string {
  const special = Object.is(value, -0) ? '-0' : { NaN: 'nan', Infinity: 'inf', '-Infinity': '-inf' }[String(value)];
  return `(${scalarTypeOf(type)}.const ${special ?? value})`;
}

/** One part, from the values of its lanes. */
export function vectorConstant(type: Type, values: readonly number[]): string {
  const lanes = new ARRAY_CLASS[type === 'bool' ? 'i32' : type](values.length);
  lanes.set(type === 'bool' ? values.map((value) => -value) : values);
  return `(v128.const i32x4 ${new Int32Array(lanes.buffer).join(' ')})`;
}

export function extractLane({ type, parts }: Operand, lane: number): string {
  const size = lanesInPart(type);
  const value = `(${prefixOf(type)}.extract_lane ${lane % size} ${parts[Math.floor(lane / size)]})`;
  return type === 'bool' ? `(i32.and ${value} (i32.const 1))` : value;
}

/** A vector from one scalar for each lane, or from one for all. */
export function buildVector(type: Type, lanes: number, scalars: readonly string[]): Parts {
  const [prefix, size] = [prefixOf(type), lanesInPart(type)];
  return times(lanes / size, (part) => {
    const [first, ...rest] = scalars.length === 1 ? scalars : scalars.slice(part * size, (part + 1) * size);
    const built = rest.reduce(
      (vector, scalar, k) => `(${prefix}.replace_lane ${k + 1} ${vector} ${scalar})`,
      `(${prefix}.splat ${first})`,
    );
    return type === 'bool' ? `(i32x4.neg ${built})` : built;
  });
}

export function swapLanes({ type, parts }: Operand, distance: number): Parts {
  const words = (distance * 4) / lanesInPart(type);
  if (words >= 4) return parts.map((_, k) => parts[k ^ (words / 4)]);
  return parts.map((part) =>
    shuffleWords(
      times(4, (word) => word ^ words),
      part,
      part,
    ),
  );
}

export function zipLanes({ type, parts }: Operand, other: Operand, high: boolean): Parts {
  const words = times(4, (word) => zippedWord(word, 4, type === 'f64', high));
  return parts.map((part, k) => shuffleWords(words, part, other.parts[k]));
}

export function scalarOperation(name: OperationName, type: Type, result: Type, operands: readonly string[]): string {
  return OPERATIONS[name].wasm(shapeOf(type, result, false), ...operands) as string;
}

/** `count` is the one scalar that every lane of a shift's count holds, if there is one. */
export function vectorOperation(
  name: OperationName,
  result: Type,
  lanes: number,
  operands: readonly Operand[],
  count?: string,
): Parts {
  const { type } = operands[operands.length - 1];
  const shape = shapeOf(type, result, true);
  const doubles = type === 'f64' || result === 'f64';
  const isShift = name === 'shiftLeft' || name === 'shiftRight';
  const pieces = times(lanes / (doubles ? 2 : 4), (k) => {
    const parts = operands.map((operand) =>
      doubles && operand.type !== 'f64' ? halfOf(operand, k) : operand.parts[k],
    );
    if (isShift) return count && OPERATIONS[name].wasm(shape, parts[0], count);
    return OPERATIONS[name].wasm(shape, ...parts);
  });
  if (!pieces.every((piece) => piece !== undefined)) {
    const scalars = times(lanes, (lane) =>
      scalarOperation(
        name,
        type,
        result,
        operands.map((operand) => extractLane(operand, lane)),
      ),
    );
    return buildVector(result, lanes, scalars);
  }
  if (!doubles || result === 'f64') return pieces;
  return times(lanes / 4, (k) =>
    shuffleWords(result === 'bool' ? [0, 2, 4, 6] : [0, 1, 4, 5], pieces[2 * k], pieces[2 * k + 1]),
  );
}

/** The two narrow lanes that go with part `k` of an f64 vector: in the low half, or widened if they are a mask. */
function halfOf({ type, parts }: Operand, k: number): string {
  const part = parts[k >> 1];
  if (type === 'bool') return shuffleWords(k % 2 ? [2, 2, 3, 3] : [0, 0, 1, 1], part, part);
  return k % 2 ? shuffleWords([2, 3, 2, 3], part, part) : part;
}

function prefixOf(type: Type): string {
  return `${scalarTypeOf(type)}x${lanesInPart(type)}`;
}

function shapeOf(type: Type, result: Type, vector: boolean): WasmShape {
  const float = isFloat(type);
  return {
    type,
    result,
    vector,
    float,
    prefix: vector ? prefixOf(type) : scalarTypeOf(type),
    sign: float ? '' : type === 'u32' ? '_u' : '_s',
  };
}
