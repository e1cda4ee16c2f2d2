/** `Math.*`, and the other functions of numbers that the compiler knows. */

import * as bits from '../../math/bits.ts';
import * as elementary from '../../math/elementary.ts';
import type { Type, Value } from '../ir.ts';
import { applyOperator, callElementary } from './arithmetic.ts';
import { choose } from './cells.ts';
import type { Context } from './context.ts';
import {
  commonType,
  irTypeOf,
  isInteger,
  mayHaveWrapped,
  numberOf,
  numberTypeOf,
  toInt32,
  valueAs,
  widerOf,
} from './numbers.ts';
import { roundWith } from './rounding.ts';
import { type KernelValue, known, type Numeric, type Scalar, scalar } from './values.ts';

/** At least one of the arguments is known only at run time. */
type NumberFunction = (context: Context, ...args: Numeric[]) => KernelValue;

const extreme =
  (name: 'min' | 'max'): NumberFunction =>
  (context, ...args) => {
    const type = commonType(...args);
    const joinAs = (as: Type): Value =>
      args.map((number) => valueAs(context, number, as)).reduce((a, b) => context.builder.operation(name, a, b));
    if (!isInteger(type) || !args.some(mayHaveWrapped)) return numberOf(joinAs(irTypeOf(context, type)), type);
    return numberOf(joinAs('f64'), 'whole');
  };

const rounding =
  (mode: 'floor' | 'ceil' | 'trunc' | 'round'): NumberFunction =>
  (context, x) =>
    roundWith(context, mode, x as Scalar);

const reinterpreting =
  (
    name: keyof typeof bits & ('bitsOfSingle' | 'singleFromBits' | 'highWord' | 'lowWord' | 'doubleFromWords'),
    from: Type,
  ): NumberFunction =>
  (context, ...args) => {
    const operands = args.map((number) => (from === 'i32' ? toInt32(context, number) : valueAs(context, number, from)));
    return scalar(context.builder.operation(name, ...operands));
  };

const abs: NumberFunction = (context, x) => {
  const { builder } = context;
  const type = mayHaveWrapped(x) ? 'whole' : numberTypeOf(x);
  const value = valueAs(context, x, irTypeOf(context, type));
  if (!isInteger(type)) return numberOf(builder.operation('abs', value), type);
  return type === 'u32' ? x : scalar(builder.operation('max', value, builder.operation('subtract', 0, value)));
};

const sign: NumberFunction = (context, x) => {
  const test = (operator: string): Scalar['value'] => (applyOperator(context, operator, x, known(0)) as Scalar).value;
  return choose(context, test('>'), known(1), choose(context, test('<'), known(-1), x));
};

const isNotANumber: NumberFunction = (context, x) => applyOperator(context, '!==', x, x);

const isFiniteNumber: NumberFunction = (context, x) => {
  const value = valueAs(context, x, irTypeOf(context, widerOf(numberTypeOf(x), 'fraction')));
  return scalar(context.builder.operation('less', context.builder.operation('abs', value), Infinity));
};

const isWholeNumber: NumberFunction = (context, x) => {
  const exact = x.kind === 'scalar' && x.value.type === 'f32' && !x.ratio ? x : scalar(valueAs(context, x, 'f64'));
  const fraction = applyOperator(
    context,
    '-',
    scalar(exact.value),
    scalar(context.builder.operation('trunc', exact.value)),
  );
  return applyOperator(context, '===', fraction, known(0));
};

const ELEMENTARY = Object.entries(elementary).filter(([name]) => name in Math) as [keyof Math, unknown][];

export const NUMBER_FUNCTIONS: ReadonlyMap<unknown, NumberFunction> = new Map<unknown, NumberFunction>([
  ...ELEMENTARY.map(([name, fn]): [unknown, NumberFunction] => [
    Math[name],
    (context, ...args) => callElementary(context, fn, args),
  ]),
  [Math.pow, (context, base, exponent) => applyOperator(context, '**', base, exponent)],
  [Math.min, extreme('min')],
  [Math.max, extreme('max')],
  [Math.floor, rounding('floor')],
  [Math.ceil, rounding('ceil')],
  [Math.trunc, rounding('trunc')],
  [Math.round, rounding('round')],
  [Math.abs, abs],
  [Math.sign, sign],
  [
    Math.sqrt,
    (context, x) =>
      scalar(
        context.builder.operation('sqrt', valueAs(context, x, irTypeOf(context, widerOf(numberTypeOf(x), 'fraction')))),
      ),
  ],
  [Math.fround, (context, x) => scalar(valueAs(context, x, 'f32'))],
  [
    Math.imul,
    (context, a, b) => scalar(context.builder.operation('multiply', toInt32(context, a), toInt32(context, b))),
  ],
  [Math.clz32, (context, x) => scalar(context.builder.operation('leadingZeros', toInt32(context, x)))],
  [Number, (_, x) => x],
  [Number.isNaN, isNotANumber],
  [globalThis.isNaN, isNotANumber],
  [Number.isFinite, isFiniteNumber],
  [globalThis.isFinite, isFiniteNumber],
  [Number.isInteger, isWholeNumber],
  [bits.isSingle, (_, x) => known(numberTypeOf(x) === 'f32')],
  [bits.bitsOfSingle, reinterpreting('bitsOfSingle', 'f32')],
  [bits.singleFromBits, reinterpreting('singleFromBits', 'i32')],
  [bits.highWord, reinterpreting('highWord', 'f64')],
  [bits.lowWord, reinterpreting('lowWord', 'f64')],
  [bits.doubleFromWords, reinterpreting('doubleFromWords', 'i32')],
]);
