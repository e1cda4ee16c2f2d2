/**
 * Builds a tree over points. Each cube is split one axis at a time, and a split that parts nothing is left out, as in
 * Karras, "Maximizing parallelism in the construction of BVHs, octrees, and k-d trees" (2012). So a *node* is a range
 * of the sorted points, and has two children or is a *leaf*. It carries a *summary* of its points, such as their box.
 *
 * No node waits for another: each finds its range and its summary in a *pyramid*, whose level 0 has an entry for each
 * leaf, and each later level one for every 8 of the level before.
 */

import { input, type KernelArguments, output, scatter } from '../../data/access.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { i32, real, type Schema, struct, type Value } from '../../data/schema.ts';
import { kernel } from '../../program/kernel.ts';
import { type Program, sequence } from '../../program/program.ts';
import { Blocks, blockKernel } from '../steps/blocks.ts';
import { compactIndices } from '../steps/compact.ts';
import { Workspace } from '../steps/workspace.ts';
import { EDGE, type Geometry, MARGIN, ordering, type PointSchema } from './order.ts';

/**
 * Node 0 is the root. `down` is the first child, which the second follows, and is 0 in a leaf. `skip` is where a walk
 * goes on after this node's points, and is 0 at the end.
 */
export const LINKS = { from: i32, to: i32, down: i32, skip: i32 };
export type Links = Readonly<Record<keyof typeof LINKS, number>>;

export interface TreeKind<P, S extends Schema, N> extends Geometry {
  /** A node of more points than this is split. It is at most `MARGIN`. */
  readonly leafSize: number;
  readonly Summary: S;
  readonly Node: Schema;
  readonly summaryOf: (point: P) => Value<S>;
  readonly merge: (a: Value<S>, b: Value<S>) => Value<S>;
  /** Fills in all of a node but its links. */
  readonly describe: (node: N, summary: Value<S>) => void;
}

/** At most one leaf starts among this many points, which bounds the nodes. It only ever moves a few into a neighbour. */
const STRIDE = 4;

const FAN_BITS = 3;

/** The kernels are typed for any summary and any node as if they were these. */
const AnySummary = struct({ part: real });
const AnyNode = struct(LINKS);

export function mostNodesFor(count: number): number {
  return Math.max(1, 2 * Math.ceil(count / STRIDE) - 1);
}

