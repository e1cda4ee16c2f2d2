/**
 * C expressions on whole IR values. A vector is one part, or two if it is of f64s or is a wide mask: gcc would take
 * a vector wider than a register through memory, or a lane at a time.
 */

import { isFloat, type Type } from '../ir.ts';
import { OPERATIONS, type OperationName } from '../operations.ts';
import { zippedWord } from './address.ts';
import { anyLane, compareUnder, fitMask, maskBuiltin, PREDICATES } from './c-masks.ts';
import { joinQuads, quadOf } from './c-quads.ts';
import { type CShape, type CTarget, lanesOf, shuffle, typeName } from './c-target.ts';
import { type Parts, times } from './wasm-vectors.ts';

export interface Operand {
  readonly type: Type;
  readonly parts: Parts;
  /** The operation that gave it, if one did. */
  readonly origin?: { readonly name: OperationName; readonly operands: readonly Operand[] };
}

export function scalarConstant(type: Type, value: number): string {
  if (!isFloat(type)) return `((${type === 'u32' ? type : 'i32'})${value}LL)`;
  const digits = Object.is(value, -0) ? '-0.0' : value.toExponential();
  return `((${type})${digits.replace('Infinity', '__builtin_inf()').replace('NaN', '__builtin_nan("")')})`;
}

export class Vectors {
  private readonly target: CTarget;
  private readonly lanes: number;
  /** The width of masks that nothing else decides: changing it costs a shuffle. */
  private readonly wideMasks: boolean;

  constructor(target: CTarget, wideMasks: boolean) {
    this.target = target;
    this.lanes = lanesOf(target);
    this.wideMasks = wideMasks;
  }

  typeOf({ type, parts }: Operand, vector: boolean): string {
    return typeName({ ...this.shapeOf(type, parts.length === 2), vector }, type);
  }

  /** The parts in which a variable holds a vector. */
  settled({ type, parts }: Operand): Parts {
    return type === 'bool' ? fitMask(this.shapeOf(type), parts) : parts;
  }

  any({ parts }: Operand): string {
    return anyLane(this.shapeOf('bool', parts.length === 2), parts);
  }

  extract({ type, parts }: Operand, lane: number): string {
    const size = this.lanes / parts.length;
    const [part, within] = [parts[Math.floor(lane / size)], lane % size];
    if (type !== 'bool') return `${part}[${within}]`;
    return this.target.set === 'avx512' ? `(${part} >> ${within} & 1)` : `((i32)${part}[${within}] & 1)`;
  }

  /** A vector from one scalar for each lane, or from one for all. */
  build(type: Type, scalars: readonly string[]): Parts {
    const shape = this.shapeOf(type);
    const [name, size] = [typeName(shape, type), shape.wide ? this.lanes / 2 : this.lanes];
    return times(this.lanes / size, (part) => {
      const own = times(size, (k) => scalars[(part * size + k) % scalars.length]);
      if (type !== 'bool') return `((${name}){${own.join(', ')}})`;
      if (shape.set !== 'avx512') return `(-(${name}){${own.join(', ')}})`;
      return `((${name})(${scalars.length === 1 ? `-${own[0]}` : own.map((bit, k) => `${bit} << ${k}`).join(' | ')}))`;
    });
  }

  swap(operand: Operand, distance: number): Parts {
    const { type, parts } = operand;
    const words = distance * parts.length;
    if (words === this.lanes) return parts.toReversed();
    if (type === 'bool' && this.target.set === 'avx512')
      return this.build(
        type,
        times(this.lanes, (lane) => this.extract(operand, lane ^ distance)),
      );
    return parts.map((part) => shuffle(this.target, this.typeOf(operand, true), (word) => word ^ words, part));
  }

  zip({ type, parts }: Operand, other: Operand, high: boolean): Parts {
    const pick = (word: number): number => zippedWord(word, this.lanes, type === 'f64', high);
    return parts.map((part, k) => shuffle(this.target, `${type}v`, pick, part, other.parts[k]));
  }

  /** A vector from the quads at these places in memory. */
  join(type: Type, quads: readonly string[]): Parts {
    const size = this.lanes / 4;
    return times(quads.length / size, (k) => joinQuads(this.target, type, quads.slice(k * size, (k + 1) * size)));
  }

  quads({ type, parts }: Operand): Parts {
    return parts.flatMap((part) => times(this.lanes / 4, (k) => quadOf(type, part, k)));
  }

  scalarOperation(name: OperationName, result: Type, operands: readonly Operand[]): string {
    const { type } = operands[operands.length - 1];
    const shape = { ...this.shapeOf(type, type === 'f64'), result, vector: false };
    const scalars = operands.map((operand) => alike(shape, operand.type, operand.parts[0]));
    return `((${typeName(shape, result)})${OPERATIONS[name].c(shape, ...scalars)})`;
  }

