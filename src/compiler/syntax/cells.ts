/**
 * Locals and the parts of objects. A cell that is assigned only in straight-line code just holds its latest value.
 * One that is assigned under a run-time condition needs variables, wide enough for all its assignments. That is found
 * out too late for the code before it, so it is noted and the front end starts again.
 */

import { Mat3 } from '../../data/matrix.ts';
import { Vector } from '../../data/vector.ts';
import { isFloat, type Value, type Variable } from '../ir.ts';
import { isTable, type Table } from './constants.ts';
import type { Arm, Context } from './context.ts';
import { irTypeOf, numberOf, numberTypeOf, toBoolean, toNumber, valueAs } from './numbers.ts';
import { hasFlag, joinShapes, type Shape, typesOf } from './shapes.ts';
import { assumeSet, isNullish, unsetOf } from './unset.ts';
import {
  type Aggregate,
  type Cell,
  isPlain,
  type KernelValue,
  kindOf,
  known,
  originalsOf,
  scalar,
  typeOf,
} from './values.ts';

export function createCell(context: Context, name: string, value: KernelValue): Cell {
  const key = context.key(name);
  const createdAt = context.now();
  if (!context.variables.has(key)) return { key, createdAt, held: value };
  const shape = widen(context, key, shapeOf(context, value), false);
  const variables = flatten(context, value, shape, createdAt).map((part) => context.builder.declare(part));
  return { key, createdAt, held: { kind: 'variables', shape, variables } };
}

export function readCell(context: Context, { held }: Cell): KernelValue {
  if (held.kind === 'variables') return readVariables(context, held.shape, held.variables, true);
  if (held.kind !== 'picked') return held;
  return pick(
    context,
    held.index,
    held.among.map((cell) => readCell(context, cell)),
  );
}

/** A `part` of an object can be seen after a break that has skipped this write, which a local's scope prevents. */
export function writeCell(context: Context, cell: Cell, value: KernelValue, part = false): void {
  const { held, key } = cell;
  if (held.kind === 'picked') {
    for (const [k, one] of held.among.entries()) {
      const chosen = context.builder.operation('equal', held.index, k);
      writeCell(context, one, choose(context, chosen, value, readCell(context, one)), part);
    }
    return;
  }
  const between = context.regions.filter((region) => region.openedAt > cell.createdAt);
  if (between.some((region) => region.kind === 'lanes')) {
    context.refuse(
      'lanes run side by side, so they cannot assign to what is declared outside them',
      'Return the value from sumLanes, maxLanes or anyLane.',
    );
  }
  if (held.kind === 'variables') {
    if (widen(context, key, shapeOf(context, value), true) !== held.shape) return;
    for (const [k, part] of flatten(context, value, held.shape).entries()) context.builder.set(held.variables[k], part);
    return;
  }
  const skippable = part && context.regions.some(({ brokenAt = 0 }) => brokenAt > cell.createdAt);
  if (skippable || between.some((region) => region.conditional)) {
    widen(context, key, joinShapes(context, shapeOf(context, held), shapeOf(context, value)), true);
  }
  backdate(value, cell.createdAt);
  cell.held = value;
}

export function createAggregate(
  context: Context,
  prototype: object,
  parts: Iterable<readonly [string, KernelValue]>,
): Aggregate {
  const cells = new Map(Array.from(parts, ([name, part]) => [name, createCell(context, name, part)]));
  return { kind: 'aggregate', prototype, cells, createdAt: context.now() };
}

export function createArray(context: Context, items: readonly KernelValue[]): Aggregate {
  return createAggregate(
    context,
    Array.prototype,
    items.map((item, k) => [String(k), item]),
  );
}

/** A captured vector or matrix becomes an aggregate of constants. Anything else stays a value of the host. */
export function fromHost(context: Context, value: unknown): KernelValue {
  if (!(value instanceof Vector || value instanceof Mat3)) return known(value);
  const parts = Object.entries(value).map(([name, part]) => [name, fromHost(context, part)] as const);
  return createAggregate(context, Object.getPrototypeOf(value), parts);
}

/**
 * The value of whichever arm ran, for use after the control flow that holds the arms, which began at `since`.
 * Call it before that control flow is emitted, and the function that it returns after.
 */
