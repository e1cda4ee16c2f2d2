/** Lowers expressions. */

import type * as Syntax from 'estree';
import { ARENA_ADVICE } from '../../data/schema.ts';
import { applyOperator, negate } from './arithmetic.ts';
import { evaluateAssignment, evaluateUpdate } from './assignments.ts';
import { keyOf, lookUp } from './bindings.ts';
import { createAggregate, createArray } from './cells.ts';
import type { Context } from './context.ts';
import { logical, not } from './logic.ts';
import { getMember, itemsOf, keysOf } from './members.ts';
import { refuseString, toCondition, toNumber } from './numbers.ts';
import { isInstance, superOf } from './objects.ts';
import { lowerChoice } from './regions.ts';
import { assumeSet, requireSet, whenUnset } from './unset.ts';
import { isArray, type KernelValue, known, scalar, typeOf, UNDEFINED } from './values.ts';

export function evaluate(context: Context, node: Syntax.Node): KernelValue {
  switch (node.type) {
    case 'Literal':
      if ('regex' in node || 'bigint' in node) break;
      return known(node.value);
    case 'Identifier':
      return lookUp(context, node.name);
    case 'ThisExpression':
      return lookUp(context, 'this');
    case 'Super':
      return superOf(context, lookUp(context, 'this'));
    case 'PrivateIdentifier':
      return context.refuse(
        `cannot use #${node.name}: a private member stays on the host`,
        "Make it a field in implement({ ... }), or a method that starts with 'use kernel' and has no #.",
      );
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
    case 'UpdateExpression':
      return evaluateUpdate(context, node);
    case 'AssignmentExpression':
      return evaluateAssignment(context, node);
    case 'TemplateLiteral':
    case 'TaggedTemplateExpression':
      return refuseString(context);
    case 'NewExpression':
      return context.refuse(
        'kernels cannot use `new`: a device has no heap',
        `Use an object or array literal, vec3(x, y, z), or Array(8).fill(0) for a local array. ${ARENA_ADVICE}`,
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
  requireSet(context, left, 'the value');
  if (left.kind === 'object') return isInstance(context, left, right.kind === 'static' && right.value);
  const instance =
    left.kind === 'aggregate' ? Object.create(left.prototype) : left.kind === 'static' ? left.value : undefined;
  return known(right.kind === 'static' && typeof right.value === 'function' && instance instanceof right.value);
}