  operation(name: OperationName, result: Type, operands: readonly Operand[]): Parts {
    const shape = this.shapeFor(result, operands);
    const [base, { origin } = base] = operands;
    if (shape.set === 'avx512' && name === 'add' && !isFloat(result) && origin?.name === 'keep') {
      // The compiler makes one masked addition of this.
      const [mask, step] = origin.operands;
      const sum = { type: result, parts: this.operation('add', result, [base, step]) };
      return this.operation('select', result, [mask, sum, base]);
    }
    const fused = shape.set === 'avx512' && result === 'bool' && this.fuseMasks(name, shape, operands);
    if (fused) return fused;
    const pieces = this.eachPart(shape, operands, (...parts) => OPERATIONS[name].c(shape, ...parts));
    if (pieces.includes(undefined)) {
      const inLane = (lane: number): Operand[] =>
        operands.map((operand) => ({ type: operand.type, parts: [this.extract(operand, lane)] }));
      return this.build(
        result,
        times(this.lanes, (lane) => this.scalarOperation(name, result, inLane(lane))),
      );
    }
    const resultName = typeName(shape, result);
    const parts = pieces.map((piece) => `((${resultName})${piece})`);
    if (!shape.wide || result === 'f64' || result === 'bool') return parts;
    const half = this.lanes / 2;
    return [shuffle(shape, resultName, (word) => (word < half ? word : word + half), parts[0], parts[1])];
  }

  /** AVX-512 does `mask && a < b`, `!(a < b)` and `mask && !other` in one instruction each. */
  private fuseMasks(name: OperationName, shape: CShape, operands: readonly Operand[]): Parts | undefined {
    if (name === 'not') return this.comparisonUnder(shape, undefined, operands[0], true);
    if (name !== 'and') return undefined;
    const [a, b] = operands;
    const [first, second] = [this.comparisonUnder(shape, a, b, false), this.comparisonUnder(shape, b, a, false)];
    // Two comparisons are done sooner side by side than one under the other.
    if (first && second) return undefined;
    const compared = first ?? second;
    const [negated, other] = b.origin?.name === 'not' ? [b, a] : [a, b];
    if (compared || negated.origin?.name !== 'not') return compared;
    return this.eachPart(shape, [negated.origin.operands[0], other], (x, y) => maskBuiltin(shape, 'andn', x, y));
  }

  private comparisonUnder(
    shape: CShape,
    mask: Operand | undefined,
    { origin }: Operand,
    opposite: boolean,
  ): Parts | undefined {
    if (origin?.name === 'not') return this.comparisonUnder(shape, mask, origin.operands[0], !opposite);
    if (!origin || !(origin.name in PREDICATES)) return undefined;
    const own = this.shapeFor('bool', origin.operands);
    if (own.wide !== shape.wide || own.type === 'bool') return undefined;
    const predicate = PREDICATES[origin.name as keyof typeof PREDICATES] + (opposite ? 4 : 0);
    const operands = mask ? [...origin.operands, mask] : origin.operands;
    return this.eachPart(own, operands, (a, b, under = '-1') => compareUnder(own, under, predicate, a, b));
  }

  /** The narrow lanes that go with a wide part come in the low half of theirs. */
  private eachPart<T>(shape: CShape, operands: readonly Operand[], make: (...parts: string[]) => T): T[] {
    const fitted = operands.map(({ type, parts }) => {
      if (type === 'bool') return fitMask(shape, parts);
      if (!shape.wide || type === 'f64') return parts.map((part) => alike(shape, type, part));
      return [parts[0], shuffle(shape, `${type}v`, (word) => word ^ (this.lanes / 2), parts[0])];
    });
    return times(shape.wide ? 2 : 1, (k) => make(...fitted.map((parts) => parts[k])));
  }

  private shapeFor(result: Type, operands: readonly Operand[]): CShape {
    const { type } = operands[operands.length - 1];
    if (type !== 'bool' || result !== 'bool')
      return { ...this.shapeOf(type, type === 'f64' || result === 'f64'), result };
    const wide = operands.map(({ parts }) => parts.length === 2);
    return this.shapeOf(type, wide.includes(this.wideMasks) ? this.wideMasks : wide[0]);
  }

  private shapeOf(type: Type, wide = type === 'bool' ? this.wideMasks : type === 'f64'): CShape {
    return { ...this.target, type, result: type, vector: true, wide };
  }
}

/** The IR lets an i32 stand for a u32 of the same bits, where C would change an operation's sign to suit it. */
function alike(shape: CShape, type: Type, part: string): string {
  return type === shape.type || type === 'bool' ? part : `((${typeName(shape, shape.type)})${part})`;
}
