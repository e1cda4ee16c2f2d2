/** An octree over a buffer of points, which all the workers build together. Over `vec2`s it is a quadtree. */

import { input, output, scatter } from '../../data/access.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { type ArraySchema, i32, sameSchema, schemaName, struct, type Value } from '../../data/schema.ts';
import { vec2, vec3 } from '../../data/vector.ts';
import { bitsOfSingle, highWord, isSingle } from '../../math/bits.ts';
import { greater, lesser } from '../../math/extremes.ts';
import { kernel } from '../../program/kernel.ts';
import { type Program, sequence } from '../../program/program.ts';
import { countOf, EXTENT } from '../steps/blocks.ts';
import { bySchemas, type StepOptions, Workspace } from '../steps/workspace.ts';
import { ABSENT, Octree, Quadtree } from './entries.ts';
import { mostNodesFor, treeBuilder } from './nodes.ts';
import { MOST_NEIGHBOURS, searchAround } from './queries.ts';

export interface PointTree<S extends typeof Octree | typeof Quadtree> {
  /** For a kernel's `input(Octree)` or `input(Quadtree)`. It is an empty tree until `build` has run. */
  readonly buffer: DeviceBuffer<S>;
  /** Builds it anew, from the points as they are then. */
  readonly build: Program;
  /** Fills each point's row with the indices of the nearest other points, as `nearest` orders them. */
  neighbours(into: DeviceBuffer<ArraySchema<typeof i32>>): Program;
  dispose(): void;
}

const LEAF_SIZE = 16;

/**
 * It has room for whatever the points are. One that is not finite is left out.
 *
 * @example
 * const tree = octree(points);
 * await device.run(sequence(tree.build, search.over(count, { tree: tree.buffer, found })));
 */
export function octree(points: DeviceBuffer<typeof vec3>, options?: StepOptions): PointTree<typeof Octree> {
  return treeOver('octree', points, vec3, options);
}

export function quadtree(points: DeviceBuffer<typeof vec2>, options?: StepOptions): PointTree<typeof Quadtree> {
  return treeOver('quadtree', points as never, vec2 as never, options) as never;
}

function treeOver(
  name: string,
  given: DeviceBuffer<typeof vec3>,
  vector: typeof vec3,
  options: StepOptions = {},
): PointTree<typeof Octree> {
  const space = new Workspace(name, 'points', given, options, []);
  space.require('points', given, 0, vector);
  const { Entry, Point, load, grow, store } = kernelsFor(vector);
  const { most } = space;
  const [points, tree] = [space.buffer(Point, most), space.buffer(Entry, Math.max(most, mostNodesFor(most)))];
  const all = { ...space.extent(), given, points, tree };
  const { dispose, ...build } = space.step(load.over(most, all), grow(space, points, tree), store.over(most, all));
  const neighbours = (into: DeviceBuffer<ArraySchema<typeof i32>>): Program => {
    const { schema } = space.require('rows of neighbours', into, most);
    if (schema.kind !== 'array' || !sameSchema(schema.element, i32) || schema.length > MOST_NEIGHBOURS) {
      throw new TypeError(
        `${name}'s rows of neighbours must each be array(i32, k), with a k of at most ${MOST_NEIGHBOURS}, not ${schemaName(schema)}`,
      );
    }
    const { clear, search } = searchesFor(Entry, schema);
    return sequence(clear.over(most, { ...all, into }), search.over(most, { tree, into }));
  };
  return { buffer: tree, build: build as Program, neighbours, dispose };
}

const kernelsFor = bySchemas((vector: typeof vec3) => {
  const Entry = (sameSchema(vector, vec3) ? Octree : Quadtree) as typeof Octree;
  const [Point, Box] = [struct({ position: vector, index: i32 }), struct({ low: vector, high: vector, least: i32 })];
  type Point = Value<typeof Point>;
  type Box = Value<typeof Box>;
  return {
    Entry,
    Point,
    load: kernel({ ...EXTENT, given: input(vector), points: output(Point) }, (k, args) => {
      'use kernel';
      const present = k < countOf(args) && isFinitePoint(args.given[k]);
      args.points[k] = { position: args.given[k].map((part) => (present ? part : 0)), index: present ? k : ABSENT };
    }),
    grow: treeBuilder({
      Point: Point as never,
      Summary: Box,
      Node: Entry,
      leafSize: LEAF_SIZE,
      halfway(a: Point, b: Point) {
        'use kernel';
        return a.position.mul(0.5).sub(b.position.mul(0.5));
      },
      summaryOf({ position, index }: Point): Box {
        'use kernel';
        return { low: position, high: position, least: index };
      },
      merge(a: Box, b: Box): Box {
        'use kernel';
        return {
          low: a.low.combine(b.low, lesser),
          high: a.high.combine(b.high, greater),
          least: Math.min(a.least, b.least),
        };
      },
      describe(node: Value<typeof Entry>, { low, high, least }: Box) {
        'use kernel';
        [node.low, node.high, node.least] = [low, high, least];
      },
    }),
    store: kernel({ points: input(Point), tree: output(Entry) }, (k, { points, tree }) => {
      'use kernel';
      [tree[k].position, tree[k].index] = [points[k].position, points[k].index];
    }),
  };
});

const searchesFor = bySchemas((Entry: typeof Octree, Row: ArraySchema<typeof i32>) => ({
  /** A point that is left out has no neighbours. */
  clear: kernel({ ...EXTENT, given: input(Entry.fields.position), into: output(Row) }, (k, args) => {
    'use kernel';
    if (k < countOf(args) && !isFinitePoint(args.given[k]))
      for (let rank = 0; rank < Row.length; rank++) args.into[k][rank] = -1;
  }),
  search: kernel({ tree: input(Entry), into: scatter(Row) }, (k, { tree, into }) => {
    'use kernel';
    const { position, index } = tree[k];
    if (k >= tree[0].to || index === ABSENT) return;
    searchAround(tree, position, Row.length, k, true).forEach((neighbour, rank) => {
      into[index][rank] = neighbour.index;
    });
  }),
}));

/** It goes by the bits, since a GPU may assume that every float is finite. */
function isFinitePoint(point: Value<typeof vec3>): boolean {
  'use kernel';
  const isOdd = (part: number): boolean =>
    isSingle(part) ? (bitsOfSingle(part) & 0x7f800000) === 0x7f800000 : (highWord(part) & 0x7ff00000) === 0x7ff00000;
  return point.map((part) => Number(isOdd(part))).sum() === 0;
}
