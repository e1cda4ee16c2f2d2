/** A *placement* takes the scene's coordinates to view coordinates and back. It is fixed by the first frame. */

import { type Vec3, vec3 } from '../../data/vector.ts';
import type { Box, Triple } from '../../formats/frame.ts';
import type { Region } from '../../tiles/space.ts';
import type { Bounds, Picture } from '../feed.ts';
import type { Extent } from '../options.ts';

const NEIGHBOUR_SAMPLES = 15;

export class Placement {
  /** A radius at which neighbours nearly touch, in the scene's units. */
  readonly radius: number;
  private readonly centre: Triple<number>;
  private readonly size: number;

  constructor(position: ArrayLike<number>, box: Box | undefined) {
    const { low, high } = withBox(boundsOf(position), box);
    this.centre = triple((axis) => (low[axis] + high[axis]) / 2);
    this.size = Math.max(...triple((axis) => high[axis] - low[axis])) || 1;
    this.radius = 0.45 * (neighbourDistance(position) ?? this.size / 10);
  }

  length(length: number): number {
    return length / this.size;
  }

  toScene(point: Triple<number>): Vec3 {
    return vec3(...triple((axis) => point[axis] * this.size + this.centre[axis]));
  }

  /** Writes each position to the first three of its four numbers in `particles`. */
  place(
    position: ArrayLike<number>,
    box: Box | undefined,
    particles: Float32Array,
  ): Pick<Picture, 'bounds' | 'flat' | 'box'> {
    const [x, y, z] = this.centre;
    const scale = 1 / this.size;
    for (let from = 0, to = 0; from < position.length; from += 3, to += 4) {
      particles[to] = (position[from] - x) * scale;
      particles[to + 1] = (position[from + 1] - y) * scale;
      particles[to + 2] = (position[from + 2] - z) * scale;
    }
    const own = boundsOf(position);
    const flat = own !== undefined && own.low[2] === own.high[2];
    const { low, high } = withBox(own, box);
    // A flat system's box is drawn as the outline of its plane, however deep it is.
    const inPlane = (point: Triple<number>, z: number): Triple<number> => (flat ? [point[0], point[1], z] : point);
    const level = own?.low[2] ?? 0;
    return {
      bounds: { low: this.toView(inPlane(low, level)), high: this.toView(inPlane(high, level)) },
      flat,
      box: box && {
        origin: this.toView(inPlane(box.origin, level)),
        vectors: triple((edge) => triple((axis) => inPlane(box.vectors[edge], 0)[axis] * scale)),
      },
    };
  }

  /** A tile in view coordinates, cut down to `bounds`, since it has no end along an open axis. */
  clip({ low, high }: Region, bounds: Bounds): Bounds {
    const inside = ({ x, y, z }: Vec3): Triple<number> => {
      const point = this.toView([x, y, z]);
      return triple((axis) => Math.min(Math.max(point[axis], bounds.low[axis]), bounds.high[axis]));
    };
    return { low: inside(low), high: inside(high) };
  }

  inView({ min, max }: Extent): Bounds {
    return { low: this.toView([min.x, min.y, min.z]), high: this.toView([max.x, max.y, max.z]) };
  }

  toView(point: Triple<number>): Triple<number> {
    return triple((axis) => (point[axis] - this.centre[axis]) / this.size);
  }
}

function triple<T>(of: (axis: number) => T): Triple<T> {
  return [of(0), of(1), of(2)];
}

/** Passes over what is not finite, which a simulation that has failed may hold. */
export function boundsOf(position: ArrayLike<number>, stride = 3): Bounds | undefined {
  let [x0, y0, z0, x1, y1, z1] = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
  for (let at = 0; at < position.length; at += stride) {
    const x = position[at];
    const y = position[at + 1];
    const z = position[at + 2];
    if (!Number.isFinite(x + y + z)) continue;
    if (x < x0) x0 = x;
    if (x > x1) x1 = x;
    if (y < y0) y0 = y;
    if (y > y1) y1 = y;
    if (z < z0) z0 = z;
    if (z > z1) z1 = z;
  }
  return x0 <= x1 ? { low: [x0, y0, z0], high: [x1, y1, z1] } : undefined;
}

export function joined(first: Bounds, second: Bounds = first): Bounds {
  return {
    low: triple((axis) => Math.min(first.low[axis], second.low[axis])),
    high: triple((axis) => Math.max(first.high[axis], second.high[axis])),
  };
}

function withBox(bounds: Bounds | undefined, box: Box | undefined): Bounds {
  if (!box) return bounds ?? { low: [0, 0, 0], high: [0, 0, 0] };
  const end = (pick: typeof Math.min, own: Triple<number> = box.origin): Triple<number> =>
    triple((axis) =>
      pick(
        own[axis],
        box.vectors.reduce((sum, edge) => sum + pick(0, edge[axis]), box.origin[axis]),
      ),
    );
  return { low: end(Math.min, bounds?.low), high: end(Math.max, bounds?.high) };
}

/** The median distance from a few particles to their nearest neighbours. Unlike a density, it suits clusters too. */
function neighbourDistance(position: ArrayLike<number>): number | undefined {
  const distances = Array.from({ length: NEIGHBOUR_SAMPLES }, (_, sample) => {
    const own = 3 * Math.floor(((sample + 0.5) / NEIGHBOUR_SAMPLES) * (position.length / 3));
    const [x, y, z] = triple((axis) => position[own + axis]);
    let least = Infinity;
    for (let at = 0; at < position.length; at += 3) {
      const squared = (position[at] - x) ** 2 + (position[at + 1] - y) ** 2 + (position[at + 2] - z) ** 2;
      if (squared > 0 && squared < least) least = squared;
    }
    return Math.sqrt(least);
  }).filter(Number.isFinite);
  return distances.sort((a, b) => a - b)[distances.length >> 1];
}
