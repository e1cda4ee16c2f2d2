/**
 * The *grid* cuts each span into cells no narrower than the *reach*: the cutoff and the skin together. Particles are
 * sorted into *buckets*. A full box has one for each cell. In open or sparse space the cells are hashed, so that memory
 * follows the particles, and a bucket may hold several cells.
 *
 * A *place* is the 32 bits of a position that tell near particles apart. It wraps every 8 to 16 cells, so the difference
 * of two is their separation, exactly, and to the same digits in a box of any size.
 */

import { array, i32, real, struct, type Value } from '../../../data/schema.ts';
import type { Vec3 } from '../../../data/vector.ts';
import { AXES } from '../../../tiles/space.ts';
import { type ByAxis, byAxis, type Fixed, shifted, TURN, threeOf, vectorBy } from './fixed.ts';
import type { Range } from './ruler.ts';

/** An array, and so side by side in memory: a neighbour's place is one fetch. */
export const Place = array(i32, 3);

export const Cell = threeOf(i32);

type Cell = ByAxis<number>;

export const Grid = struct({
  axes: threeOf(
    struct({
      cells: i32,
      /** In pairs of ticks. The last cell takes what is left over. */
      cellWidth: i32,
      /** What a step of one cell adds to the bucket. */
      pitch: i32,
      /** A position times 2 to this power has its place as its high word. */
      zoom: i32,
      placeTick: real,
      /** How many images to each side of the nearest can be within the cutoff. */
      images: i32,
      span: real,
    }),
  ),
  mask: i32,
});

export type Grid = Value<typeof Grid>;

/** The margin of the lists, in cutoffs. A liquid rebuilds every 10 steps. */
export const SKIN = 0.15;

/** Powers of the plastic number's inverse spread the rows of any block of cells evenly (Roberts, 2018). */
const HASH_PITCHES = [0, 0.7548776662466927, 0.5698402909980532];

/** How many buckets there are, and whether they are hashed. Widening a range changes neither. */
export interface Buckets {
  readonly count: number;
  readonly hashed: boolean;
}

export function bucketsFor(ranges: ByAxis<Range>, cutoff: number, particles: number): Buckets {
  if (cutoff === 0) return { count: 1, hashed: false };
  const cells = AXES.reduce((count, axis) => count * cellsAlong(ranges[axis], cutoff).cells, 1);
  const most = 2 ** Math.ceil(Math.log2(Math.max(particles, 64)));
  const hashed = cells > most || AXES.some((axis) => ranges[axis].open);
  return { count: hashed ? most : cells, hashed };
}

export function gridOf(ranges: ByAxis<Range>, cutoff: number, { count, hashed }: Buckets): Grid {
  let cellsBefore = 1;
  const axes = byAxis((axis, index) => {
    const { span } = ranges[axis];
    const { cells, cellWidth } = cellsAlong(ranges[axis], cutoff);
    const zoom = Math.max(0, Math.floor(Math.log2(cells / 8)));
    const pitch = hashed || cutoff === 0 ? Math.floor(count * HASH_PITCHES[index]) | 1 : cellsBefore;
    cellsBefore *= cells;
    const images = Math.max(0, Math.ceil(cutoff / span - 0.5));
    return { cells, cellWidth, pitch, zoom, placeTick: span / TURN / 2 ** zoom, images, span };
  });
  return { axes, mask: hashed ? count - 1 : -1 };
}

export function placeOf(position: ByAxis<Fixed>, { axes }: Grid): number[] {
  'use kernel';
  const { x, y, z } = byAxis((axis) => shifted(position[axis], axes[axis].zoom).high);
  return [x, y, z];
}

/** To the nearest image. */
export function separationOf(a: readonly number[], b: readonly number[], { axes }: Grid): Vec3 {
  'use kernel';
  return vectorBy((axis, k) => ((a[k] - b[k]) | 0) * axes[axis].placeTick);
}

export function cellOf(position: ByAxis<Fixed>, { axes }: Grid): Cell {
  'use kernel';
  return byAxis((axis) =>
    Math.min(Math.floor(((position[axis].high >>> 1) | 0) / axes[axis].cellWidth), axes[axis].cells - 1),
  );
}

export function bucketOf({ x, y, z }: Cell, { axes, mask }: Grid): number {
  'use kernel';
  return (x + Math.imul(y, axes.y.pitch) + Math.imul(z, axes.z.pitch)) & mask;
}

export function sameCell(a: Cell, b: Cell): boolean {
  'use kernel';
  return ((a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z)) === 0;
}

/** Visits each cell that touches `home`, once and in a fixed order, but no more than `most` along an axis. */
export function forCellsAround(home: Cell, { axes }: Grid, most: number, visit: (cell: Cell) => void): void {
  'use kernel';
  const counts = byAxis((axis) => Math.min(axes[axis].cells, most));
  const wrapped = (cell: number, cells: number): number => (cell < 0 ? cells - 1 : cell === cells ? 0 : cell);
  for (let z = 0; z < counts.z; z++) {
    for (let y = 0; y < counts.y; y++) {
      for (let x = 0; x < counts.x; x++) {
        const offset = { x, y, z };
        visit(byAxis((axis) => wrapped(home[axis] + offset[axis] - 1, axes[axis].cells)));
      }
    }
  }
}

function cellsAlong({ span }: Range, cutoff: number): { cells: number; cellWidth: number } {
  const pairs = TURN / 2;
  const narrowest = Math.max(2, Math.ceil(((1 + SKIN) * cutoff * pairs) / span));
  const cellWidth = Math.min(pairs - 1, Math.floor(pairs / Math.max(1, Math.floor(pairs / narrowest))));
  return { cells: Math.floor(pairs / cellWidth), cellWidth };
}
