/** JavaScript's comparisons and logical operators. */

import { isFloat } from '../ir.ts';
import { choose } from './cells.ts';
import type { Context } from './context.ts';
import {
  commonType,
  irTypeOf,
  isWhole,
  mayHaveWrapped,
  numberTypeOf,
  toCondition,
  toNumber,
  valueAs,
} from './numbers.ts';
import { lowerChoice } from './regions.ts';
import { assumeSet, isNullish, unsetOf, whenUnset } from './unset.ts';
import { type KernelValue, kindOf, known, type Numeric, type Scalar, scalar, typeOf } from './values.ts';

export function not(context: Context, value: KernelValue): KernelValue {
  const condition = toCondition(context, value);
  return typeof condition === 'boolean' ? known(!condition) : scalar(context.builder.operation('not', condition));
}

/** `&&`, `||` or `??`. */
export function logical(context: Context, operator: string, left: KernelValue, right: () => KernelValue): KernelValue {
  if (operator === '??') return lowerChoice(context, whenUnset(left), right, () => assumeSet(left));
  const condition = toCondition(context, left);
  const unset = unsetOf(left);
  const kept = (): KernelValue => {
    if (typeOf(left) === 'boolean' && !unset) return known(operator === '||');
    if (operator === '||') return assumeSet(left);
    return unset && left.kind !== 'scalar' ? known(unset.as) : left;
  };
  return operator === '&&'
    ? lowerChoice(context, condition, right, kept)
    : lowerChoice(context, condition, kept, right);
}

export function compare(context: Context, name: 'less' | 'lessEqual' | 'equal', a: Numeric, b: Numeric): Scalar {
  let type = irTypeOf(context, commonType(a, b));
  // An integer above 2^24 would round on its way to an f32, and a quotient by zero is no integer.
  const wide = (n: Numeric): boolean =>
    n.kind === 'scalar' &&
    (n.division !== undefined || mayHaveWrapped(n) || (isFloat(type) && isWhole(numberTypeOf(n))));
  const rational = (n: Numeric): boolean => isWhole(numberTypeOf(n)) || (n.kind === 'scalar' && n.ratio !== undefined);
  if (wide(a) || wide(b) || (isFloat(type) && rational(a) && rational(b))) type = 'f64';
  return scalar(context.builder.operation(name, valueAs(context, a, type), valueAs(context, b, type)));
}

export function equal(context: Context, a: KernelValue, b: KernelValue, strict: boolean): KernelValue {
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
