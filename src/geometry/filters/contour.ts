/**
 * Turns a shape's surface into triangles, by marching cubes. A point of the grid *owns* the cube and the three edges that
 * start at it. Each edge that the surface crosses gets one vertex, which the cubes around it share.
 */

import * as v from 'valibot';
import { input, output, scatter } from '../../data/access.ts';
import { check, finite } from '../../data/options.ts';
import { i32, real, u32 } from '../../data/schema.ts';
import { type Vec3, vec3 } from '../../data/vector.ts';
import type { Device } from '../../devices/device.ts';
import { kernel } from '../../program/kernel.ts';
import { sequence } from '../../program/program.ts';
import { epsilon, unitAlong } from '../face.ts';
import { ImplicitFunction } from '../implicit-function.ts';
import { CASE_WIDTH, cubeCases } from './cube-cases.ts';
import { Grid, type GridOptions, gridEntries, gridOf, pointOf, valuesOn } from './sample.ts';
import { joinTime, splitTime, Time } from './time.ts';
import { countsToOffsets, inWorkspace, type Reals, readFlat } from './workspace.ts';

export interface ContourOptions extends GridOptions {
  /** The value on the surface. The default is 0. */
  readonly level?: number;
  /** Whether to add the parts of the grid's box that are inside the shape, so that the mesh has no rim. */
  readonly closed?: boolean;
}

export interface Mesh {
  /** x, y and z of each vertex in turn. */
  readonly positions: Reals;
  /** Each vertex's outward unit normal. */
  readonly normals: Reals;
  /** Three vertices for each triangle, anticlockwise from outside. */
  readonly indices: Uint32Array;
}

const MOST_REFINEMENTS = 24;

const Options = v.strictObject({ ...gridEntries(2), level: v.optional(finite, 0), closed: v.optional(v.boolean()) });

/**
 * The surface of a shape within a grid, as a mesh whose vertices lie on that surface.
 *
 * @example
 * const mesh = await contour(device, shape, { min: vec3(-2, -2, -2), max: vec3(2, 2, 2), size: [64, 64, 64] });
 */
export function contour(device: Device, shape: ImplicitFunction, options: ContourOptions): Promise<Mesh> {
  return inWorkspace(device, 'contour', async (space) => {
    const { buffer } = space;
    const { level, time, closed, ...extent } = check(Options, options, 'contour');
    const grid = gridOf(extent, closed ? 1 : 0, 'contour');
    const values = await valuesOn(space, shape, grid, time);
    const table = buffer(i32, cubeCases());
    const [cases, vertices, triangles] = [0, 1, 2].map(() => buffer(i32, values.length));
    await device.run(
      classify.over([grid.nx, grid.ny, grid.nz], { grid, level, values, table, cases, vertices, triangles }),
    );

    const edges = buffer(i32, await countsToOffsets(space, vertices));
    const indices = buffer(u32, 3 * (await countsToOffsets(space, triangles)));
    const [positions, normals] = [buffer(vec3, edges.length), buffer(vec3, edges.length)];
    await device.run(
      sequence(
        connect.over(values.length, { grid, table, cases, vertices, triangles, edges, indices }),
        place.over(edges.length, { shape, grid, level, time: splitTime(time), values, edges, positions, normals }),
      ),
    );
    return {
      positions: await readFlat(device, positions),
      normals: await readFlat(device, normals),
      indices: await indices.read(),
    };
  });
}

/** Past the grid's far sides a cube is flat: it has no triangles, and no edge that leaves the grid is crossed. */
const classify = kernel(
  {
    grid: Grid,
    level: real,
    values: input(real),
    table: input(i32),
    cases: output(i32),
    vertices: output(i32),
    triangles: output(i32),
  },
  ({ x, y, z }, { grid: { nx, ny, nz }, level, values, table, cases, vertices, triangles }) => {
    'use kernel';
    const own = (z * ny + y) * nx + x;
    const [dx, dy, dz] = [x + 1 < nx ? 1 : 0, y + 1 < ny ? nx : 0, z + 1 < nz ? nx * ny : 0];
    let inside = 0;
    for (const [corner, offset] of [0, dx, dy, dx + dy, dz, dx + dz, dy + dz, dx + dy + dz].entries())
      inside |= Number(values[own + offset] < level) << corner;
    cases[own] = inside;
    vertices[own] = crossingsBefore(inside, 3);
    triangles[own] = dx > 0 && dy > 0 && dz > 0 ? table[inside * CASE_WIDTH] : 0;
  },
);

