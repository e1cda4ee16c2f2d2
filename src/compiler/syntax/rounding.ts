/** Rounding to whole numbers, and the division of integers that `Math.floor(a / b)` and `a % b` become. */

import type { Value } from '../ir.ts';
import type { Context } from './context.ts';
import { areNarrow, commonType, exactRatio, irTypeOf, isWhole, numberOf, numberTypeOf, valueAs } from './numbers.ts';
import { type Numeric, type Scalar, scalar } from './values.ts';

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

export function divideIntegers(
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
