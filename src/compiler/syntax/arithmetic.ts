/** JavaScript's operators on numbers. */

import { pow, remainder } from '../../math/elementary.ts';
import { isFloat, type Value } from '../ir.ts';
import type { OperationName } from '../operations.ts';
import { choose } from './cells.ts';
import type { Context } from './context.ts';
import {
  exactRatio,
  irTypeOf,
  isInteger,
  isWhole,
  type NumberType,
  numberOf,
  numberTypeOf,
  toCondition,
  toInt32,
  toNumber,
  valueAs,
  widerOf,
} from './numbers.ts';
import { assumeSet, isNullish, unsetOf, whenUnset } from './unset.ts';
import { type KernelValue, kindOf, known, type Numeric, type Scalar, scalar, typeOf } from './values.ts';

interface Operator {
  readonly now: (a: number, b: number) => number | boolean;
  readonly lower: (context: Context, a: Numeric, b: Numeric) => KernelValue;
}

/** Past this power, repeated multiplication would round worse than `pow` does. */
const LARGEST_UNROLLED_POWER = 16;

/** A product with a constant up to this is taken for index arithmetic, which stays in 32 bits. */
const LARGEST_STRIDE = 256;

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

export function not(context: Context, value: KernelValue): KernelValue {
  const condition = toCondition(context, value);
  return typeof condition === 'boolean' ? known(!condition) : scalar(context.builder.operation('not', condition));
}

export function negate(context: Context, number: Numeric): Numeric {
  if (number.kind === 'static') return known(-number.value);
  const type = numberTypeOf(number);
  if (isInteger(type)) return sum(context, 'subtract', known(0), number);
  return numberOf(context.builder.operation('negate', number.value), type);
}

/** `Math.floor`, `Math.ceil`, `Math.trunc` or `Math.round`. */
export function roundWith(context: Context, mode: 'floor' | 'ceil' | 'trunc' | 'round', number: Scalar): Scalar {
  const { builder } = context;
  if (isWhole(numberTypeOf(number))) return number;
  if (number.ratio && mode !== 'round' && areNarrow(...number.ratio)) {
    return divideIntegers(context, mode, ...number.ratio);
  }
  const { value } = number.ratio ? exactRatio(context, number.ratio) : number;
  let rounded = builder.operation(mode === 'round' ? 'ceil' : mode, value);
  if (mode === 'round') {
    const tooHigh = builder.operation('less', value, builder.operation('subtract', rounded, 0.5));
    rounded = builder.operation(
      'subtract',
      rounded,
      builder.operation('keep', tooHigh, builder.constant(value.type, 1)),
    );
  }
  return value.type === 'f64' && !number.ratio ? scalar(rounded) : numberOf(builder.convert(rounded, 'f64'), 'whole');
}

