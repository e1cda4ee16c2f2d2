/**
 * A value is *unset* where JavaScript has `undefined` or `null`. If only the device can tell, as for a `let` with no
 * first value, a flag travels with the value, and costs nothing unless something tests it.
 */

import type { Value } from '../ir.ts';
import type { Context } from './context.ts';
import type { KernelValue, Scalar } from './values.ts';

export function unsetOf(value: KernelValue): Scalar['unset'] {
  return 'unset' in value ? value.unset : undefined;
}

/** Whether a value is known now to be unset. */
export function isNullish(value: KernelValue): boolean {
  return value.kind === 'static' && (value.value ?? null) === null;
}

/** Whether a value is unset, as one of `kinds`. */
export function whenUnset(value: KernelValue, kinds: readonly unknown[] = [undefined, null]): Value | boolean {
  if (value.kind === 'static') return kinds.includes(value.value);
  const unset = unsetOf(value);
  return unset && kinds.includes(unset.as) ? unset.when : false;
}

/** The value, for code that runs only if it is set. */
export function assumeSet<T extends KernelValue>(value: T): T {
  return unsetOf(value) ? { ...value, unset: undefined } : value;
}

/** Stops the run if the value is unset. */
export function requireSet<T extends KernelValue>(context: Context, value: T, name: string): T {
  const unset = unsetOf(value);
  if (!unset) return value;
  const { builder, location } = context;
  const site = { location, explain: () => `${name} is ${unset.as} here`, advice: 'Give it a value on every path.' };
  builder.if(unset.when, () => builder.emit({ kind: 'fail', site }));
  return assumeSet(value);
}