const connect = kernel(
  {
    grid: Grid,
    table: input(i32),
    cases: input(i32),
    vertices: input(i32),
    triangles: input(i32),
    edges: scatter(i32),
    indices: scatter(u32),
  },
  (i, { grid, table, cases, vertices, triangles, edges, indices }) => {
    'use kernel';
    const inside = cases[i];
    if (inside === 0 || inside === 255) return;
    for (let axis = 0; axis < 3; axis++)
      if (isCrossed(inside, axis)) edges[vertices[i] + crossingsBefore(inside, axis)] = 3 * i + axis;
    const start = 3 * triangles[i];
    const end = i + 1 < triangles.length ? 3 * triangles[i + 1] : indices.length;
    for (let at = start; at < end; at++) {
      const edge = table[inside * CASE_WIDTH + 1 + at - start];
      const owner = i + offsetOf(grid, Math.floor(edge / 3));
      indices[at] = vertices[owner] + crossingsBefore(cases[owner], edge % 3);
    }
  },
);

const place = kernel(
  {
    shape: ImplicitFunction,
    grid: Grid,
    level: real,
    time: Time,
    values: input(real),
    edges: input(i32),
    positions: output(vec3),
    normals: output(vec3),
  },
  (i, { shape, grid, level, time, values, edges, positions, normals }) => {
    'use kernel';
    const [owner, axis] = [Math.floor(edges[i] / 3), edges[i] % 3];
    const row = Math.floor(owner / grid.nx);
    const index = vec3(owner % grid.nx, row % grid.ny, Math.floor(row / grid.ny));
    const unit = unitAlong(axis);
    const [from, to] = [pointOf(grid, index), pointOf(grid, index.add(unit))];
    const [low, high] = [values[owner] - level, values[owner + offsetOf(grid, 1 << axis)] - level];
    const moment = joinTime(time);
    const span = to.sub(from);
    let position = from;
    let gradient = vec3(0, 0, 0);
    // An edge of no length leads to the margin, and its vertex is on the box.
    if (span.dot(unit) > 0) {
      position = along(
        from,
        span,
        rootOf((part) => shape.valueAt(along(from, span, part), moment) - level, low, high),
      );
      gradient = shape.gradientAt(position, moment);
    }
    const largest = Math.max(Math.abs(gradient.x), Math.abs(gradient.y), Math.abs(gradient.z));
    positions[i] = position;
    normals[i] = largest > 0 && largest < Infinity ? gradient.div(largest).normalize() : unit.mul(low < 0 ? 1 : -1);
  },
);

/** A root between 0 and 1, by the Illinois method: false position, in which an end that stays has its value halved. */
function rootOf(valueAt: (part: number) => number, atZero: number, atOne: number): number {
  'use kernel';
  let kept = { part: real(0), value: atZero };
  let last = { part: real(1), value: atOne };
  for (let k = 0; k < MOST_REFINEMENTS && last.value !== 0; k++) {
    const share = last.value / (last.value - kept.value);
    const step = (kept.part - last.part) * (share > 0 && share <= 1 ? share : 0.5);
    const next = { part: last.part + step, value: valueAt(last.part + step) };
    kept = next.value < 0 === last.value < 0 ? { ...kept, value: kept.value / 2 } : last;
    last = next;
    if (Math.abs(step) < 64 * epsilon()) break;
  }
  return last.part;
}

function along(from: Vec3, span: Vec3, part: number): Vec3 {
  'use kernel';
  return from.add(span.mul(part));
}

function isCrossed(inside: number, axis: number): boolean {
  'use kernel';
  return ((inside ^ (inside >> (1 << axis))) & 1) === 1;
}

/** How many of a point's edges along lower axes are crossed. */
function crossingsBefore(inside: number, axis: number): number {
  'use kernel';
  return [0, 1, 2].reduce((count, lower) => count + Number(lower < axis && isCrossed(inside, lower)), 0);
}

function offsetOf({ nx, ny }: Grid, corner: number): number {
  'use kernel';
  return ((corner >> 2) * ny + ((corner >> 1) & 1)) * nx + (corner & 1);
}
