/** A *watcher* is a player's end of one feed: what that view has asked to see, and the memory of its snapshots. */

import { type Coloring, type Picture, ROW, type Sample, type Snapshot } from '../feed.ts';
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
  particles = new Float32Array(0);
  private coloring: Coloring | undefined;

  constructor(field: string, borders: boolean) {
    this.field = field;
    this.borders = borders;
  }

  /** Fills `particles`. */
  async look(reel: Reel, placement: Placement): Promise<Omit<Picture, 'take' | 'radius'>> {
    const { count, index, fields, species } = reel;
    // A trajectory's frames may differ in their fields.
    const field = fields.includes(this.field) ? this.field : 'type';
    const [position, values, tiles] = await Promise.all([
      reel.read('position'),
      reel.read(field),
      this.borders ? reel.tiles() : undefined,
    ]);
    const length = 4 * ROW * Math.max(1, Math.ceil(count / ROW));
    if (this.particles.length !== length) this.particles = new Float32Array(length);
    const placed = placement.place(position, reel.box, this.particles);
    this.coloring = colorParticles({ field, values, count, species }, this.particles, this.coloring);
    const clipped = tiles?.map((tile) => placement.clip(tile, placed.bounds));
    return { count, index, fields, ...placed, tiles: clipped, coloring: this.coloring };
  }
}
