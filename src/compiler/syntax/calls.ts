/** Every call is inlined, so a helper is specialised for the types and the functions that each call gives it. */

import type { Function as FunctionNode } from 'estree';
import { CAPTURE_VERSION, type Capture, captureOf } from '../../capture/captured.ts';
import { UNCAPTURED_ADVICE } from '../diagnostic.ts';
import { ARRAY_METHODS } from './arrays.ts';
import { bindPattern, declareLocal } from './bindings.ts';
import { builtinFor } from './builtins.ts';
import { createArray, merge } from './cells.ts';
import { type Arm, type Context, Unreachable } from './context.ts';
import { emitBlock, inRegion } from './regions.ts';
import { executeReturn } from './statements.ts';
import { type Closure, isArray, type KernelValue, kindOf, UNDEFINED } from './values.ts';

/** A function may be inlined in itself, as `v.map(() => w.map(...))` does, but a deeper chain is recursion. */
const MOST_NESTED_CALLS_OF_ONE_FUNCTION = 24;

const trees = new WeakMap<Capture, FunctionNode>();

export function call(
  context: Context,
  callee: KernelValue,
  args: readonly KernelValue[],
  self?: KernelValue,
): KernelValue {
  if (callee.kind === 'builtin') return callee.call(args, self);
  if (callee.kind === 'closure') return inline(context, callee, args, self);
  if (callee.kind !== 'static' || typeof callee.value !== 'function') {
    return context.refuse(`cannot call ${kindOf(callee)}`, 'Check the name, and the type of the value.');
  }
  const builtin = builtinFor(callee.value);
  if (builtin) return builtin(context, args, self ?? UNDEFINED);
  const capture = captureOf(callee.value);
  if (capture) return inline(context, closureOf(capture), args, self);
  const { current } = context.frame;
  const text = current.type === 'CallExpression' ? context.text(current.callee) : 'this';
  const { name } = callee.value;
  if (self && isArray(self)) {
    context.refuse(
      `kernels cannot use an array's ${name}`,
      `An array keeps its length, as in Array(8).fill(0). Use a loop, or one of: ${ARRAY_METHODS.join(', ')}.`,
    );
  }
  return context.refuse(
    `cannot call ${text}: ${name || 'it'} is not a kernel function`,
    `If it is yours, start its body with 'use kernel'. If it has that line, the build step did not see its file. ${UNCAPTURED_ADVICE}`,
  );
}

export function closureOf(capture: Capture): Closure {
  if (capture.version !== CAPTURE_VERSION) {
    throw new Error(
      `${capture.file}:${capture.line}: this kernel was built by another version of tilework (capture format ${capture.version}, not ${CAPTURE_VERSION}). Build it again.`,
    );
  }
  const node = trees.get(capture) ?? (JSON.parse(capture.tree) as FunctionNode);
  trees.set(capture, node);
  return { kind: 'closure', node, environment: { capture, locals: new Map() } };
}

function inline(
  context: Context,
  { node, environment }: Closure,
  args: readonly KernelValue[],
  self?: KernelValue,
): KernelValue {
  if (context.calls.filter((open) => open.node === node).length >= MOST_NESTED_CALLS_OF_ONE_FUNCTION) {
    context.refuse(
      'kernels cannot use recursion: a device has no call stack',
      'Write it as a loop, with a local array for a stack if it needs one.',
    );
  }
  const { builder } = context;
  const returns: Arm[] = [];
  const { region } = inRegion(context, 'block', (region) => {
    const inner = { parent: environment, capture: environment.capture, locals: new Map() };
    context.calls.push({ node, region, returns, targets: [], environment: inner, current: node });
    context.reaches(() => lowerBody(context, node, args, self));
    context.calls.pop();
  });
  // With no early return, the result is simply the value at the end of the body.
  const read = region.brokenAt ? merge(context, returns, region.openedAt) : () => returns[0].value;
  for (const { scope } of returns) {
    if (scope !== region.scope) builder.within(scope, () => builder.emit({ kind: 'break', label: region.label }));
  }
  emitBlock(context, region);
  if (returns.length === 0) throw new Unreachable();
  return read();
}

function lowerBody(context: Context, node: FunctionNode, args: readonly KernelValue[], self?: KernelValue): void {
  if (node.async || node.generator) {
    context.refuse(
      `a kernel function cannot be ${node.async ? 'async' : 'a generator'}`,
      'Wait on the host, between one device.run and the next.',
    );
  }
  if (node.type !== 'ArrowFunctionExpression') declareLocal(context, 'this', self ?? UNDEFINED);
  for (const [k, parameter] of node.params.entries()) {
    if (parameter.type === 'RestElement')
      bindPattern(context, parameter.argument, createArray(context, args.slice(k)), 'parameter');
    else bindPattern(context, parameter, args[k] ?? UNDEFINED, 'parameter');
  }
  if (node.body.type !== 'BlockStatement') executeReturn(context, context.evaluate(node.body));
  else if (context.execute(node.body)) executeReturn(context, UNDEFINED);
}
