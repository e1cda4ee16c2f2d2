/** Lowers statements. Each function gives whether control can reach the statement's end. */

import type * as Syntax from 'estree';
import type { CollectionSchema } from '../../data/collection.ts';
import type { Site, Value } from '../ir.ts';
import { applyOperator } from './arithmetic.ts';
import { bindPattern, declareLocal } from './bindings.ts';
import { nameOf } from './collections.ts';
import type { Context, JumpTarget, Region } from './context.ts';
import { evaluateTest } from './expressions.ts';
import { fixedLength, getMember } from './members.ts';
import { irTypeOf, numberTypeOf, toCondition, toInt32, toNumber, valueAs } from './numbers.ts';
import { countTo, emitBreak, leaveUnless, lowerBlock, lowerChoice, lowerIf, lowerLoop, noteBreak } from './regions.ts';
import { holdsCollection, type KernelValue, known, scalar, UNDEFINED } from './values.ts';

/** How many run-time numbers an error message can hold. */
const MOST_REPORTED_VALUES = 4;

type Loop = Syntax.ForStatement | Syntax.WhileStatement | Syntax.DoWhileStatement;

export function execute(context: Context, node: Syntax.Statement, labels: readonly string[] = []): boolean {
  switch (node.type) {
    case 'EmptyStatement':
    case 'DebuggerStatement':
    case 'FunctionDeclaration':
      return true;
    case 'ExpressionStatement':
      evaluateTest(context, node.expression);
      return true;
    case 'VariableDeclaration':
      requireBlockScope(context, node);
      for (const { id, init } of node.declarations)
        bindPattern(context, id, init ? context.evaluate(init) : UNDEFINED, 'declare');
      return true;
    case 'BlockStatement':
      return executeAll(context, node.body);
    case 'IfStatement': {
      const { test, consequent, alternate } = node;
      const condition = toCondition(context, evaluateTest(context, test));
      return lowerIf(
        context,
        condition,
        () => context.execute(consequent),
        () => !alternate || context.execute(alternate),
      );
    }
    case 'LabeledStatement': {
      const names = [...labels, node.label.name];
      return lowerBlock(context, (exit) =>
        withTarget(context, { names, implicit: false, exit }, () => execute(context, node.body, names)),
      );
    }
    case 'ForStatement':
    case 'WhileStatement':
    case 'DoWhileStatement':
      return context.scoped(() => executeLoop(context, node, labels));
    case 'ForOfStatement':
      return executeForOf(context, node, labels);
    case 'SwitchStatement':
      return executeSwitch(context, node);
    case 'BreakStatement':
    case 'ContinueStatement': {
      const leaves = node.type === 'BreakStatement';
      const target = context.frame.targets.findLast(
        ({ names, implicit, next }) => (node.label ? names.includes(node.label.name) : implicit) && (leaves || next),
      ) as JumpTarget;
      emitBreak(context, leaves ? target.exit : (target.next as Region));
      return false;
    }
    case 'ReturnStatement':
      return executeReturn(context, node.argument ? context.evaluate(node.argument) : UNDEFINED);
    case 'ThrowStatement':
      return executeThrow(context, node.argument);
    default:
      return context.refuse(
        'kernels cannot use this kind of statement',
        'They have if, switch, for, for…of, while, do, break, continue, return and throw.',
      );
  }
}

export function executeReturn(context: Context, value: KernelValue): false {
  const { builder, regions } = context;
  const { region, returns } = context.frame;
  let { scope } = builder;
  // The call emits the break later, after the code that hands over the value.
  if (scope !== region.scope) noteBreak(context, region);
  // By then an inner block's code has been moved, so the place is kept in a branch that is always taken.
  if (scope !== region.scope && regions[regions.length - 1].kind === 'block') {
    scope = builder.nest();
    builder.emit({ kind: 'if' }, { args: [builder.constant('bool', true)], bodies: [scope.block, []] });
  }
  returns.push({ scope, value });
  return false;
}

function executeAll(context: Context, nodes: readonly Syntax.Statement[]): boolean {
  return context.scoped(() => {
    for (const node of nodes) {
      if (node.type !== 'FunctionDeclaration') continue;
      context.at(node, () =>
        declareLocal(context, node.id.name, { kind: 'closure', node, environment: context.frame.environment }),
      );
    }
    return nodes.every((node) => context.execute(node));
  });
}

function requireBlockScope(context: Context, { kind }: Syntax.VariableDeclaration): void {
  if (kind !== 'const' && kind !== 'let') context.refuse(`kernels cannot use \`${kind}\``, 'Use const or let.');
}

function withTarget(context: Context, target: JumpTarget, lower: () => boolean): boolean {
  const { targets } = context.frame;
  targets.push(target);
  const reached = context.reaches(lower) ?? false;
  targets.pop();
  return reached;
}

function executeIteration(context: Context, body: Syntax.Statement, names: readonly string[], exit: Region): boolean {
  return lowerBlock(context, (next) =>
    withTarget(context, { names, implicit: true, exit, next }, () => context.execute(body)),
  );
}

