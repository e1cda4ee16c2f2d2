/** Lowers expressions. */

import type * as Syntax from 'estree';
import type { Joiner } from '../ir.ts';
import { applyOperator, negate, not } from './arithmetic.ts';
import { bindPattern, keyOf, lookUp, type Place, placeOf, requireWritable } from './bindings.ts';
import { createAggregate, createArray } from './cells.ts';
import type { Context } from './context.ts';
import { getMember, itemsOf, keysOf, referenceTo } from './members.ts';
import { refuseString, toCondition, toNumber } from './numbers.ts';
import { refuseAtomic, updateAtomically } from './references.ts';
import { lowerChoice } from './regions.ts';
import { assumeSet, requireSet, unsetOf, whenUnset } from './unset.ts';
import { isArray, type KernelValue, known, type Reference, scalar, typeOf, UNDEFINED } from './values.ts';

const ATOMIC_JOINERS: Readonly<Record<string, Joiner>> = { '+': 'add', '-': 'add', '&': 'and', '|': 'or', '^': 'xor' };

export function evaluate(context: Context, node: Syntax.Node): KernelValue {
  switch (node.type) {
    case 'Literal':
      if ('regex' in node || 'bigint' in node) break;
      return known(node.value);
    case 'Identifier':
      return lookUp(context, node.name);
    case 'ThisExpression':
      return lookUp(context, 'this');
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
      return { kind: 'closure', node, environment: context.frame.environment };
    case 'ArrayExpression':
      return createArray(context, evaluateList(context, node.elements));
    case 'ObjectExpression':
      return createAggregate(
        context,
        Object.prototype,
        new Map(node.properties.flatMap((part) => propertiesOf(context, part))),
      );
    case 'ChainExpression':
      return context.evaluate(node.expression);
    case 'MemberExpression':
    case 'CallExpression':
      return evaluateChain(context, node, (value) => value);
    case 'SequenceExpression':
      return node.expressions.map((part) => context.evaluate(part)).pop() as KernelValue;
    case 'ConditionalExpression': {
      const condition = toCondition(context, evaluateTest(context, node.test));
      return lowerChoice(
        context,
        condition,
        () => context.evaluate(node.consequent),
        () => context.evaluate(node.alternate),
      );
    }
    case 'LogicalExpression':
      return logical(context, node.operator, context.evaluate(node.left), () => context.evaluate(node.right));
    case 'UnaryExpression':
      return evaluateUnary(context, node);
    case 'BinaryExpression':
      return evaluateBinary(context, node);
    case 'UpdateExpression': {
      const { before, after } = update(context, placeOf(context, node.argument), node.operator[0], () => known(1));
      return node.prefix ? after : before;
    }
    case 'AssignmentExpression':
      return evaluateAssignment(context, node);
    case 'TemplateLiteral':
    case 'TaggedTemplateExpression':
      return refuseString(context);
    case 'NewExpression':
      return context.refuse(
        'kernels cannot use `new`: a device has no heap',
        'Use an object or array literal, vec3(x, y, z), or Array(8).fill(0) for a local array.',
      );
  }
  return context.refuse(
    'kernels cannot use this kind of expression',
    'Work it out on the host, and pass the result as an argument.',
  );
}

/** An expression whose value is only tested, so that `count && x > 0` need not be of one type. */
export function evaluateTest(context: Context, node: Syntax.Node): KernelValue {
  const test = (inner: Syntax.Node): KernelValue => {
    const condition = toCondition(context, evaluateTest(context, inner));
    return typeof condition === 'boolean' ? known(condition) : scalar(condition);
  };
  if (node.type !== 'LogicalExpression' || node.operator === '??') return context.evaluate(node);
  return context.at(node, () => logical(context, node.operator, test(node.left), () => test(node.right)));
}

function evaluateList(context: Context, nodes: readonly (Syntax.Node | null)[]): KernelValue[] {
  return nodes.flatMap((node) => {
    if (node?.type !== 'SpreadElement') return node ? context.evaluate(node) : UNDEFINED;
    return itemsOf(context, context.evaluate(node.argument), context.text(node.argument));
  });
}

