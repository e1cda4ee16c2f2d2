/** A device's work waits in one queue, so that reads, writes and runs happen in the order of their calls. */

import type { Store } from '../data/buffer.ts';
import type { Columns } from '../data/columns.ts';
import type { Column, Layout } from '../data/layout.ts';
import type { Allocation } from './engine.ts';
import { WorkQueue } from './work-queue.ts';

/** A device's queue, which also frees memory in its turn. */
export class DeviceQueue extends WorkQueue {
  readonly unreachable: FinalizationRegistry<Allocation> = new FinalizationRegistry((allocation) =>
    this.free(allocation),
  );

  free(allocation: Allocation): void {
    if (!this.closed) void this.add(() => allocation.free());
  }
}

export class QueuedStore implements Store {
  readonly owner: DeviceQueue;
  readonly layout: Layout;
  readonly allocation: Allocation;
  disposed = false;

  constructor(owner: DeviceQueue, layout: Layout, allocation: Allocation) {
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
