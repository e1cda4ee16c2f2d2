/**
 * Splits space into tiles that hold about the same number of points: the leaves of a k-d tree. The split depends on
 * the points alone, never on the threads, so results do not either.
 */

import { nextTask } from '#threads';
import { vec3 } from '../data/vector.ts';
import { AXES, type Region } from './space.ts';

/** A branch of the tree. A child is the index of another cut, or `~tile` for a leaf. */
export interface Cut {
  readonly axis: number;
  readonly at: number;
  readonly below: number;
  readonly above: number;
}

export interface Partition {
  readonly space: Region;
  readonly regions: readonly Region[];
  /** The root is the last. One tile needs none. */
  readonly cuts: readonly Cut[];
}

/** Smaller tiles give more threads work, and larger ones spend less on halos. These bounds keep a tile in cache. */
const TILE_POINTS = { fewest: 1000, most: 4000 } as const;
const WANTED_TILES = 16;

/** Enough for the median to be within about 1% of the middle. */
const SAMPLE_SIZE = 8192;

/** A page's events get a turn after each cut through more points than this. */
const LONG_CUT = 100_000;

export function tileCountFor(points: number): number {
  const size = Math.min(Math.max(points / WANTED_TILES, TILE_POINTS.fewest), TILE_POINTS.most);
  return 2 ** Math.max(0, Math.round(Math.log2(points / size)));
}

/** `positions` are flat, and inside the space. `members` lists the points of each tile. */
export async function partition(
  space: Region,
  positions: ArrayLike<number>,
  tileCount: number,
): Promise<Partition & { members: Int32Array[] }> {
  const regions: Region[] = [];
  const members: Int32Array[] = [];
  const cuts: Cut[] = [];
  const divide = async (region: Region, points: Int32Array, tiles: number): Promise<number> => {
    const cut = tiles > 1 ? chooseCut(region, positions, points) : undefined;
    if (!cut) {
      members.push(points);
      return ~(regions.push(region) - 1);
    }
    const count = separate(positions, points, cut.axis, cut.at);
    if (points.length > LONG_CUT) await nextTask();
    const moved = (corner: Region['low']): Region['low'] =>
      vec3(...(AXES.map((name, axis) => (axis === cut.axis ? cut.at : corner[name])) as [number, number, number]));
    const below = await divide({ low: region.low, high: moved(region.high) }, points.subarray(0, count), tiles >> 1);
    const above = await divide(
      { low: moved(region.low), high: region.high },
      points.subarray(count),
      tiles - (tiles >> 1),
    );
    return cuts.push({ ...cut, below, above }) - 1;
  };
  await divide(
    space,
    new Int32Array(positions.length / 3).map((_, k) => k),
    tileCount,
  );
  return { space, regions, cuts, members };
}

function chooseCut(
  region: Region,
  positions: ArrayLike<number>,
  points: Int32Array,
): Pick<Cut, 'axis' | 'at'> | undefined {
  const samples = AXES.map((_, axis) => sampleOf(positions, points, axis));
  const extents = samples.map(extentOf);
  // Near ties go to the first axis, so that an even fluid gets a regular grid, in which a tile has the fewest peers.
  const axis = extents.findIndex((extent) => extent > 0.9 * Math.max(...extents));
  if (axis < 0) return undefined;
  const sample = samples[axis];
  const size = sample.length;
  const middle = (region.low[AXES[axis]] + region.high[AXES[axis]]) / 2;
  let below = 0;
  for (let k = 0; k < size; k++) if (sample[k] < middle) below++;
  if (below > Math.floor(0.44 * size) && below <= Math.floor(0.56 * size)) return { axis, at: middle };
  sample.sort();
  return { axis, at: Math.max(sample[size >> 1], sample.find((value) => value > sample[0]) as number) };
}

function sampleOf(positions: ArrayLike<number>, points: Int32Array, axis: number): Float64Array {
  const sample = new Float64Array(Math.min(points.length, SAMPLE_SIZE));
  for (let k = 0; k < sample.length; k++) {
    // Steps of the golden ratio spread the sample without falling in with the rows of a lattice.
    const turns = k * 0.6180339887498949;
    const pick = points.length <= SAMPLE_SIZE ? k : Math.floor((turns - Math.floor(turns)) * points.length);
    sample[k] = positions[3 * points[pick] + axis];
  }
  return sample;
}

function extentOf(sample: Float64Array): number {
  let [least, greatest] = [Infinity, -Infinity];
  for (let k = 0; k < sample.length; k++) {
    if (sample[k] < least) least = sample[k];
    if (sample[k] > greatest) greatest = sample[k];
  }
  return greatest - least;
}

/** Moves the points below the cut to the front, and counts them. */
function separate(positions: ArrayLike<number>, points: Int32Array, axis: number, at: number): number {
  let count = 0;
  for (let k = 0; k < points.length; k++) {
    const point = points[k];
    if (positions[3 * point + axis] >= at) continue;
    points[k] = points[count];
    points[count++] = point;
  }
  return count;
}
