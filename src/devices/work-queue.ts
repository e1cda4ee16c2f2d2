/** A *work queue* runs what it is given one piece at a time, in the order of the calls. */

export class WorkQueue {
  private readonly owner: string;
  private last: Promise<unknown> = Promise.resolve();
  private closing: Promise<void> | undefined;

  /** `owner` names what it belongs to, for the error after that is disposed. */
  constructor(owner: string) {
    this.owner = owner;
  }

  get closed(): boolean {
    return this.closing !== undefined;
  }

  add<T>(work: () => T | Promise<T>): Promise<T> {
    if (this.closed) return Promise.reject(new Error(`this ${this.owner} has been disposed`));
    const done = this.last.then(work);
    this.last = done.catch(() => {});
    // A promise of the caller's own, so that a failure that nobody awaits is still reported.
    return done.then();
  }

  /** Queues the last piece of work. A later call gives the same promise, and queues nothing. */
  close(work: () => void | Promise<void>): Promise<void> {
    this.closing ??= this.add(work);
    return this.closing;
  }
}
