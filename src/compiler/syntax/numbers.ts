/**
 * The types of numbers, and conversions between them. JavaScript has one type; the compiler picks the cheapest that
 * keeps its meaning. Integers and literals yield to the float that they meet.
 */

import { isFloat, type Type, type Value } from '../ir.ts';
import type { Context } from './context.ts';
import { assumeSet, requireSet, unsetOf } from './unset.ts';
import { type KernelValue, kindOf, known, type Numeric, type Scalar, scalar } from './values.ts';

/** `natural` is a literal that fits i32 and u32 alike, and `fraction` any finite literal that is not a whole number. */
export type NumberType = 'natural' | 'i32' | 'u32' | 'whole' | 'fraction' | 'f32' | 'f64';

const RANKS: readonly NumberType[] = ['natural', 'i32', 'u32', 'whole', 'fraction', 'f32', 'f64'];

export function numberTypeOf(number: Numeric): NumberType {
  if (number.kind === 'scalar') return number.whole ? 'whole' : (number.value.type as NumberType);
  const { value } = number;
  if (Number.isFinite(value) && !Number.isInteger(value)) return 'fraction';
  if (Object.is(value, -0)) return 'whole';
  if (value === (value | 0)) return value < 0 ? 'i32' : 'natural';
  return value === value >>> 0 ? 'u32' : 'whole';
}

/** The narrowest type that holds the values of both. */
export function widerOf(a: NumberType, b: NumberType): NumberType {
  const [low, high] = RANKS.indexOf(a) < RANKS.indexOf(b) ? [a, b] : [b, a];
  return low === 'i32' && high === 'u32' ? 'whole' : high;
}

export function isInteger(type: NumberType): boolean {
  return type === 'natural' || type === 'i32' || type === 'u32';
}

export function isWhole(type: NumberType): boolean {
  return isInteger(type) || type === 'whole';
}

export function commonType(...numbers: readonly Numeric[]): NumberType {
  return numbers.map(numberTypeOf).reduce(widerOf);
}

/** Whether all are integers that 32 bits surely hold. */
export function areNarrow(...numbers: readonly Numeric[]): boolean {
  return isInteger(commonType(...numbers)) && !numbers.some(mayHaveWrapped);
}

export function mayHaveWrapped(number: Numeric): boolean {
  return number.kind === 'scalar' && number.exact !== undefined;
}

export function irTypeOf(context: Context, type: NumberType): Type {
  if (type === 'fraction') return context.real;
  return type === 'natural' ? 'i32' : type === 'whole' ? 'f64' : type;
}

export function numberOf(value: Value, type: NumberType): Scalar {
  return type === 'whole' ? { kind: 'scalar', value, whole: true } : scalar(value);
}

/** As JavaScript's arithmetic sees a value: `true` is 1. Anything but a number or a boolean is refused. */
export function toNumber(context: Context, value: KernelValue): Numeric {
  if (value.kind === 'scalar') {
    // An unset float holds what JavaScript would make of it: NaN, or 0 for null.
    const set = isFloat(value.value.type) ? assumeSet(value) : requireSet(context, value, 'a number');
    return set.value.type === 'bool' ? scalar(context.builder.convert(set.value, 'i32')) : set;
  }
  if (value.kind === 'static' && (typeof value.value === 'number' || typeof value.value === 'boolean')) {
    return known(Number(value.value));
  }
  if (value.kind === 'static' && typeof value.value === 'string') refuseString(context);
  const isVector = kindOf(value).startsWith('a vec');
  return context.refuse(
    `expected a number, and found ${kindOf(value)}`,
    isVector
      ? 'Vectors have methods for arithmetic: a.add(b), a.mul(k), a.dot(b).'
      : 'Check the names and the arguments on this line, and that each local has a first value.',
  );
}

export function refuseString(context: Context): never {
  return context.refuse('kernels have no strings', 'Use a number for each case, and keep the text on the host.');
}

