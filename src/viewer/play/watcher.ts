/** A *watcher* is a player's end of one feed: what that view has asked to see, and the memory of its snapshots. */

import { type Coloring, type Picture, ROW, type Sample, type Snapshot, type Surface } from '../feed.ts';
import { colorParticles } from './coloring.ts';
import type { Placement } from './placement.ts';
import type { Reel } from './reel.ts';

export class Watcher {
  field: string;
  borders: boolean;
  /** Whether anything has changed since its last snapshot. */
  stale = true;
  /** Answers the pull that is waiting. */
  deliver: ((snapshot: Snapshot) => void) | undefined;
  isNew = true;
  lastSample: Sample | undefined;
  lastSurfaces: readonly Surface[] = [];
  particles = new Float32Array(0);
  sizes: Float32Array | undefined;
  private coloring: Coloring | undefined;

  constructor(field: string, borders: boolean) {
    this.field = field;
    this.borders = borders;
  }

  /** Fills `particles` and `sizes`. `radius` overrules the particles' own. */
  async look(reel: Reel, placement: Placement, radius?: number): Promise<Omit<Picture, 'take' | 'shapes'>> {
    const { count, index, fields, species } = reel;
    // A trajectory's frames may differ in their fields.
    const field = fields.includes(this.field) ? this.field : 'type';
    const [position, values, tiles, radii] = await Promise.all([
      reel.read('position'),
      reel.read(field),
      this.borders ? reel.tiles() : undefined,
      radius === undefined && fields.includes('radius') ? reel.read('radius') : [],
    ]);
    const length = 4 * ROW * Math.max(1, Math.ceil(count / ROW));
    if (this.particles.length !== length) this.particles = new Float32Array(length);
    const placed = placement.place(position, reel.box, this.particles);
    this.coloring = colorParticles({ field, values, count, species }, this.particles, this.coloring);
    const clipped = tiles?.map((tile) => placement.clip(tile, placed.bounds));
    const largest = placement.length(this.measure(radii) || (radius ?? placement.radius));
    return { count, index, fields, ...placed, radius: largest, tiles: clipped, coloring: this.coloring };
  }

  /** Gives the largest radius, or 0, and fills `sizes` if the others differ from it. */
  private measure(radii: ArrayLike<number>): number {
    let [least, most] = [Infinity, 0];
    for (let row = 0; row < radii.length; row++) {
      if (radii[row] < least) least = radii[row];
      if (radii[row] > most) most = radii[row];
    }
    const length = this.particles.length / 4;
    if (most === 0 || least === most) this.sizes = undefined;
    else if (this.sizes?.length !== length) this.sizes = new Float32Array(length);
    for (let row = 0; this.sizes && row < radii.length; row++) this.sizes[row] = radii[row] / most;
    return most;
  }
}
