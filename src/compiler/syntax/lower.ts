/** The front end: from a captured function and its parameters to scalar IR. */

import type { Capture } from '../../capture/captured.ts';
import type { Parameters } from '../../data/access.ts';
import { layoutOf } from '../../data/layout.ts';
import type { Mix } from '../../data/mix.ts';
import type { Precision } from '../../data/schema.ts';
import { KernelError, type Location } from '../diagnostic.ts';
import type { Binding, Block, KernelIr, LaunchValue, Type, Value } from '../ir.ts';
import { call, closureOf } from './calls.ts';
import { createAggregate } from './cells.ts';
import { Context, type Target } from './context.ts';
import { evaluate } from './expressions.ts';
import { readReference } from './references.ts';
import type { Shape } from './shapes.ts';
import { execute } from './statements.ts';
import { type KernelValue, type Scalar, scalar } from './values.ts';

export interface KernelSource {
  readonly launch: 'element' | 'vertex';
  readonly parameters: Parameters;
  readonly capture: Capture;
  /** For a kernel with objects: the mix of each parameter. The object heap is then one more parameter. */
  readonly mixes?: readonly Mix[];
  /** For a kernel that works on behalf of a user's: where its errors are shown. */
  readonly blame?: Location;
}

export const OBJECT_HEAP = '(objects)';

export interface Lowered extends KernelIr {
  /** Throws if a binding that the kernel captured has changed, as one imported from an `export let` can. */
  requireFresh(): void;
}

function bindingsOf(parameters: Parameters, precision: Precision): Binding[] {
  return Object.entries(parameters).map(([name, parameter], position) => {
    const { mode, schema, tiled } =
      parameter.kind === 'access' ? parameter : { mode: 'value' as const, schema: parameter };
    return { name, position, mode, tiled, layout: layoutOf(schema, precision) };
  });
}

export function lower(source: KernelSource, dimensions: number, target: Target): Lowered {
  const bindings = bindingsOf(source.parameters, target.precision);
  const { builder, captured } = settle(target, (context) => {
    context.blame = source.blame;
    context.heap = source.mixes && bindings.at(-1);
    const parameters = bindings
      .filter((binding) => binding !== context.heap)
      .map(
        (binding) =>
          [
            binding.name,
            context.along(binding.name, () => argumentFor(context, binding, source.mixes?.[binding.position])),
          ] as const,
      );
    const args = [
      positionOf(context, source.launch, dimensions),
      createAggregate(context, Object.prototype, parameters),
    ];
    context.reaches(() => context.call(closureOf(source.capture), args));
  });
  return { launch: source.launch, bindings, body: builder.finish(), requireFresh: () => requireFresh(captured) };
}

/** One of the package's own functions, from scalars of these types to one scalar. */
export function lowerFunction(capture: Capture, types: readonly Type[], target: Target): Block {
  return settle(target, (context) => {
    const { builder } = context;
    const operands = types.map((type, position) => scalar(builder.emit({ kind: 'operand', position }, { type })));
    builder.emit({ kind: 'result' }, { args: [(context.call(closureOf(capture), operands) as Scalar).value] });
  }).builder.finish();
}

/** Makes passes until one learns nothing new. Each stale one has widened some variable, which cannot go on for ever. */
function settle(target: Target, pass: (context: Context) => void): Context {
  const variables = new Map<string, Shape>();
  for (;;) {
    const context = new Context(target, variables, { evaluate, execute, call });
    try {
      pass(context);
    } catch (error) {
      // After a stale value, a refusal may be about code that the next pass sees differently.
      if (!context.stale) throw error;
    }
    if (!context.stale) return context;
  }
}

function argumentFor(context: Context, binding: Binding, mix?: Mix): KernelValue {
  if (binding.mode !== 'value') return { kind: 'buffer', binding, mix };
  const index = context.builder.constant('i32', 0);
  return readReference(context, {
    kind: 'reference',
    binding,
    node: binding.layout.root,
    index,
    createdAt: Infinity,
    mix,
  });
}

function positionOf(context: Context, launch: KernelSource['launch'], dimensions: number): KernelValue {
  const { builder } = context;
  const read = (name: LaunchValue): Value => builder.emit({ kind: 'launch', name }, { type: 'i32' });
  const nested = (outer: Value, size: LaunchValue, inner: LaunchValue): Value =>
    builder.operation('add', builder.operation('multiply', outer, read(size)), read(inner));
  if (launch === 'element')
    context.own = {
      dimensions,
      index: dimensions === 1 ? read('x') : nested(nested(read('z'), 'sizeY', 'y'), 'sizeX', 'x'),
    };
  if (dimensions === 1) return scalar(read('x'));
  const axes = (['x', 'y', 'z'] as const).slice(0, dimensions);
  return context.along('position', () =>
    createAggregate(
      context,
      Object.prototype,
      axes.map((axis) => [axis, scalar(read(axis))]),
    ),
  );
}

function requireFresh(captured: Context['captured']): void {
  for (const [read, { value, location }] of captured) {
    if (Object.is(read(), value)) continue;
    throw new KernelError(
      location,
      'this captured value has changed since the kernel was compiled',
      'Pass it as an argument.',
    );
  }
}
