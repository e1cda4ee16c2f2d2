/** Finds the numbers and booleans among the forces' parameters, gives each a range, and reads and changes them. */

import type { Force } from '../../particles/forces/force.ts';
import type { Control, Range } from '../feed.ts';
import type { ViewOptions } from '../options.ts';

export interface BoundControl {
  readonly control: Control;
  get(): number | boolean;
  set(value: number | boolean): void;
}

type Tree = Record<string, unknown>;

interface Leaf {
  readonly path: readonly string[];
  readonly part: string;
  readonly value: number | boolean;
}

/** A larger table gets sliders only where it is given a range. */
const MOST_PARTS = 100;

export function controlsOf(forces: readonly Force[], sliders: ViewOptions['sliders'] = {}): BoundControl[] {
  const names = forces.flatMap(({ parameters }) => Object.keys(parameters));
  const ranges = new Map(Object.entries(sliders));
  const known = new Set(names);
  const controls = forces.flatMap(({ parameters }, force) =>
    Object.entries(parameters).flatMap(([name, value]) => {
      const isShared = names.indexOf(name) !== names.lastIndexOf(name);
      const parameter = isShared ? `forces[${force}].${name}` : name;
      known.add(parameter);
      const given = ranges.get(parameter) ?? ranges.get(name);
      const leaves = leavesOf(value, [name], '');
      if (given === false || (!given && leaves.length > MOST_PARTS)) return [];
      const range = given ?? rangeAround(leaves.map((leaf) => leaf.value).filter((part) => typeof part === 'number'));
      return leaves.map(({ path, part, value }) => ({
        control: { parameter, part, ...(typeof value === 'number' && { range }) },
        get: () => path.reduce<unknown>((tree, key) => (tree as Tree | undefined)?.[key], parameters) as typeof value,
        set: (next: number | boolean) => void replace(parameters as Tree, path, next),
      }));
    }),
  );
  const stray = [...ranges.keys()].find((name) => !known.has(name));
  if (stray !== undefined)
    throw new TypeError(`sliders: no force has a parameter '${stray}'; they have: ${[...known].join(', ') || 'none'}`);
  return controls;
}

function leavesOf(value: unknown, path: readonly string[], part: string): Leaf[] {
  if (typeof value === 'number' || typeof value === 'boolean') return [{ path, part, value }];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    leavesOf(item, [...path, key], part + (/^\d+$/.test(key) ? `[${key}]` : `.${key}`)),
  );
}

/** Out to about twice the largest size, on the sides of 0 that the values take. */
function rangeAround(values: readonly number[]): Range {
  const largest = Math.max(0, ...values.map(Math.abs).filter(Number.isFinite));
  if (largest === 0) return { min: -1, max: 1 };
  const end = Number((2 * largest).toPrecision(1));
  return { min: values.some((value) => value < 0) ? -end : 0, max: end };
}

/** Changes a tree in place, so that a user's own reference to a table stays good. A vector is frozen, and is copied. */
function replace(tree: Tree, [key, ...rest]: readonly string[], leaf: unknown): Tree {
  const value = rest.length > 0 ? replace(tree[key] as Tree, rest, leaf) : leaf;
  if (!Object.isFrozen(tree)) return Object.assign(tree, { [key]: value });
  const blank = Array.isArray(tree) ? [] : Object.create(Object.getPrototypeOf(tree));
  return Object.freeze(Object.assign(blank, tree, { [key]: value }));
}
