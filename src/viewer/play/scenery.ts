/**
 * The *scenery* is the shapes that a view draws among the particles. They are contoured within a *region*, which the
 * first picture fixes, and again when one changes. One that moves as a body is carried along between contours.
 */

import { fingerprintOf } from '../../data/image.ts';
import { type Vec3, vec3 } from '../../data/vector.ts';
import type { Device } from '../../devices/device.ts';
import type { Triple } from '../../formats/frame.ts';
import { contour, type Mesh } from '../../geometry/filters/contour.ts';
import type { ImplicitFunction } from '../../geometry/implicit-function.ts';
import { Box } from '../../geometry/shapes/flat.ts';
import { canMove } from '../../geometry/shapes/motion.ts';
import { localTo, Moving, type Pose } from '../../geometry/shapes/rigid.ts';
import { type Bounds, type Placing, type Surface, VERTEX_WIDTH } from '../feed.ts';
import type { Extent } from '../options.ts';
import { boundsOf, type Placement } from './placement.ts';
import { surfaceOf } from './surface.ts';

/** Points in the grid of a shape that is at rest, and of one that moves. */
const [STILL_POINTS, MOVING_POINTS] = [1e6, 2e5];
/** The js device takes microseconds for a point. */
const SLOW_POINTS = 3e4;
const MOST_POINTS_ALONG = 256;
/** Of the region's longest side. A wall often lies on a side of the box, where a grid that ended would miss it. */
const MARGIN = 0.025;
/** With no box, shapes are looked for this many times the particles' extent away from them. */
const SEARCH_REACH = 2;
/** Of the region's longest side. */
const MOST_CARRIED = 0.3;
const RIM_STRIDE = 7;
const AXES = ['x', 'y', 'z'] as const;

/** A shape as it was last contoured. */
interface Piece {
  /** Changes when that must be done again. */
  readonly state: string;
  readonly surface: Surface;
  /** In view coordinates. An empty surface has none. */
  readonly bounds: Bounds | undefined;
  /** Where it was then, if it moves as one body. */
  readonly pose: Pose | undefined;
  /** Some of the points at which the region cuts it off. */
  readonly rim: readonly Vec3[];
}

export interface ShapePicture extends Pick<Piece, 'surface' | 'bounds'> {
  readonly placing: Placing;
}

export class Scenery {
  private readonly device: Device;
  private readonly placement: Placement;
  private region: Extent | undefined;
  private readonly pieces = new WeakMap<ImplicitFunction, Piece>();

  constructor(device: Device, placement: Placement, region: Extent | undefined) {
    this.device = device;
    this.placement = placement;
    this.region = region;
  }

  /** A surface stays the same object for as long as it serves. `bounds` hold the particles and any box. */
  async look(
    shapes: readonly ImplicitFunction[],
    time: number,
    bounds: Bounds,
    hasBox: boolean,
  ): Promise<ShapePicture[]> {
    const own = { min: this.placement.toScene(bounds.low), max: this.placement.toScene(bounds.high) };
    this.region ??= await this.regionFor(shapes, time, own, hasBox);
    const pictures: ShapePicture[] = [];
    for (const shape of shapes) pictures.push(await this.pictureOf(shape, time, this.region));
    return pictures;
  }

  private async pictureOf(shape: ImplicitFunction, time: number, region: Extent): Promise<ShapePicture> {
    const { placement } = this;
    const pose = shape instanceof Moving ? shape.poseAt(time) : undefined;
    const deforms = canMove(shape instanceof Moving ? shape.shape : shape);
    const state = `${deforms ? time : ''} ${fingerprintOf(shape)}`;
    let piece = this.pieces.get(shape);
    if (piece?.state !== state || !canCarry(piece, pose, region)) {
      const mesh = await this.contour(shape, time, region, deforms || pose ? MOVING_POINTS : STILL_POINTS);
      const surface = surfaceOf(mesh, placement, (point) => (pose ? localTo(pose, point) : point));
      piece = { state, surface, pose, bounds: boundsOf(surface.vertices, VERTEX_WIDTH), rim: rimOf(mesh, region) };
      this.pieces.set(shape, piece);
    }
    const carry = carrierOf(piece, pose);
    const inView = (point: Triple<number>): Triple<number> => {
      const { x, y, z } = carry(placement.toScene(point));
      return placement.toView([x, y, z]);
    };
    const placing = [inView([0, 0, 0]), inView([1, 0, 0]), inView([0, 1, 0]), inView([0, 0, 1])] as const;
    return { surface: piece.surface, bounds: piece.bounds, placing };
  }

