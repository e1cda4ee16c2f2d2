/** JavaScript's operators on numbers. */

import { pow, remainder } from '../../math/elementary.ts';
import * as soft from '../../math/soft-double.ts';
import type { Value } from '../ir.ts';
import type { OperationName } from '../operations.ts';
import type { Context } from './context.ts';
import { compare, equal, not } from './logic.ts';
import {
  areNarrow,
  commonType,
  irTypeOf,
  isInteger,
  isWhole,
  mayHaveWrapped,
  type NumberType,
  numberOf,
  numberTypeOf,
  toInt32,
  toNumber,
  valueAs,
  widerOf,
} from './numbers.ts';
import { divideIntegers, roundWith } from './rounding.ts';
import { type KernelValue, known, type Numeric, type Scalar, scalar } from './values.ts';

interface Operator {
  readonly now: (a: number, b: number) => number | boolean;
  readonly lower: (context: Context, a: Numeric, b: Numeric) => KernelValue;
}

/** Past this power, repeated multiplication would round worse than `pow` does. */
const LARGEST_UNROLLED_POWER = 16;

/** A product with a constant up to this is taken for index arithmetic, which stays in 32 bits. */
const LARGEST_STRIDE = 256;

/** A residue of a constant above this can pass 2^31 when it is multiplied by a stride, as in `(h * 31 + c) % m`. */
const LARGEST_SAFE_MODULUS = 2 ** 31 / LARGEST_STRIDE;

const OPERATORS: Readonly<Record<string, Operator>> = {
  '+': { now: (a, b) => a + b, lower: (context, a, b) => sum(context, 'add', a, b) },
  '-': { now: (a, b) => a - b, lower: (context, a, b) => sum(context, 'subtract', a, b) },
  '*': { now: (a, b) => a * b, lower: multiply },
  '/': { now: (a, b) => a / b, lower: divide },
  '%': { now: (a, b) => a % b, lower: modulo },
  '**': { now: (a, b) => a ** b, lower: power },
  '&': { now: (a, b) => a & b, lower: bitwise('and') },
  '|': { now: (a, b) => a | b, lower: bitwise('or') },
  '^': { now: (a, b) => a ^ b, lower: bitwise('xor') },
  '<<': { now: (a, b) => a << b, lower: bitwise('shiftLeft') },
  '>>': { now: (a, b) => a >> b, lower: bitwise('shiftRight') },
  '>>>': { now: (a, b) => a >>> b, lower: bitwise('shiftRight', 'u32') },
  '<': { now: (a, b) => a < b, lower: (context, a, b) => compare(context, 'less', a, b) },
  '>': { now: (a, b) => a > b, lower: (context, a, b) => compare(context, 'less', b, a) },
  '<=': { now: (a, b) => a <= b, lower: (context, a, b) => compare(context, 'lessEqual', a, b) },
  '>=': { now: (a, b) => a >= b, lower: (context, a, b) => compare(context, 'lessEqual', b, a) },
};

export function applyOperator(context: Context, operator: string, left: KernelValue, right: KernelValue): KernelValue {
  if (operator === '===' || operator === '==') return equal(context, left, right, operator === '===');
  if (operator === '!==' || operator === '!=') return not(context, equal(context, left, right, operator === '!=='));
  const [a, b] = [toNumber(context, left), toNumber(context, right)];
  const { now, lower } = OPERATORS[operator];
  return a.kind === 'static' && b.kind === 'static' ? known(now(a.value, b.value)) : lower(context, a, b);
}

export function negate(context: Context, number: Numeric): Numeric {
  if (number.kind === 'static') return known(-number.value);
  const type = numberTypeOf(number);
  if (isInteger(type)) return sum(context, 'subtract', known(0), number);
  return numberOf(context.builder.operation('negate', number.value), type);
}

/** Calls a function of `math/` with all arguments as floats of one type. */
export function callElementary(context: Context, fn: unknown, numbers: readonly Numeric[]): KernelValue {
  const type = irTypeOf(context, widerOf(commonType(...numbers), 'fraction'));
  const args = numbers.map((number) => scalar(valueAs(context, number, type)));
  // An earlier pass may have made this call with the other type, and its locals must not widen these.
  return context.along(type, () => context.call(known(fn), args));
}

/** The type of `a + b`, `a - b` and `a * b`. Integers are signed, so that an unsigned count minus 1 can be -1. */
function arithmeticType(a: Numeric, b: Numeric): NumberType {
  return isInteger(numberTypeOf(a)) && isInteger(numberTypeOf(b)) ? 'i32' : commonType(a, b);
}

