/**
 * Sorts points along a Hilbert curve, and finds the *depth* of each: how many times space is halved before it parts
 * from the point before. A *run* is a row of points that no halving has parted yet. A *pass* cuts a cube around each
 * run's first point into cells. One is enough unless a far point has crowded the rest into a few cells.
 */

import { any, inOut, input, type KernelArguments, max, output } from '../../data/access.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { bool, i32, real, struct, type Value } from '../../data/schema.ts';
import { type Vec3, vec3 } from '../../data/vector.ts';
import { kernel } from '../../program/kernel.ts';
import { type Program, repeat, sequence, when } from '../../program/program.ts';
import { Morton } from '../morton.ts';
import { compactIndices } from '../steps/compact.ts';
import { radixSort } from '../steps/radix-sort.ts';
import { scan } from '../steps/scan.ts';
import type { Workspace } from '../steps/workspace.ts';
import { CELL_BITS, hilbertCode } from './hilbert.ts';

/** The kernels are typed for any struct as if it were this one. */
const AnyPoint = struct({ position: vec3 });
export type PointSchema = typeof AnyPoint;
export type Point = Value<PointSchema>;

export interface Geometry {
  readonly Point: PointSchema;
  /** Half of the vector from `b` to `a`, which cannot overflow. It has two or three components. */
  readonly halfway: (a: never, b: never) => Vec3;
}

/** The depth of the first point. The list of depths has this many spare entries of it at each end. */
export const EDGE = -1;
export const MARGIN = 32;

/** From this depth on, a run is halved by index. */
const TIED = 1 << 20;

/** A run of more points than this gets another pass, unless they coincide. */
const CROWD = 64;

/** A GPU pays even for a pass that it skips. */
const MOST_PASSES = { cpu: 32, gpu: 3 };

export function ordering({ Point, halfway }: Geometry) {
  const Runs = { points: input(Point), runs: input(i32), heads: input(i32), runCount: input(i32) };
  const offsetOf = (k: number, { points, runs, heads, runCount }: KernelArguments<typeof Runs>): number[] => {
    'use kernel';
    const from = (head: number): Vec3 => halfway(points[k] as never, points[head] as never);
    const offset = runCount[0] === 1 ? from(0) : from(heads[runs[k] - 1]);
    return 'z' in (offset as object) ? [offset.x, offset.y, offset.z] : [offset.x, offset.y];
  };

  const begin = kernel({ depths: output(i32), count: i32 }, (at, { depths, count }) => {
    'use kernel';
    const k = at - MARGIN;
    depths[at] = k > 0 && k < count ? TIED + Math.clz32(k ^ (k - 1)) : EDGE;
  });

  const advance = kernel({ pass: inOut(i32), runCount: inOut(i32), first: bool }, (k, { pass, runCount, first }) => {
    'use kernel';
    pass[k] = first ? 0 : pass[k] + 1;
    if (first) runCount[k] = 1;
  });

  const measure = kernel({ ...Runs, reach: max(real) }, (k, args) => {
    'use kernel';
    args.reach.add(Math.max(...offsetOf(k, args).map((part) => Math.abs(part))));
  });

  /** A key is the run's number, and then as much of the code as there is room for. */
  const encode = kernel({ ...Runs, reach: input(real), keys: output(Morton) }, (k, args) => {
    'use kernel';
    const [offset, reach, runCount] = [offsetOf(k, args), args.reach[0], args.runCount[0]];
    const middle = 1 << (CELL_BITS[offset.length as 2 | 3] - 1);
    const cellOf = (part: number): number => Math.floor((reach > 0 ? part / reach : 0) * (middle - 2) + 0.5) | 0;
    const { high, low } = hilbertCode(offset.map((part) => middle + cellOf(part)));
    const shift = 32 - Math.clz32(runCount - 1);
    const run = runCount === 1 ? 0 : args.runs[k] - 1;
    args.keys[k] = {
      high: (run << (31 - shift)) | (high >>> shift),
      low: ((high << 1) << (31 - shift)) | (low >>> shift),
    };
  });

  const part = kernel(
    { points: input(Point), keys: input(Morton), pass: input(i32), depths: inOut(i32), crowded: any() },
    (at, { points, keys, pass, depths, crowded }) => {
      'use kernel';
      const k = at - MARGIN;
      if (depths[at] < TIED) return;
      const [high, low] = [keys[k].high ^ keys[k - 1].high, keys[k].low ^ keys[k - 1].low];
      if ((high | low) !== 0) {
        depths[at] = 64 * pass[0] + (high !== 0 ? Math.clz32(high) : 32 + Math.clz32(low));
        return;
      }
      if (k < CROWD || keys[k].low !== keys[k - CROWD].low || keys[k].high !== keys[k - CROWD].high) return;
      const apart = halfway(points[k] as never, points[k - 1] as never);
      crowded.add(apart.abs().sum() > 0);
    },
  );

  const markRuns = kernel({ depths: input(i32), runs: output(i32) }, (k, { depths, runs }) => {
    'use kernel';
    runs[k] = depths[MARGIN + k] < TIED ? 1 : 0;
  });

  /** Sorts the first `space.most` points in place. `spare` is as long, and holds nothing before or after. */
  return (
    space: Workspace,
    points: DeviceBuffer<PointSchema>,
    spare: DeviceBuffer<typeof i32>,
  ): { depths: DeviceBuffer<typeof i32>; sort: Program } => {
    const { most: count, buffer: allocate } = space;
    const all = {
      count,
      points,
      runs: spare,
      depths: allocate(i32, count + 2 * MARGIN),
      keys: allocate(Morton, count),
      heads: allocate(i32, count),
      runCount: allocate(i32, 1),
      pass: allocate(i32, 1),
      reach: allocate(real, 1),
      crowded: allocate(bool, 1),
    };
    const byKeys = radixSort(all.keys, { values: points, bits: 63, allocate });
    const pass = (first: boolean): Program =>
      sequence(
        advance.over(1, { ...all, first }),
        measure.over(count, all),
        encode.over(count, all),
        byKeys,
        part.over(MARGIN + count, all),
      );
    const again = sequence(
      markRuns.over(count, all),
      compactIndices(spare, all.heads, { total: all.runCount, allocate }),
      scan(spare, spare, { inclusive: true, allocate }),
      pass(false),
    );
    const passes = space.device.kind === 'webgpu' ? MOST_PASSES.gpu : MOST_PASSES.cpu;
    const rest = count > CROWD ? repeat(passes - 1, when(all.crowded, again)) : sequence();
    return { depths: all.depths, sort: sequence(begin.over(all.depths.length, all), pass(true), rest) };
  };
}
