/** Grains that fill a region loosely, ready to fall. They lie near the sites of an fcc lattice, and none touches another. */

import * as v from 'valibot';
import { type Vec3, type Vec3Like, vec3 } from '../data/vector.ts';
import type { Frame } from '../formats/frame.ts';
import type { ImplicitFunction, Shape } from '../geometry/implicit-function.ts';
import { random } from '../math/random.ts';
import { AXES } from '../tiles/space.ts';
import { shape } from './forces/wall.ts';
import { check, point, positive, seed, wholeFrom } from './options.ts';

export interface FillOptions {
  /** The corners of the box that the grains lie in. It is the frame's box too, with open sides. */
  readonly min: Vec3Like;
  readonly max: Vec3Like;
  /** Grains lie wholly inside this shape. */
  readonly inside?: ImplicitFunction;
  /** Grains lie wholly outside these: the shapes of the walls, as a rule. */
  readonly outside?: readonly ImplicitFunction[];
  /** One radius, or the least and the greatest, between which they are drawn evenly. */
  readonly radius: number | readonly [number, number];
  /** Of the grains' material. */
  readonly density: number;
  /** How many to make, from the lowest z up. The default is as many as fit. */
  readonly count?: number;
  readonly seed?: number;
}

const Options = v.strictObject({
  min: point,
  max: point,
  inside: v.optional(shape),
  outside: v.optional(v.array(shape), []),
  radius: v.union([positive, v.strictTuple([positive, positive])], 'must be a number above 0, or two'),
  density: positive,
  count: v.optional(wholeFrom(1)),
  seed: v.optional(seed, 1),
});

/** The room that each site has, in the greatest radius. A grain strays by what it does not need. */
const ROOM = 1.1;

const MOST_SITES = 2e8;

/**
 * @example
 * fill({ min: vec3(-1, -1, 0), max: vec3(1, 1, 4), outside: [funnel], radius: [0.04, 0.06], density: 2500 });
 */
export function fill(options: FillOptions): Frame {
  const { min, max, inside, outside, radius, density, count, seed } = check(Options, options, 'fill');
  const [least, greatest] = [radius, radius].flat();
  if (least > greatest) throw new RangeError(`fill: the least radius comes first, and ${least} is above ${greatest}`);
  const flat = AXES.find((axis) => max[axis] <= min[axis]);
  if (flat) throw new RangeError(`fill: max.${flat} must be above min.${flat}`);
  const size = vec3(max.x, max.y, max.z).sub(min);
  const [positions, radii]: number[][] = [[], []];
  let draw = 0;
  for (const site of sitesIn(min, size, ROOM * greatest)) {
    const [x, y, z, share] = [0, 1, 2, 3].map((part) => random(seed, draw, part));
    draw++;
    const own = least + share * (greatest - least);
    const centre = site.add(
      vec3(x, y, z)
        .sub(0.5)
        .mul((2 * (ROOM * greatest - own)) / Math.sqrt(3)),
    );
    if (inside && !(inside.distance(centre) <= -own)) continue;
    if (!outside.every((solid: Shape) => solid.distance(centre) >= own)) continue;
    positions.push(centre.x, centre.y, centre.z);
    if (radii.push(own) === count) break;
  }
  if (radii.length < (count ?? 1))
    throw new RangeError(`fill: there is room for ${count ? `${radii.length} grains, not ${count}` : 'no grain'}`);
  return {
    count: radii.length,
    box: {
      origin: [min.x, min.y, min.z],
      vectors: [
        [size.x, 0, 0],
        [0, size.y, 0],
        [0, 0, size.z],
      ],
      periodic: [false, false, false],
    },
    fields: {
      position: Float64Array.from(positions),
      radius: Float64Array.from(radii),
      mass: Float64Array.from(radii, (own) => (4 / 3) * Math.PI * own ** 3 * density),
    },
  };
}

/** The centres of balls of radius `room` that fit the box, layer by layer. */
function* sitesIn(min: Vec3Like, size: Vec3, room: number): Generator<Vec3> {
  const spacing = Math.SQRT2 * room;
  const counts = size.map((edge) => Math.max(0, Math.floor((edge - 2 * room) / spacing) + 1));
  if (counts.x * counts.y * counts.z > 2 * MOST_SITES)
    throw new RangeError(`fill: the box would hold more than ${MOST_SITES} grains of this radius`);
  const first = size.sub(counts.sub(1).mul(spacing)).div(2).add(min);
  for (let z = 0; z < counts.z; z++) {
    for (let y = 0; y < counts.y; y++) {
      for (let x = (y + z) % 2; x < counts.x; x += 2) yield first.add(vec3(x, y, z).mul(spacing));
    }
  }
}