/** An integer result, with its true value if there is reason to think that it can pass 2^31. */
function withExact(context: Context, value: Value, name: OperationName, operands: readonly Numeric[]): Scalar {
  const isStride = (n: Numeric): boolean => n.kind === 'static' && Math.abs(n.value) <= LARGEST_STRIDE;
  const isLarge = (n: Numeric): boolean => mayHaveWrapped(n) || numberTypeOf(n) === 'u32';
  const isStrided = name === 'multiply' && operands.some(isStride);
  const recipe = isStrided || operands.some((n) => n.kind === 'scalar' && n.recipe) ? { name, operands } : undefined;
  if (!operands.some(isLarge) && (name !== 'multiply' || isStrided)) return { kind: 'scalar', value, recipe };
  const exact = context.builder.operation(name, ...operands.map((number) => valueAs(context, number, 'f64')));
  return { kind: 'scalar', value, exact, recipe };
}

/** An integer's true value, though it holds products with strides. */
function redoInDoubles(context: Context, number: Numeric, done = new Map<Numeric, Value>()): Value {
  if (number.kind === 'static' || !number.recipe) return valueAs(context, number, 'f64');
  const { name, operands } = number.recipe;
  const value =
    done.get(number) ?? context.builder.operation(name, ...operands.map((n) => redoInDoubles(context, n, done)));
  done.set(number, value);
  return value;
}

function sum(context: Context, name: 'add' | 'subtract', a: Numeric, b: Numeric): Scalar {
  const { builder } = context;
  const type = arithmeticType(a, b);
  const [x, y] = [a, b].map((number) => valueAs(context, number, irTypeOf(context, type)));
  const [left, right] = [a, b].map((n) => (n.kind === 'scalar' && n.value.type === x.type ? n.product : undefined));
  const signed = (value: Value): Value => (name === 'add' ? value : builder.operation('negate', value));
  if (right) return scalar(builder.operation('multiplyAdd', right[0], signed(right[1]), x));
  if (left) return scalar(builder.operation('multiplyAdd', ...left, signed(y)));
  const value = builder.operation(name, x, y);
  return type === 'i32' ? withExact(context, value, name, [a, b]) : numberOf(value, type);
}

function multiply(context: Context, a: Numeric, b: Numeric): Scalar {
  const type = arithmeticType(a, b);
  const [x, y] = [a, b].map((number) => valueAs(context, number, irTypeOf(context, type)));
  const value = context.builder.operation('multiply', x, y);
  if (type === 'i32') return withExact(context, value, 'multiply', [a, b]);
  return context.target.fuses && !isWhole(type) ? { kind: 'scalar', value, product: [x, y] } : numberOf(value, type);
}

function divide(context: Context, a: Numeric, b: Numeric): Scalar {
  const common = commonType(a, b);
  const type = irTypeOf(context, widerOf(common, 'fraction'));
  const value = context.builder.operation('divide', valueAs(context, a, type), valueAs(context, b, type));
  return isWhole(common) ? { kind: 'scalar', value, ratio: [a, b] } : scalar(value);
}

function modulo(context: Context, dividend: Numeric, b: Numeric): KernelValue {
  const isHash = dividend.kind === 'scalar' && dividend.recipe && b.kind === 'static' && b.value > LARGEST_SAFE_MODULUS;
  const a = isHash ? numberOf(redoInDoubles(context, dividend), 'whole') : dividend;
  const type = commonType(a, b);
  if (areNarrow(a, b)) return divideIntegers(context, 'remainder', a, b);
  if (!isWhole(type)) return callElementary(context, remainder, [a, b]);
  const exact = callElementary(
    context,
    context.target.softDoubles ? soft.remainder : remainder,
    [a, b].map((number) => scalar(valueAs(context, number, 'f64'))),
  );
  return numberOf((exact as Scalar).value, 'whole');
}

function power(context: Context, base: Numeric, exponent: Numeric): KernelValue {
  const whole = isWhole(commonType(base, exponent));
  // Powers of integers soon pass 32 bits, so they are worked in f64.
  const widen = (number: Numeric): Numeric => (whole ? numberOf(valueAs(context, number, 'f64'), 'whole') : number);
  const n = exponent.kind === 'static' ? exponent.value : Number.NaN;
  if (!Number.isInteger(n) || Math.abs(n) > LARGEST_UNROLLED_POWER) {
    return callElementary(
      context,
      whole && context.target.softDoubles ? soft.wholePower : pow,
      [base, exponent].map((x) => (whole ? scalar(valueAs(context, x, 'f64')) : x)),
    );
  }
  const raise = (n: number): Numeric => {
    if (n <= 1) return n === 0 ? known(1) : widen(base);
    const half = raise(n >> 1);
    const square = multiply(context, half, half);
    return n % 2 === 0 ? square : multiply(context, square, widen(base));
  };
  return n < 0 ? divide(context, known(1), raise(-n)) : raise(n);
}

function bitwise(name: OperationName, type: 'i32' | 'u32' = 'i32'): Operator['lower'] {
  return (context, a, b) => {
    const operand = (number: Numeric): Value => {
      const exact = number.kind === 'scalar' && number.ratio ? roundWith(context, 'trunc', number) : number;
      return context.builder.convert(toInt32(context, exact), type);
    };
    return scalar(context.builder.operation(name, operand(a), operand(b)));
  };
}
