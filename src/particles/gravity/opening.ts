/**
 * When a walk must open a node. As in Barnes (1990), a *group* of bodies that are neighbours on the curve shares one
 * walk, and takes a node whole only if each of its bodies could. As in Salmon and Warren (1994), that depends on the
 * error that the node would add, here as a share of an estimate of the whole pull on the group.
 */

import { input, type KernelArguments } from '../../data/access.ts';
import { i32, real } from '../../data/schema.ts';
import { type Vec3, vec3 } from '../../data/vector.ts';
import { greater, lesser } from '../../math/extremes.ts';
import { between, Node, type Place, Source } from './moments.ts';
import { Scales } from './scales.ts';

export const GROUP = 32;

/** A node that gives this share of the pull is opened at an angle of theta. A lighter one may be up to twice as wide. */
const SHARE = 0.23;

/** The square of the widest angle. At 1, the expansion stops converging. */
const WIDEST = 0.98;

/** Bodies are softened by at least the root of this, so that one pulls on itself with 0 and not with NaN. */
export const LEAST_SQUARE = 2 ** -80;

const ZERO = vec3(0, 0, 0);

export const WALK = { sources: input(Source), nodes: input(Node), scales: input(Scales), total: i32, theta: real };
export type Walk = KernelArguments<typeof WALK>;

export interface Group {
  readonly first: number;
  readonly end: number;
  /** Of its box. */
  readonly middle: Place;
  readonly half: Vec3;
  /** The square of the softening length. */
  readonly softening: number;
}

/** Written out, so that its products fuse with its sums. */
export function dot(a: Vec3, b: Vec3, first = -0): number {
  'use kernel';
  return first + a.x * b.x + a.y * b.y + a.z * b.z;
}

export function groupAt(first: number, { sources, scales, total }: Walk): Group {
  'use kernel';
  const [end, corner] = [Math.min(first + GROUP, total), { ...sources[first] }];
  let [low, high] = [ZERO, ZERO];
  for (let k = first + 1; k < end; k++) {
    low = low.combine(between(sources[k], corner), lesser);
    high = high.combine(between(sources[k], corner), greater);
  }
  return {
    first,
    end,
    middle: { coarse: corner.coarse, fine: corner.fine.add(low.add(high).mul(0.5)) },
    // With an escaper in the group, rounding could else hide a node that touches the box.
    half: high.sub(low).mul(0.5 + 2 ** -20),
    softening: greater(scales[0].softening ** 2, LEAST_SQUARE),
  };
}

/** Gives the test of whether a node may stand in for its sources. */
export function farFrom(group: Group, walk: Walk): (node: Node) => boolean {
  'use kernel';
  const [{ sources, theta }, { middle, half, softening }] = [walk, group];
  const perSize = 1 / greater(lesser(4 * theta * theta, WIDEST), LEAST_SQUARE);
  const perRoughness = greater(SHARE * theta ** 3 * pullOn(group, walk), 2 ** -120) ** -0.4;
  return (node) => {
    const [bySize, byRoughness] = [node.size * perSize, node.roughness * perRoughness];
    // The greater of the two, and a margin that bounds the error beside a clump in a corner of the node.
    const needed = byRoughness + positivePart(bySize - 0.85 * byRoughness);
    const way = between(node, middle).abs().sub(half).map(positivePart);
    if (needed < dot(way, way, softening)) return true;
    // The box of a sparse group is mostly empty, and may hold a whole cluster.
    if (!(2 * needed < dot(half, half))) return false;
    for (let k = group.first; k < group.end; k++) {
      const gap = between(node, sources[k]);
      if (needed >= dot(gap, gap, softening)) return false;
    }
    return true;
  };
}

/**
 * A rough pull from the nodes that are passed by on the way down to the group. One counts for less the more it
 * surrounds the group, since its centre then says little, and too small an estimate costs only time.
 */
function pullOn({ first, end, middle, half, softening }: Group, { nodes }: Walk): number {
  'use kernel';
  let pull = ZERO;
  for (let down = nodes[0].down; down !== 0; ) {
    const side = first < nodes[down].to ? 0 : 1;
    const other = nodes[down + 1 - side];
    const gap = between(other, middle);
    const square = dot(gap, gap, dot(half, half, softening)) + other.diagonal.sum() / (3 * other.mass);
    const trust = other.from >= end || other.to <= first ? (dot(gap, gap) / square) ** 2 : 0;
    if (square < 2 ** 80) pull = pull.add(gap.mul((trust * other.mass) / square / Math.sqrt(square)));
    down = nodes[down + side].down;
  }
  // This is a vector's length on average, and has no square to overflow.
  return pull.abs().sum() / 1.5;
}

/** A choice between floats would be a branch in wasm, and often mispredicted. */
function positivePart(number: number): number {
  'use kernel';
  return 0.5 * (number + Math.abs(number));
}
