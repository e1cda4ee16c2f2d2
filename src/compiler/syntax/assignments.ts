/** Lowers `=`, the compound assignments, `++` and `--`. On an atomic buffer, each is one update. */

import type * as Syntax from 'estree';
import type { Joiner } from '../ir.ts';
import { applyOperator, negate } from './arithmetic.ts';
import { bindPattern, type Place, placeOf, requireWritable } from './bindings.ts';
import type { Context } from './context.ts';
import { logical } from './logic.ts';
import { referenceTo } from './members.ts';
import { toNumber } from './numbers.ts';
import { isAtomic, isGuarded, refuseAtomic, updateAtomically } from './references.ts';
import { type KernelValue, known, type Reference } from './values.ts';

const ATOMIC_JOINERS: Readonly<Record<string, Joiner>> = { '+': 'add', '-': 'add', '&': 'and', '|': 'or', '^': 'xor' };

export function evaluateUpdate(context: Context, { argument, operator, prefix }: Syntax.UpdateExpression): KernelValue {
  const { before, after } = update(context, placeOf(context, argument), operator[0], () => known(1));
  return prefix ? after : before;
}

export function evaluateAssignment(
  context: Context,
  { operator, left, right }: Syntax.AssignmentExpression,
): KernelValue {
  if (left.type === 'ObjectPattern' || left.type === 'ArrayPattern') {
    const value = context.evaluate(right);
    bindPattern(context, left, value, 'assign');
    return value;
  }
  const place = placeOf(context, left);
  const assign = (): KernelValue => {
    const value = context.evaluate(right);
    place.write(value);
    return value;
  };
  const binary = operator.slice(0, -1);
  if (['&&', '||', '??'].includes(binary)) return logical(context, binary, place.read(), assign);
  if (binary) return context.at(left, () => update(context, place, binary, () => context.evaluate(right)).after);
  const atomic = atomicAt(context, place);
  return (atomic && atomicExtreme(context, atomic, left, right)) ?? assign();
}

/** `place = place <operator> operand()`. */
function update(
  context: Context,
  place: Place,
  operator: string,
  operand: () => KernelValue,
): { before: KernelValue; after: KernelValue } {
  const atomic = atomicAt(context, place);
  if (atomic && (operator in ATOMIC_JOINERS || isGuarded(atomic))) {
    const joiner = ATOMIC_JOINERS[operator] ?? refuseAtomic(context, atomic.binding, `apply ${operator}= to`);
    const value = toNumber(context, operand());
    const before = updateAtomically(context, atomic, joiner, operator === '-' ? negate(context, value) : value);
    return { before, after: applyOperator(context, operator, before, value) };
  }
  requireWritable(context, place);
  const before = toNumber(context, place.read());
  const after = applyOperator(context, operator, before, operand());
  place.write(after);
  return { before, after };
}

function atomicAt(context: Context, { member }: Place): Reference | undefined {
  if (!member || !('binding' in member.object) || member.object.binding.mode !== 'atomic') return undefined;
  const reference = referenceTo(context, member.object, member.key, member.name, 'write') as Reference | undefined;
  return reference && isAtomic(reference) ? reference : undefined;
}

/** `a[k] = Math.max(a[k], x)` on an atomic buffer is one update. */
function atomicExtreme(
  context: Context,
  target: Reference,
  left: Syntax.Node,
  right: Syntax.Node,
): KernelValue | undefined {
  if (right.type !== 'CallExpression' || right.arguments.length !== 2) return undefined;
  const others = right.arguments.filter((argument) => context.text(argument) !== context.text(left));
  if (others.length !== 1) return undefined;
  const callee = context.evaluate(right.callee);
  const name = (['min', 'max'] as const).find((name) => callee.kind === 'static' && callee.value === Math[name]);
  if (!name) return undefined;
  const value = context.evaluate(others[0]);
  return context.call(callee, [updateAtomically(context, target, name, value), value]);
}