export function commonType(...numbers: readonly Numeric[]): NumberType {
  return numbers.map(numberTypeOf).reduce(widerOf);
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

/** Whether all are integers that 32 bits surely hold. */
function areNarrow(...numbers: readonly Numeric[]): boolean {
  return isInteger(commonType(...numbers)) && !numbers.some(mayHaveWrapped);
}

export function mayHaveWrapped(number: Numeric): boolean {
  return number.kind === 'scalar' && number.exact !== undefined;
}

/** An integer result, with its true value if there is reason to think that it can pass 2^31. */
function withExact(context: Context, value: Value, name: OperationName, operands: readonly Numeric[]): Scalar {
  const isStride = (n: Numeric): boolean => n.kind === 'static' && Math.abs(n.value) <= LARGEST_STRIDE;
  const isLarge = (n: Numeric): boolean => mayHaveWrapped(n) || numberTypeOf(n) === 'u32';
  if (!operands.some(isLarge) && (name !== 'multiply' || operands.some(isStride))) return scalar(value);
  const exact = context.builder.operation(name, ...operands.map((number) => valueAs(context, number, 'f64')));
  return { kind: 'scalar', value, exact };
}

function sum(context: Context, name: 'add' | 'subtract', a: Numeric, b: Numeric): Scalar {
  const { builder } = context;
  const type = arithmeticType(a, b);
  const [x, y] = [a, b].map((number) => valueAs(context, number, irTypeOf(context, type)));
  const [left, right] = [a, b].map((n) => (n.kind === 'scalar' && n.value.type === x.type ? n.product : undefined));
  const signed = (value: Value): Value => (name === 'add' ? value : builder.operation('negate', value));
  if (right) return scalar(builder.operation('multiplyAdd', signed(right[0]), right[1], x));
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

function modulo(context: Context, a: Numeric, b: Numeric): KernelValue {
  const type = commonType(a, b);
  if (areNarrow(a, b)) return divideIntegers(context, 'remainder', a, b);
  if (!isWhole(type)) return callElementary(context, remainder, [a, b]);
  const exact = callElementary(
    context,
    remainder,
    [a, b].map((number) => scalar(valueAs(context, number, 'f64'))),
  );
  return numberOf((exact as Scalar).value, 'whole');
}

function divideIntegers(
  context: Context,
  mode: 'floor' | 'ceil' | 'trunc' | 'remainder',
  a: Numeric,
  b: Numeric,
): Scalar {
  const { builder } = context;
  const type = irTypeOf(context, commonType(a, b));
  const [x, y] = [valueAs(context, a, type), valueAs(context, b, type)];
  const byZero = builder.operation('equal', y, 0);
  // Processors trap on a divisor of 0, and on the least integer over -1.
  const byMinusOne = type === 'i32' ? builder.operation('equal', y, -1) : builder.constant('bool', false);
  const divisor = builder.operation('select', builder.operation('or', byZero, byMinusOne), 1, y);
  const truncated = builder.operation('quotient', x, divisor);
  const rest = builder.operation('subtract', x, builder.operation('multiply', truncated, divisor));
  if (mode === 'remainder') return integerResult(context, rest, byZero, builder.constant('f32', Number.NaN));

  let quotient = builder.operation('select', byMinusOne, builder.operation('subtract', 0, x), truncated);
  if (mode !== 'trunc') {
    const inexact = builder.operation('not', builder.operation('equal', rest, 0));
    const negative = builder.operation('less', builder.operation('xor', x, y), 0);
    const moves = builder.operation('and', inexact, mode === 'floor' ? negative : builder.operation('not', negative));
    quotient = builder.operation(
      mode === 'floor' ? 'subtract' : 'add',
      quotient,
      builder.convert(builder.convert(moves, 'i32'), type),
    );
  }
  const result = builder.operation('keep', builder.operation('not', byZero), quotient);
  return integerResult(context, result, byZero, builder.operation('multiply', builder.convert(x, 'f32'), Infinity));
}

function integerResult(context: Context, value: Value, byZero: Value, instead: Value): Scalar {
  if (byZero.kind === 'constant' && !byZero.value) return scalar(value);
  const site = {
    location: context.location,
    explain: () => 'division by zero: the result is used as an integer, and is not a finite number',
    advice: 'Test the divisor first.',
  };
  return { kind: 'scalar', value, division: { byZero, instead, site } };
}

function power(context: Context, base: Numeric, exponent: Numeric): KernelValue {
  const whole = isWhole(commonType(base, exponent));
  // Powers of integers soon pass 32 bits, so they are worked in f64.
  const widen = (number: Numeric): Numeric => (whole ? numberOf(valueAs(context, number, 'f64'), 'whole') : number);
  const n = exponent.kind === 'static' ? exponent.value : Number.NaN;
  if (!Number.isInteger(n) || Math.abs(n) > LARGEST_UNROLLED_POWER) {
    return callElementary(
      context,
      pow,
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

function compare(context: Context, name: 'less' | 'lessEqual' | 'equal', a: Numeric, b: Numeric): Scalar {
  let type = irTypeOf(context, commonType(a, b));
  // An integer above 2^24 would round on its way to an f32, and a quotient by zero is no integer.
  const wide = (n: Numeric): boolean =>
    n.kind === 'scalar' &&
    (n.division !== undefined || mayHaveWrapped(n) || (isFloat(type) && isWhole(numberTypeOf(n))));
  const rational = (n: Numeric): boolean => isWhole(numberTypeOf(n)) || (n.kind === 'scalar' && n.ratio !== undefined);
  if (wide(a) || wide(b) || (isFloat(type) && rational(a) && rational(b))) type = 'f64';
  return scalar(context.builder.operation(name, valueAs(context, a, type), valueAs(context, b, type)));
}

function equal(context: Context, a: KernelValue, b: KernelValue, strict: boolean): KernelValue {
  if (a.kind === 'static' && b.kind === 'static' && (strict || typeOf(a) === typeOf(b)))
    return known(a.value === b.value);
  if (isNullish(a) && !isNullish(b)) return equal(context, b, a, strict);
  if (b.kind === 'static' && isNullish(b)) {
    const unset = whenUnset(a, strict ? [b.value] : undefined);
    return typeof unset === 'boolean' ? known(unset) : scalar(unset);
  }
  const unset = unsetOf(a);
  if (unset) {
    const [ifUnset, ifSet] = [known(unset.as), assumeSet(a)].map((side) => equal(context, side, b, strict));
    return choose(context, unset.when, ifUnset, ifSet);
  }
  if (unsetOf(b)) return equal(context, b, a, strict);
  if (strict && typeOf(a) !== typeOf(b)) return known(false);
  if (typeOf(a) === 'object') {
    context.refuse(`cannot compare ${kindOf(a)} with ${kindOf(b)}`, 'Compare their fields, or their indices.');
  }
  return compare(context, 'equal', toNumber(context, a), toNumber(context, b));
}
