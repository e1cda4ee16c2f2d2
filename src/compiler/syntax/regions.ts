/** Builds the IR's control flow, and keeps track of what is conditional. */

import { createLabel } from '../builder.ts';
import type { Instruction, Value } from '../ir.ts';
import { merge } from './cells.ts';
import { type Arm, type Context, type Region, Unreachable } from './context.ts';
import type { KernelValue } from './values.ts';

/** Builds in a region's own scope, and leaves it to the caller to emit. `result` is undefined if the end is not reached. */
export function inRegion<T>(
  context: Context,
  kind: Region['kind'],
  build: (region: Region) => T,
): { region: Region; result: T | undefined } {
  const { builder, regions } = context;
  const region: Region = {
    kind,
    openedAt: context.now(),
    scope: builder.nest(),
    label: createLabel(),
    conditional: kind !== 'block',
  };
  regions.push(region);
  const result = builder.within(region.scope, () => context.reaches(() => build(region)));
  regions.pop();
  return { region, result };
}

/** Notes that control leaves for the end of `target` from here. */
export function noteBreak(context: Context, target: Region): void {
  target.brokenAt = context.now();
  for (const region of context.regions.slice(context.regions.indexOf(target))) region.conditional = true;
}

export function emitBreak(context: Context, target: Region): void {
  noteBreak(context, target);
  context.builder.emit({ kind: 'break', label: target.label });
}

/** Emits a `block` region. What comes before its first break stays outside, where later code can see its values. */
export function emitBlock({ builder }: Context, { scope, label, brokenAt }: Region): void {
  if (!brokenAt) {
    builder.splice(scope);
    return;
  }
  const leaves = (instruction: Instruction): boolean =>
    instruction.kind === 'break' ? instruction.label === label : instruction.bodies.some((body) => body.some(leaves));
  const firstBreak = scope.block.findIndex(leaves);
  builder.splice({ ...scope, block: scope.block.slice(0, firstBreak), known: new Map() });
  builder.emit({ kind: 'block', label }, { bodies: [scope.block.slice(firstBreak)] });
}

/** A block that `break` can leave. Gives whether control reaches what follows it. */
export function lowerBlock(context: Context, build: (region: Region) => boolean): boolean {
  const { region, result } = inRegion(context, 'block', build);
  emitBlock(context, region);
  return result === true || region.brokenAt !== undefined;
}

export function lowerLoop(context: Context, build: (region: Region) => void): boolean {
  const { region } = inRegion(context, 'loop', build);
  context.builder.emit({ kind: 'loop', label: region.label }, { bodies: [region.scope.block] });
  // A stale pass may have taken the counter for a constant. Going on saves a pass for each later loop.
  return region.brokenAt !== undefined || context.stale;
}

/** Runs `body` for each index below `count`, which a function gives anew in each turn. Gives whether control reaches its end. */
export function countTo(
  context: Context,
  count: Value | (() => Value),
  body: (index: Value, exit: Region) => boolean,
): boolean {
  const { builder } = context;
  const counter = builder.declare(builder.constant('i32', 0));
  return lowerLoop(context, (exit) => {
    const index = builder.get(counter);
    leaveUnless(context, builder.operation('less', index, typeof count === 'function' ? count() : count), exit);
    if (!body(index, exit)) return;
    builder.set(counter, builder.operation('add', index, 1));
    builder.emit({ kind: 'poll' });
  });
}

/** Gives whether control reaches what follows. */
export function leaveUnless(context: Context, condition: Value | boolean, exit: Region): boolean {
  const leave = (): boolean => {
    emitBreak(context, exit);
    return false;
  };
  return lowerIf(context, condition, () => true, leave);
}

/** An `if` statement. Gives whether control reaches what follows it. */
export function lowerIf(
  context: Context,
  condition: Value | boolean,
  then: () => boolean,
  otherwise: () => boolean = () => true,
): boolean {
  if (typeof condition === 'boolean') return condition ? then() : otherwise();
  const arms = [then, otherwise].map((build) => inRegion(context, 'branch', build));
  context.builder.emit({ kind: 'if' }, { args: [condition], bodies: arms.map(({ region }) => region.scope.block) });
  return arms.some(({ result }) => result);
}

/** `condition ? then() : otherwise()`. With `skips`, an arm that no lane takes is jumped over, however short it is. */
export function lowerChoice(
  context: Context,
  condition: Value | boolean,
  then: () => KernelValue,
  otherwise: () => KernelValue,
  skips = false,
): KernelValue {
  if (typeof condition === 'boolean') return condition ? then() : otherwise();
  const since = context.now();
  const built = [then, otherwise].map((build) => inRegion(context, 'branch', build));
  const arms = built.flatMap(({ region, result }): Arm[] => (result ? [{ scope: region.scope, value: result }] : []));
  const read = arms.length > 0 ? merge(context, arms, since) : undefined;
  context.builder.emit(
    { kind: 'if', skips },
    { args: [condition], bodies: built.map(({ region }) => region.scope.block) },
  );
  if (!read) throw new Unreachable();
  return read();
}
