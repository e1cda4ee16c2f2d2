/** The compiled forms of the functions in `intrinsics.ts`. */

import { anyLane, forLanes, inSomeLane, maxLanes, reserve, sumLanes } from '../intrinsics.ts';
import type { Joiner, Variable } from '../ir.ts';
import type { Builtin } from './arrays.ts';
import { flatten, rebuild, shapeOf } from './cells.ts';
import type { Context } from './context.ts';
import { toBoolean, toInt32, toNumber } from './numbers.ts';
import { inRegion } from './regions.ts';
import { hasFlag, joinShapes } from './shapes.ts';
import { type KernelValue, known, scalar, UNDEFINED } from './values.ts';

/** Runs `body` for each index, and joins what it gives with `first`. */
function joinLanes(
  context: Context,
  count: KernelValue,
  first: KernelValue,
  joiner: Joiner,
  body: (index: KernelValue) => KernelValue,
): KernelValue {
  const { builder } = context;
  if (context.own || context.regions.some(({ kind }) => kind === 'lanes')) {
    context.refuse('this code already runs in lanes', 'Use a plain loop.');
  }
  const args = [builder.constant('i32', 0), toInt32(context, toNumber(context, count))];
  const { region, result = first } = inRegion(context, 'lanes', ({ label }) =>
    body(scalar(builder.emit({ kind: 'lane', label }, { type: 'i32' }))),
  );
  const shape = joinShapes(context, shapeOf(context, first), shapeOf(context, result));
  if (hasFlag(shape))
    context.refuse('the body gives no value on some path', 'Return 0 from a lane that has nothing to add.');
  const variables: Variable[] = flatten(context, first, shape).map((part) => builder.declare(part));
  builder.within(region.scope, () => {
    for (const [k, part] of flatten(context, result, shape).entries()) {
      builder.emit({ kind: 'accumulate', variable: variables[k], joiner }, { args: [part] });
    }
  });
  builder.emit({ kind: 'lanes', label: region.label, serial: region.serial }, { args, bodies: [region.scope.block] });
  return rebuild(
    context,
    shape,
    variables.map((variable) => builder.get(variable)),
    false,
  );
}

const joining =
  (joiner: Joiner): Builtin =>
  (context, [count, first, body]) =>
    joinLanes(context, count, first, joiner, (index) => context.call(body, [index]));

export const LANE_FUNCTIONS: ReadonlyMap<unknown, Builtin> = new Map<unknown, Builtin>([
  [sumLanes, joining('add')],
  [maxLanes, joining('max')],
  [
    forLanes,
    (context, [count, body]) =>
      joinLanes(context, count, UNDEFINED, 'add', (index) => {
        context.call(body, [index]);
        return UNDEFINED;
      }),
  ],
  [
    anyLane,
    (context, [count, body]) =>
      joinLanes(context, count, known(false), 'or', (index) => scalar(toBoolean(context, context.call(body, [index])))),
  ],
  [inSomeLane, (context, [condition]) => scalar(context.builder.operation('vote', toBoolean(context, condition)))],
  [
    reserve,
    (context, [array, length]) => {
      const grows = array.kind === 'buffer' && (array.binding.mode === 'local' || array.binding.mode === 'scratch');
      if (!grows || context.regions.some(({ kind }) => kind === 'lanes')) {
        return context.refuse(
          'reserve takes a local or scratch array, outside any lanes',
          'Other buffers keep their length, as do those that hold lists or raw bytes.',
        );
      }
      context.builder.emit(
        { kind: 'reserve', binding: array.binding },
        { args: [toInt32(context, toNumber(context, length))] },
      );
      return UNDEFINED;
    },
  ],
]);