/** The number in a type that holds it, or in a float. */
export function valueAs(context: Context, number: Numeric, type: Type): Value {
  const { builder } = context;
  if (number.kind === 'static') return builder.constant(type, number.value);
  if (number.ratio && type === 'f64') return exactRatio(context, number.ratio).value;
  const value = builder.convert((isFloat(type) && number.exact) || number.value, type);
  if (!number.division) return value;
  const { byZero, instead, site } = number.division;
  if (isFloat(type)) return builder.operation('select', byZero, builder.convert(instead, type), value);
  builder.if(byZero, () => builder.emit({ kind: 'fail', site }));
  return value;
}

/** `number | 0`. */
export function toInt32(context: Context, number: Numeric): Value {
  const { builder } = context;
  if (number.kind === 'static') return builder.constant('i32', number.value);
  if (number.ratio) return toInt32(context, exactRatio(context, number.ratio));
  if (!isFloat(number.value.type)) return builder.convert(number.value, 'i32');
  const narrow = narrowest(number.value);
  const whole = number.whole ? narrow : builder.operation('trunc', narrow);
  // Each step is exact: they take away the multiple of 2^32 that brings the value into range.
  const turns = builder.operation('trunc', builder.operation('multiply', whole, 2 ** -31));
  const halfTurns = builder.operation('multiply', turns, 0.5);
  const odd = builder.operation('not', builder.operation('equal', builder.operation('trunc', halfTurns), halfTurns));
  const rest = builder.operation('subtract', whole, builder.operation('multiply', turns, 2 ** 31));
  const low = builder.convert(rest, 'i32');
  const wrapped = builder.operation('xor', low, builder.operation('keep', odd, builder.constant('i32', 2 ** 31)));
  return builder.operation('keep', builder.operation('equal', rest, rest), wrapped);
}

/** The quotient in f64, where rounding it to a whole number is exact. */
export function exactRatio(context: Context, [a, b]: readonly [Numeric, Numeric]): Scalar {
  return scalar(context.builder.operation('divide', valueAs(context, a, 'f64'), valueAs(context, b, 'f64')));
}

/** An index as an i32, which is negative if the number is no valid index, and the number itself. */
export function toIndex(context: Context, number: Numeric): { index: Value; shown: Value } {
  const { builder } = context;
  const type = number.kind === 'scalar' && number.ratio ? 'f64' : irTypeOf(context, numberTypeOf(number));
  const shown = narrowest(valueAs(context, number, type));
  const index = builder.convert(shown, 'i32');
  if (!isFloat(type)) return { index, shown };
  const exact = builder.operation('equal', builder.convert(index, shown.type), shown);
  return { index: builder.operation('select', exact, index, -1), shown };
}

/** Whether a value is truthy: a boolean if that is known now. */
export function toCondition(context: Context, value: KernelValue): Value | boolean {
  if (value.kind === 'static') return Boolean(value.value);
  const { builder } = context;
  if (value.kind !== 'scalar') {
    const unset = unsetOf(value);
    return unset ? builder.operation('not', unset.when) : true;
  }
  const { type } = value.value;
  const number = value.division ? valueAs(context, value, 'f32') : (value.exact ?? value.value);
  let condition = number;
  if (isFloat(number.type)) condition = builder.operation('less', 0, builder.operation('abs', number));
  else if (type !== 'bool') condition = builder.operation('not', builder.operation('equal', number, 0));
  return condition.kind === 'constant' ? condition.value !== 0 : condition;
}

export function toBoolean(context: Context, value: KernelValue): Value {
  const condition = toCondition(context, value);
  return typeof condition === 'boolean' ? context.builder.constant('bool', condition) : condition;
}

/** The f32 that an f64 was widened from, or else the value itself. */
function narrowest(value: Value): Value {
  const widened = value.kind === 'operation' && value.name === 'convert' && value.args[0].type === 'f32';
  return widened && value.type === 'f64' ? value.args[0] : value;
}