function propertiesOf(context: Context, node: Syntax.Property | Syntax.SpreadElement): [string, KernelValue][] {
  if (node.type === 'SpreadElement') {
    const [source, name] = [context.evaluate(node.argument), context.text(node.argument)];
    return keysOf(context, source, name).map((key) => [
      key,
      getMember(context, source, isArray(source) ? known(Number(key)) : key, name),
    ]);
  }
  const key = keyOf(context, node);
  if (node.kind !== 'init' || (typeof key !== 'string' && key.kind !== 'static')) {
    return context.at(node, () =>
      context.refuse("an object's properties must be plain, with fixed names", 'Use an array, or a function.'),
    );
  }
  return [[typeof key === 'string' ? key : String(key.value), context.evaluate(node.value)]];
}

type Continuation = (value: KernelValue, object?: KernelValue) => KernelValue;

/** Hands a link of a chain such as a?.b.c() to the `rest` of it, which `?.` skips when it finds nothing. */
function evaluateChain(context: Context, node: Syntax.Node, rest: Continuation): KernelValue {
  if (node.type !== 'MemberExpression' && node.type !== 'CallExpression') return rest(context.evaluate(node));
  const link: Continuation = (head, object) => {
    if (node.type === 'CallExpression') return rest(context.at(node, () => evaluateCall(context, node, head, object)));
    const name = context.text(node.object);
    return rest(
      context.at(node, () => getMember(context, head, keyOf(context, node), name, node.optional)),
      head,
    );
  };
  return evaluateChain(context, node.type === 'CallExpression' ? node.callee : node.object, (head, object) =>
    node.optional
      ? lowerChoice(
          context,
          whenUnset(head),
          () => UNDEFINED,
          () => link(assumeSet(head), object),
        )
      : link(head, object),
  );
}

function evaluateCall(
  context: Context,
  node: Syntax.CallExpression,
  callee: KernelValue,
  object?: KernelValue,
): KernelValue {
  if (object?.kind === 'static' && object.value === console) {
    if (context.target.logs) return UNDEFINED;
    context.refuse(
      'only the js device can use the console',
      "Debug with createDevice({ kind: 'js' }), or write the value to a buffer.",
    );
  }
  return context.call(callee, evaluateList(context, node.arguments), object && assumeSet(object));
}

function logical(context: Context, operator: string, left: KernelValue, right: () => KernelValue): KernelValue {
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

function evaluateUnary(context: Context, { operator, argument }: Syntax.UnaryExpression): KernelValue {
  if (operator === 'delete')
    context.refuse('objects keep their properties in a kernel', 'Build a new object without it.');
  if (operator === '!') return not(context, evaluateTest(context, argument));
  const value = context.evaluate(argument);
  if (operator === 'typeof') return known(typeOf(requireSet(context, value, 'the value')));
  if (operator === 'void') return UNDEFINED;
  if (operator === '~') return applyOperator(context, '^', value, known(-1));
  return operator === '-' ? negate(context, toNumber(context, value)) : toNumber(context, value);
}

function evaluateBinary(context: Context, node: Syntax.BinaryExpression): KernelValue {
  const [left, right] = [context.evaluate(node.left), context.evaluate(node.right)];
  if (node.operator === 'in') {
    const key = left.kind === 'static' ? String(left.value) : refuseString(context);
    return known(keysOf(context, right, context.text(node.right)).includes(key));
  }
  if (node.operator !== 'instanceof') return applyOperator(context, node.operator, left, right);
  const instance =
    left.kind === 'aggregate' ? Object.create(left.prototype) : left.kind === 'static' ? left.value : undefined;
  return known(right.kind === 'static' && typeof right.value === 'function' && instance instanceof right.value);
}

function evaluateAssignment(context: Context, { operator, left, right }: Syntax.AssignmentExpression): KernelValue {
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
  if (atomic) {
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
  return referenceTo(context, member.object, member.key, member.name, 'write') as Reference | undefined;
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
  const callee = context.evaluate(right.callee);
  const name = (['min', 'max'] as const).find((name) => callee.kind === 'static' && callee.value === Math[name]);
  if (!name || others.length !== 1) return undefined;
  const value = context.evaluate(others[0]);
  return context.call(callee, [updateAtomically(context, target, name, value), value]);
}