/** What this gives sorts the first `space.most` points in place, and fills the nodes. */
export function treeBuilder<P, S extends Schema, N>(
  kind: TreeKind<P, S, N>,
): (space: Workspace, points: DeviceBuffer, nodes: DeviceBuffer) => Program {
  const { Point, leafSize, Summary, summaryOf, merge, describe } = kind as unknown as TreeKind<
    unknown,
    typeof AnySummary,
    unknown
  >;
  const Node = kind.Node as typeof AnyNode;
  const order = ordering(kind);
  /** `depth` is the least among its leaves' first points. */
  const Entry = struct({ depth: i32, summary: Summary });
  const Leaves = { firsts: input(i32), total: i32, count: input(i32) };

  const startOf = (leaf: number, { firsts, total, count }: KernelArguments<typeof Leaves>): number => {
    'use kernel';
    return leaf < count[0] ? firsts[leaf] : total;
  };

  const markLeaves = kernel({ depths: input(i32), marks: output(i32) }, (k, { depths, marks }) => {
    'use kernel';
    const deeper = (direction: number): number => {
      let [found, unbroken] = [0, true];
      for (let step = 1; step < leafSize; step++) {
        const other = depths[MARGIN + k + direction * step];
        unbroken &&= other > depths[MARGIN + k];
        found += unbroken ? 1 : 0;
      }
      return found;
    };
    const [before, after, place] = [deeper(-1), deeper(1), k & (STRIDE - 1)];
    const splits = before + after + 2 > leafSize && before >= place && after >= STRIDE - 1 - place;
    marks[k] = k === 0 || splits ? 1 : 0;
  });

  const summarise = blockKernel(
    { ...Leaves, points: input(Point), depths: input(i32), pyramid: scatter(Entry) },
    (block, args) => {
      'use kernel';
      const { points, depths, pyramid } = args;
      for (let leaf = block.from; leaf < block.to; leaf++) {
        const [from, to] = [startOf(leaf, args), startOf(leaf + 1, args)];
        let summary = summaryOf(points[from]);
        for (let k = from + 1; k < to; k++) summary = merge(summary, summaryOf(points[k]));
        pyramid[leaf] = { depth: depths[MARGIN + from], summary };
      }
    },
  );

  /** Its blocks are of leaves. The one in which an entry starts fills it. */
  const raise = blockKernel(
    { ...Leaves, pyramid: scatter(Entry), below: i32, above: i32, shift: i32 },
    (block, args) => {
      'use kernel';
      const { pyramid, below, above, shift } = args;
      const parts = ((args.count[0] - 1) >> (shift - FAN_BITS)) + 1;
      for (let entry = ((block.from - 1) >> shift) + 1; entry << shift < block.to; entry++) {
        const first = entry << FAN_BITS;
        let [depth, summary] = [pyramid[below + first].depth, { ...pyramid[below + first].summary }];
        for (let k = first + 1; k < Math.min(first + (1 << FAN_BITS), parts); k++) {
          depth = Math.min(depth, pyramid[below + k].depth);
          summary = merge(summary, pyramid[below + k].summary);
        }
        pyramid[above + entry] = { depth, summary };
      }
    },
  );

  /** The start of each leaf but the first splits one node, whose children are numbered after that leaf. */
  const link = blockKernel(
    { ...Leaves, pyramid: input(Entry), levels: input(i32), nodes: scatter(Node) },
    (block, args) => {
      'use kernel';
      const { pyramid, levels, nodes } = args;
      const count = args.count[0];
      const place = (first: number, end: number, down: number, summary: Value<typeof Summary>): void => {
        const isFirstChild = (end < count ? pyramid[end].depth : EDGE) > pyramid[first].depth;
        const node = nodes[isFirstChild ? 2 * end - 1 : 2 * first];
        [node.from, node.to] = [startOf(first, args), startOf(end, args)];
        [node.down, node.skip] = [down, end < count ? 2 * end : 0];
        describe(node, summary);
      };
      for (let leaf = block.from; leaf < block.to; leaf++) {
        const { depth } = pyramid[leaf];
        let summary = { ...pyramid[leaf].summary };
        place(leaf, leaf + 1, 0, summary);
        if (leaf === 0) continue;
        /** Takes in the leaves on one side that start deeper, in the longest strides that it can. */
        const extend = (from: number, forward: boolean): number => {
          let [at, highest] = [from, levels.length - 1];
          while (at < count && highest >= 0) {
            const level = Math.min(highest, Math.floor((31 - Math.clz32(at & -at)) / FAN_BITS));
            const entry = pyramid[levels[level] + (at >> (FAN_BITS * level)) - (forward ? 0 : 1)];
            if (entry.depth > depth) {
              summary = merge(summary, entry.summary);
              at += (forward ? 1 : -1) << (FAN_BITS * level);
            } else highest = level - 1;
          }
          return at;
        };
        const [first, end] = [extend(leaf, false) - 1, extend(leaf + 1, true)];
        place(first, end, 2 * leaf - 1, merge(summary, pyramid[first].summary));
      }
    },
  );

  return (space, points, nodes) => {
    const { most: total, buffer: allocate } = space;
    if (total === 0) return sequence();
    const [marks, count, firsts] = [total, 1, Math.ceil(total / STRIDE)].map((length) => allocate(i32, length));
    const { depths, sort } = order(space, points as DeviceBuffer<PointSchema>, marks);
    const starts = [0];
    for (let length = firsts.length; length > 1 << FAN_BITS; length = Math.ceil(length / (1 << FAN_BITS)))
      starts.push(starts[starts.length - 1] + length);
    const levels = allocate(i32, starts.length);
    void levels.write(starts);
    const pyramid = allocate(Entry, starts[starts.length - 1] + (1 << FAN_BITS));
    const all = { points, nodes, depths, marks, firsts, count, total, levels, pyramid };
    const leaves = new Workspace('octree', 'leaves', firsts, { count, allocate }, []);
    const blocks = (shift: number): Blocks => new Blocks(leaves, { cpu: 256 << shift, gpu: 1 << shift });
    return sequence(
      sort,
      markLeaves.over(total, all),
      compactIndices(marks, firsts, { total: count, allocate }),
      summarise(blocks(0), all),
      ...starts.slice(1).map((above, level) => {
        const shift = FAN_BITS * (level + 1);
        return raise(blocks(shift), { ...all, below: starts[level], above, shift });
      }),
      link(blocks(0), all),
    );
  };
}