export function merge(context: Context, arms: readonly Arm[], since: number): () => KernelValue {
  const { builder } = context;
  const [{ value: first }] = arms;
  const isOlder = first.kind === 'static' || (first.kind === 'aggregate' && first.createdAt < since);
  const same = (other: KernelValue): boolean =>
    other === first || (other.kind === 'static' && first.kind === 'static' && Object.is(other.value, first.value));
  if (isOlder && arms.every(({ value }) => same(value))) return () => first;

  const shapes = arms.map(({ scope, value }) => builder.within(scope, () => shapeOf(context, value)));
  const shape = shapes.reduce((a, b) => joinShapes(context, a, b));
  const variables = typesOf(context, shape).map((type) => builder.declare(builder.constant(type, 0)));
  let aliased = false;
  for (const { scope, value } of arms) {
    builder.within(scope, () => {
      aliased ||= isAliased(value, since);
      for (const [k, part] of flatten(context, value, shape, since).entries()) builder.set(variables[k], part);
    });
  }
  return () => readVariables(context, shape, variables, aliased);
}

/** `condition ? a : b`, for values that have both been worked out. */
export function choose(context: Context, condition: Value, a: KernelValue, b: KernelValue): KernelValue {
  const shape = joinShapes(context, shapeOf(context, a), shapeOf(context, b));
  const [first, second] = [flatten(context, a, shape), flatten(context, b, shape)];
  const chosen = first.map((part, k) => context.builder.operation('select', condition, part, second[k]));
  return rebuild(context, shape, chosen, true);
}

/** The cell that stands for `among[index]`. */
export function pickedCell(index: Value, among: readonly Cell[]): Cell {
  return { key: '', createdAt: 0, held: { kind: 'picked', index, among } };
}

/** `items[index]`, for an index in range. An object is not copied, so that a write to it reaches the right one. */
export function pick(context: Context, index: Value, items: readonly KernelValue[]): KernelValue {
  const among = items.filter((item) => item.kind === 'aggregate').filter((item) => isPlain(item) && !item.unset);
  const names = ({ cells }: Aggregate): string => [...cells.keys()].join();
  if (among.length < items.length || among.some((item) => names(item) !== names(among[0]))) {
    return items.reduce((rest, item, k) => choose(context, context.builder.operation('equal', index, k), item, rest));
  }
  const partsNamed = (name: string): Cell[] => among.map(({ cells }) => cells.get(name) as Cell);
  const cells = new Map(Array.from(among[0].cells.keys(), (name) => [name, pickedCell(index, partsNamed(name))]));
  return { kind: 'aggregate', prototype: among[0].prototype, cells, createdAt: context.now(), among };
}

export function shapeOf(context: Context, given: KernelValue): Shape {
  const value = assumeSet(given);
  const common = { name: kindOf(value), unset: unsetOf(given) };
  if (value.kind === 'static' && isNullish(value))
    return { ...common, kind: 'unset', unset: { as: value.value as null } };
  const type = typeOf(value);
  if (type === 'boolean') return { ...common, kind: 'boolean' };
  if (type === 'number') return { ...common, kind: 'number', type: numberTypeOf(toNumber(context, value)) };
  if (value.kind === 'reference')
    return { ...common, kind: 'reference', binding: value.binding, node: value.node, mix: value.mix };
  if (value.kind === 'object') return { ...common, kind: 'object', schema: value.schema, mix: value.mix };
  if (isTable(value)) return { ...common, kind: 'fixed', value, open: () => shapeOf(context, partsOf(context, value)) };
  if (value.kind !== 'aggregate') return { ...common, kind: 'fixed', value };
  const parts = Array.from(
    value.cells,
    ([name, cell]) =>
      [name, cell.held.kind === 'variables' ? cell.held.shape : shapeOf(context, readCell(context, cell))] as const,
  );
  return { ...common, kind: 'aggregate', prototype: value.prototype, parts: new Map(parts) };
}

