/** A *layout* is a space, and points in it to split it by. */
import fc from 'fast-check';
import { vec3 } from 'tilework';
import { partition } from '#src/tiles/partition';

/** Multiples of 1/16, so that sums are exact and points often fall on cuts. */
export const grid = (min: number, max: number) => fc.integer({ min: 16 * min, max: 16 * max }).map((k) => k / 16);
export const three = <T>(item: fc.Arbitrary<T>) => fc.tuple(item, item, item);

export const layouts = fc
  .record({
    origin: three(grid(-20, 20)),
    edges: three(grid(1, 12)),
    periodic: three(fc.boolean()),
    fractions: fc.array(three(fc.nat(15)), { maxLength: 40, size: 'max' }),
    tiles: fc.integer({ min: 1, max: 20 }),
  })
  .map(({ origin, edges, periodic, fractions, tiles }) => {
    const [low, high] = [0, 1].map((end) => {
      const [x, y, z] = origin.map((at, axis) => (periodic[axis] ? at + end * edges[axis] : (end - 0.5) * Infinity));
      return vec3(x, y, z);
    });
    const points = fractions.map((point) => point.map((k, axis) => origin[axis] + (edges[axis] * k) / 16));
    const periods = edges.map((edge, axis) => (periodic[axis] ? edge : 0));
    return { points, periods, tiles, split: partition({ low, high }, points.flat(), tiles) };
  });

type Region = Record<'low' | 'high', Record<'x' | 'y' | 'z', number>>;

export const holds = ({ low, high }: Region, point: number[]) =>
  (['x', 'y', 'z'] as const).every((name, axis) => low[name] <= point[axis] && point[axis] < high[name]);