function executeLoop(context: Context, node: Loop, labels: readonly string[]): boolean {
  const { init, update } = node.type === 'ForStatement' ? node : ({} as Partial<Syntax.ForStatement>);
  if (init?.type === 'VariableDeclaration') context.execute(init);
  else if (init) context.evaluate(init);
  return lowerLoop(context, (exit) => {
    const test = (): boolean =>
      !node.test || leaveUnless(context, toCondition(context, evaluateTest(context, node.test)), exit);
    const testsFirst = node.type !== 'DoWhileStatement';
    if (testsFirst && !test()) return;
    if (!executeIteration(context, node.body, labels, exit)) return;
    if (update) context.evaluate(update);
    if (testsFirst || test()) context.builder.emit({ kind: 'poll' });
  });
}

function executeForOf(context: Context, node: Syntax.ForOfStatement, labels: readonly string[]): boolean {
  const { left, right, body } = node;
  const [list, name] = [context.evaluate(right), context.text(right)];
  const iterate = (index: KernelValue, exit: Region): boolean =>
    context.scoped(() => {
      const item = context.at(right, () =>
        holdsCollection(list)
          ? context.call(getMember(context, list, 'at', name), [index])
          : getMember(context, list, toNumber(context, index), name),
      );
      if (left.type === 'VariableDeclaration') {
        requireBlockScope(context, left);
        bindPattern(context, left.declarations[0].id, item, 'declare');
      } else bindPattern(context, left, item, 'assign');
      return executeIteration(context, body, labels, exit);
    });

  if (list.kind !== 'buffer' && list.kind !== 'reference') {
    const steps = Array.from({ length: context.at(right, () => fixedLength(context, list, name)) }, (_, k) => k);
    return lowerBlock(context, (exit) => steps.every((k) => context.along(`#${k}`, () => iterate(known(k), exit))));
  }
  if (holdsCollection(list) && !(list.node.schema as CollectionSchema).behaviour.getters.length) {
    context.at(right, () =>
      context.refuse(
        `kernels cannot use for…of on ${name}`,
        'Visit a map with forEach, and keep the handles of a pool in a list.',
      ),
    );
  }
  const length = (): Value => toInt32(context, toNumber(context, getMember(context, list, 'length', name)));
  // As with an array, the loop meets what its body adds to a collection.
  return countTo(context, holdsCollection(list) ? length : length(), (index, exit) => iterate(scalar(index), exit));
}

/** Finds the number of the case to start at. Each case then runs if that number is at most its own. */
function executeSwitch(context: Context, { discriminant, cases }: Syntax.SwitchStatement): boolean {
  const value = context.evaluate(discriminant);
  const fallback = cases.findIndex(({ test }) => !test);
  const searchFrom = (k: number): KernelValue => {
    if (k === cases.length) return known(fallback < 0 ? k : fallback);
    const { test } = cases[k];
    const matches = test ? toCondition(context, applyOperator(context, '===', value, context.evaluate(test))) : false;
    return lowerChoice(
      context,
      matches,
      () => known(k),
      () => searchFrom(k + 1),
    );
  };
  const start = searchFrom(0);
  return lowerBlock(context, (exit) =>
    withTarget(context, { names: [], implicit: true, exit }, () =>
      cases.every(({ consequent }, k) => {
        const certain = fallback >= 0 && k === cases.length - 1;
        const runs = certain || toCondition(context, applyOperator(context, '<=', start, known(k)));
        return lowerIf(context, runs, () => executeAll(context, consequent));
      }),
    ),
  );
}

/** `throw new Error(...)` stops the run. Its message is put together on the host. */
function executeThrow(context: Context, node: Syntax.Node): false {
  const message = node.type === 'NewExpression' && node.arguments.length === 1 ? node.arguments[0] : undefined;
  if (!message)
    return context.refuse(
      'a kernel can throw only a new error with a message',
      'Write throw new Error(`bad mass ${mass}`).',
    );
  const pieces: (string | number)[] = [];
  const args: Value[] = [];
  const add = (part: Syntax.Node): void => {
    const value = context.evaluate(part);
    if (value.kind === 'static') pieces.push(String(value.value));
    else if (holdsCollection(value))
      for (const piece of nameOf(context, value)) pieces.push(typeof piece === 'string' ? piece : args.push(piece) - 1);
    else {
      const number = toNumber(context, value);
      pieces.push(args.push(valueAs(context, number, irTypeOf(context, numberTypeOf(number)))) - 1);
    }
  };
  if (message.type !== 'TemplateLiteral') add(message);
  else {
    for (const [k, { value }] of message.quasis.entries()) {
      pieces.push(value.cooked ?? '');
      if (k < message.expressions.length) add(message.expressions[k]);
    }
  }
  if (args.length > MOST_REPORTED_VALUES)
    context.refuse(`a message holds at most ${MOST_REPORTED_VALUES} run-time numbers`, 'Leave some out.');
  const site: Site = {
    location: context.location,
    explain: (values) => pieces.map((piece) => (typeof piece === 'string' ? piece : values[piece])).join(''),
  };
  context.builder.emit({ kind: 'fail', site }, { args });
  return false;
}