/** The IR values of a value, in a shape that holds it. An object made before `since` still has another name. */
export function flatten(context: Context, given: KernelValue, shape: Shape, since = Infinity): Value[] {
  const { builder } = context;
  if (hasFlag(shape)) {
    const flag = unsetOf(given)?.when ?? builder.constant('bool', isNullish(given));
    return [flag, ...flatten(context, assumeSet(given), { ...shape, unset: undefined }, since)];
  }
  if (given.kind === 'static' && isNullish(given)) {
    return typesOf(context, shape).map((type) => builder.constant(type, isFloat(type) ? Number(given.value) : 0));
  }
  const value = shape.kind === 'aggregate' && isTable(given) ? partsOf(context, given) : given;
  if (shape.kind === 'boolean') return [toBoolean(context, value)];
  if (shape.kind === 'number') return [valueAs(context, toNumber(context, value), irTypeOf(context, shape.type))];
  if (value.kind === 'reference') return [value.index, value.tile, value.base].filter((part) => part !== undefined);
  if (value.kind === 'object') return [value.tag, value.at];
  if (value.kind !== 'aggregate' || shape.kind !== 'aggregate') return [];
  for (const original of originalsOf(value)) {
    if (!isPlain(original) || original.createdAt >= since) continue;
    original.copied = true;
    const loop = context.regions.find((region) => region.kind === 'loop' && region.openedAt > original.createdAt);
    if (loop && (original.writtenAt ?? 0) > loop.openedAt) refuseAlias(context);
  }
  return [...shape.parts].flatMap(([name, part]) =>
    flatten(context, readCell(context, value.cells.get(name) as Cell), part, since),
  );
}

/** The reverse of `flatten`. It takes the values that it uses from the front of the array. */
export function rebuild(context: Context, shape: Shape, values: Value[], copied: boolean): KernelValue {
  const next = (): Value => values.shift() as Value;
  const unset = hasFlag(shape) ? { as: shape.unset?.as, when: next() } : undefined;
  switch (shape.kind) {
    case 'unset':
      return known(shape.unset?.as);
    case 'fixed':
      return shape.value;
    case 'boolean':
      return { ...scalar(next()), unset };
    case 'number':
      return { ...numberOf(next(), shape.type), unset };
    case 'reference': {
      const { binding, node, mix } = shape;
      const [index, tile] = [next(), binding.mode === 'incoming' ? next() : undefined];
      const base = binding === context.heap ? next() : undefined;
      return { kind: 'reference', binding, node, index, tile, base, mix, createdAt: context.now(), unset };
    }
    case 'object':
      return { kind: 'object', schema: shape.schema, tag: next(), at: next(), mix: shape.mix, certain: false, unset };
    case 'aggregate': {
      const parts = Array.from(
        shape.parts,
        ([name, part]) => [name, context.along(name, () => rebuild(context, part, values, copied))] as const,
      );
      return { ...createAggregate(context, shape.prototype, parts), copied, unset };
    }
  }
}

export function refuseAlias(context: Context): never {
  return context.refuse(
    'cannot change an object that a run-time choice may have given a second name',
    'Build a new object instead, as in best = { ...best, count: 1 }, or change its fields without reassigning it.',
  );
}

function readVariables(context: Context, shape: Shape, variables: readonly Variable[], copied: boolean): KernelValue {
  return rebuild(
    context,
    shape,
    variables.map((variable) => context.builder.get(variable)),
    copied,
  );
}

function partsOf(context: Context, { value }: Table): Aggregate {
  const parts = Object.entries(value).map(([name, part]) => [name, fromHost(context, part)] as const);
  return context.along('table', () => createAggregate(context, Object.getPrototypeOf(value), parts));
}

/** Whether a value holds an object with another name: one from before `since`, or one that it holds twice. */
function isAliased(value: Cell['held'], since: number, seen = new Set<Aggregate>()): boolean {
  if (value.kind === 'picked') return true;
  if (value.kind === 'static') return isTable(value);
  if (value.kind !== 'aggregate' || !isPlain(value)) return false;
  if (value.copied || value.createdAt < since || seen.has(value)) return true;
  seen.add(value);
  return [...value.cells.values()].some(({ held }) => isAliased(held, since, seen));
}

/** An object that an older cell holds can be named from as far out as that cell can, so it counts as that old. */
function backdate(value: Cell['held'], time: number): void {
  if (value.kind !== 'aggregate' || !isPlain(value) || value.createdAt <= time) return;
  value.createdAt = time;
  for (const { held } of value.cells.values()) backdate(held, time);
}

/** Notes that a cell needs variables for `shape` too. `late` means that its variables have been made already. */
function widen(context: Context, key: string, shape: Shape, late: boolean): Shape {
  const before = context.variables.get(key);
  const after = before ? joinShapes(context, before, shape) : shape;
  context.variables.set(key, after);
  if (late && after !== before) context.stale = true;
  return after;
}
