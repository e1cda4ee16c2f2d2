/**
 * A *pacer* steps a simulation in *batches*: long enough that the trip to the host between two costs nothing, and
 * short enough that a progress bar moves. How the steps are batched does not change their result.
 */

import { setImmediate } from 'node:timers/promises';
import type { Simulation } from '../particles/simulation.ts';

const BATCH_SECONDS = 0.2;

export class Pacer {
  step = 0;
  /** All the time spent stepping, and no other. */
  seconds = 0;
  private readonly simulation: Simulation;
  private batch = 1;

  constructor(simulation: Simulation) {
    this.simulation = simulation;
  }

  /** Runs one batch, which ends at step `limit` or before it. */
  async advance(limit: number): Promise<void> {
    const count = Math.min(this.batch, limit - this.step);
    const start = performance.now();
    await this.simulation.step(count);
    const seconds = (performance.now() - start) / 1000;
    this.step += count;
    this.seconds += seconds;
    this.batch = Math.ceil((count * BATCH_SECONDS) / seconds);
    // The js device works on this thread, and would otherwise never let a signal's handler run.
    await setImmediate();
  }
}
