/** A device's work waits in one queue, so that reads, writes and runs happen in the order of their calls. */

import type { Store } from '../data/buffer.ts';
import type { Columns } from '../data/columns.ts';
import type { Column, Layout } from '../data/layout.ts';
import type { Allocation } from './engine.ts';

export class WorkQueue {
  closed = false;
  private last: Promise<unknown> = Promise.resolve();
  readonly unreachable: FinalizationRegistry<Allocation> = new FinalizationRegistry((allocation) =>
    this.free(allocation),
  );

  private readonly owner: string;

  /** `owner` names what it belongs to, for the error after that is disposed. */
  constructor(owner = 'device') {
    this.owner = owner;
  }

  add<T>(work: () => T | Promise<T>): Promise<T> {
    if (this.closed) return Promise.reject(new Error(`this ${this.owner} has been disposed`));
    const done = this.last.then(work);
    this.last = done.catch(() => {});
    // A promise of the caller's own, so that a failure that nobody awaits is still reported.
    return done.then();
  }

  free(allocation: Allocation): void {
    if (!this.closed) void this.add(() => allocation.free());
  }
}

export class QueuedStore implements Store {
  readonly owner: WorkQueue;
  readonly layout: Layout;
  readonly allocation: Allocation;
  disposed = false;

  constructor(owner: WorkQueue, layout: Layout, allocation: Allocation) {
    this.owner = owner;
    this.layout = layout;
    this.allocation = allocation;
    owner.unreachable.register(this, allocation, this);
  }

  get lengths(): readonly number[] {
    return this.allocation.lengths;
  }

  read<T>(segment: number, columns: readonly Column[], use: (data: Columns) => T): Promise<T> {
    return this.enqueue(async () => use(await this.allocation.read(segment, columns)));
  }

  write(segment: number, offset: number, data: Columns): Promise<void> {
    return this.enqueue(() => this.allocation.write(segment, offset, data));
  }

  dispose(): void {
    if (this.disposed) return;
    this.disposed = true;
    this.owner.unreachable.unregister(this);
    this.owner.free(this.allocation);
  }

  private enqueue<T>(work: () => T | Promise<T>): Promise<T> {
    return this.disposed ? Promise.reject(new Error('this buffer has been disposed')) : this.owner.add(work);
  }
}

/** The memory behind a store, as the engine that allocated it knows it. */
export function allocationOf<A extends Allocation>(store: Store): A {
  return (store as QueuedStore).allocation as A;
}