  /** With no box, the region grows to hold a shape along each axis on which that shape ends, as a drum does. */
  private async regionFor(
    shapes: readonly ImplicitFunction[],
    time: number,
    own: Extent,
    hasBox: boolean,
  ): Promise<Extent> {
    const [min, max] = [{ ...own.min }, { ...own.max }];
    const size = longestSide(own) || 1;
    const searched = widened(own, SEARCH_REACH * size);
    for (const shape of hasBox ? [] : shapes) {
      const found = boundsOf((await this.contour(shape, time, searched, MOVING_POINTS)).positions);
      if (!found) continue;
      for (const [index, axis] of AXES.entries()) {
        const [low, high] = [found.low[index], found.high[index]];
        const ends = low > searched.min[axis] + MARGIN * size && high < searched.max[axis] - MARGIN * size;
        // The coarse grid may have cut a corner off.
        const slack = (ends ? 2 : 6) * MARGIN * size;
        min[axis] = Math.min(min[axis], (ends ? low : own.min[axis]) - slack);
        max[axis] = Math.max(max[axis], (ends ? high : own.max[axis]) + slack);
      }
    }
    return widened({ min, max }, MARGIN * (longestSide({ min, max }) || 1));
  }

  private contour(shape: ImplicitFunction, time: number, region: Extent, points: number): Promise<Mesh> {
    const { x, y, z } = sidesOf(region);
    const budget = this.device.kind === 'js' ? SLOW_POINTS : points;
    const cell = Math.max(Math.cbrt((x * y * z) / budget), longestSide(region) / MOST_POINTS_ALONG);
    const along = (side: number): number => Math.max(2, Math.ceil(side / cell));
    return contour(this.device, shape, { ...region, size: [along(x), along(y), along(z)], time });
  }
}

/** Takes a point of a piece to where it is at another pose. */
function carrierOf({ pose: then }: Piece, now: Pose | undefined): (point: Vec3) => Vec3 {
  return (point) => (then && now ? now.turn.mul(localTo(then, point).sub(now.pivot)).add(now.center) : point);
}

/** A contour serves while its rim stays at the region's sides, and not so long that much may have come in from outside. */
function canCarry(piece: Piece, pose: Pose | undefined, region: Extent): boolean {
  const [carry, box, size] = [carrierOf(piece, pose), new Box(region), longestSide(region)];
  const { min, max } = box;
  const corners = [min, max, vec3(max.x, min.y, min.z), vec3(min.x, max.y, min.z), vec3(min.x, min.y, max.z)];
  return (
    corners.every((corner) => carry(corner).sub(corner).length() <= (piece.bounds ? MOST_CARRIED : MARGIN) * size) &&
    piece.rim.every((point) => Math.abs(box.distance(carry(point))) <= MARGIN * size)
  );
}

function rimOf({ positions }: Mesh, region: Extent): Vec3[] {
  const [box, slack] = [new Box(region), 1e-4 * longestSide(region)];
  const rim: Vec3[] = [];
  for (let at = 0; at < positions.length; at += 3 * RIM_STRIDE) {
    const point = vec3(positions[at], positions[at + 1], positions[at + 2]);
    if (box.distance(point) > -slack) rim.push(point);
  }
  return rim;
}

function sidesOf({ min, max }: Extent): Vec3 {
  return vec3(max.x, max.y, max.z).sub(min);
}

function longestSide(extent: Extent): number {
  const { x, y, z } = sidesOf(extent);
  return Math.max(x, y, z);
}

function widened({ min, max }: Extent, by: number): Extent {
  return { min: vec3(-by, -by, -by).add(min), max: vec3(by, by, by).add(max) };
}
