/** The *pace* says how many steps to take at once: a batch is short enough for a smooth picture, and keeps to a limit. */

const SHORTEST_BATCH_MS = 10;
/** Stepping gets at least this many times the time that snapshots take. */
const STEPPING_SHARE = 4;
/** Under a limit, no more lost time than this is made up for. */
const MOST_ARREARS_MS = 100;

export class Pace {
  /** The most steps in a second. */
  limit: number | null;
  /** How long the last snapshots took. */
  snapshotMs = 0;
  private batch = 1;
  /** The moment up to which the limit's allowance is spent. */
  private spent = 0;

  constructor(limit: number | null) {
    this.limit = limit;
  }

  /** How long until the limit allows a step. */
  get waitMs(): number {
    return this.limit === null ? 0 : this.spent + 1000 / this.limit - performance.now();
  }

  /** Calls `advance` with the size of the next batch, which is at most `most`. */
  async run<T>(most: number, advance: (count: number) => Promise<T>): Promise<T> {
    const start = performance.now();
    let count = Math.min(most, this.batch);
    if (this.limit !== null) {
      const stepMs = 1000 / this.limit;
      this.spent = Math.max(this.spent, start - Math.max(stepMs, MOST_ARREARS_MS));
      count = Math.max(1, Math.min(count, Math.floor((start - this.spent) / stepMs)));
      this.spent += count * stepMs;
    }
    const result = await advance(count);
    const wanted = Math.max(SHORTEST_BATCH_MS, STEPPING_SHARE * this.snapshotMs);
    // A browser's clock is coarse, and may show that no time has passed.
    this.batch = Math.min(2 * this.batch, Math.ceil((count * wanted) / (performance.now() - start)));
    return result;
  }
}
