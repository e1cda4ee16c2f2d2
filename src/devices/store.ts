/** A device's work waits in one queue, so that reads, writes and runs happen in the order of their calls. */

import type { Store } from '../data/buffer.ts';
import type { Columns, Objects } from '../data/columns.ts';
import type { Column, Layout, LayoutNode } from '../data/layout.ts';
import type { Allocation, Mirrors } from './engine.ts';
import { WorkQueue } from './work-queue.ts';

/** A device's queue, which also frees memory in its turn. */
export class DeviceQueue extends WorkQueue {
  readonly unreachable: FinalizationRegistry<Allocation> = new FinalizationRegistry((allocation) =>
    this.free(allocation),
  );

  free(allocation: Pick<Allocation, 'free'>): void {
    if (!this.closed) void this.add(() => allocation.free());
  }
}

export class QueuedStore implements Store {
  readonly owner: DeviceQueue;
  readonly layout: Layout;
  readonly allocation: Allocation;
  disposed = false;
  private readonly objects: Objects[] = [];
  private readonly mirrors: Mirrors | undefined;

  constructor(owner: DeviceQueue, layout: Layout, allocation: Allocation, mirrors?: Mirrors) {
    this.mirrors = mirrors;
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

  objectsIn(segment: number): Objects {
    this.objects[segment] ??= new Map();
    return this.objects[segment];
  }

  write(segment: number, offset: number, data: Columns, objects?: Objects): Promise<void> {
    for (const [link, entries] of objects ?? []) {
      const all = this.objectsIn(segment).get(link)?.slice() ?? [];
      for (const [k, held] of entries.entries()) all[offset * link.at.width + k] = held;
      this.objects[segment] = new Map(this.objects[segment]).set(link, all);
    }
    return this.enqueue(() => {
      this.allocation.write(segment, offset, data);
      return this.mirrors?.refresh([this]);
    });
  }

  gpuBuffer(segment: number, node: LayoutNode): GPUBuffer {
    const { mirrors } = this;
    if (!mirrors) throw new TypeError("only a buffer of a 'webgpu' device has a GPUBuffer");
    if (this.disposed || this.owner.closed) throw new Error('this buffer has been disposed');
    const { buffer, fresh } = mirrors.of(this, segment, node);
    // Only a lost device fails here, and the next run or read says so.
    if (fresh) this.enqueue(() => mirrors.refresh([this])).catch(() => {});
    return buffer;
  }

  dispose(): void {
    if (this.disposed) return;
    this.disposed = true;
    this.objects.length = 0;
    this.owner.unreachable.unregister(this);
    this.owner.free({
      free: () => {
        this.mirrors?.drop(this);
        this.allocation.free();
      },
    });
  }

  private enqueue<T>(work: () => T | Promise<T>): Promise<T> {
    return this.disposed ? Promise.reject(new Error('this buffer has been disposed')) : this.owner.add(work);
  }
}

/** The memory behind a store, as the engine that allocated it knows it. */
export function allocationOf<A extends Allocation>(store: Store): A {
  return (store as QueuedStore).allocation as A;
}
