/** A *device* holds buffers and runs programs. There is no global one: make as many as you need. */

import { type Contents, DeviceBuffer, type Store, TileBuffer } from '../data/buffer.ts';
import { packContents } from '../data/columns.ts';
import { layoutOf, requireNoList } from '../data/layout.ts';
import type { VirtualObjectTransfer } from '../data/objects.ts';
import { describe, type Precision, requireSchema, type Schema, u32 } from '../data/schema.ts';
import { type Program, requireProgram } from '../program/program.ts';
import { buffersOf, flatten, type Step } from '../program/steps.ts';
import type { DeviceKind, Engine } from './engine.ts';
import { bindObjects } from './objects/binder.ts';
import { Forms } from './objects/forms.ts';
import { ObjectHeap } from './objects/heap.ts';
import { HeapTransfer } from './objects/transfer.ts';
import { DeviceQueue, QueuedStore } from './store.ts';

export interface RunOptions {
  /** Stops the run, which then rejects with the signal's reason. Buffers keep what was written until then. */
  readonly signal?: AbortSignal;
}

/** An entry's index is an i32. */
const MOST_ENTRIES = 2 ** 31 - 2 ** 16;

const devices = new WeakMap<object, Device>();

/** The device that made a buffer. */
export function deviceOf({ store }: { readonly store: Store }): Device {
  return devices.get(store.owner) as Device;
}

export class Device {
  readonly kind: DeviceKind;
  readonly precision: Precision;
  readonly threads: number;
  /** How many indices of a `forLanes` loop run at once. */
  readonly lanes: number;
  /** Why it is of this kind, and why not of one that was preferred. */
  readonly reason: string;
  /** On `webgpu`: the device that it runs on, for a renderer to share. */
  readonly gpuDevice: GPUDevice | undefined;
  /** How it keeps its copies of objects. */
  readonly transfer: VirtualObjectTransfer;

  private readonly forms = new Forms();
  private readonly heap = new ObjectHeap((words) => this.createStore(u32, [words]));
  private readonly engine: Engine;
  private readonly queue = new DeviceQueue('device');

  /** @internal */
  constructor(engine: Engine, reason: string) {
    this.engine = engine;
    this.reason = reason;
    this.kind = engine.kind;
    this.precision = engine.precision;
    this.threads = engine.threads;
    this.lanes = engine.lanes;
    this.gpuDevice = engine.gpuDevice;
    this.transfer = new HeapTransfer(this.heap, engine);
    devices.set(this.queue, this);
  }

  /** A buffer of zeros with this length, or one with these contents: an array of values, or a flat typed array. */
  buffer<S extends Schema>(schema: S, lengthOrContents: number | Contents<NoInfer<S>>): DeviceBuffer<S> {
    requireSchema(schema, "a buffer's first argument");
    requireNoList(schema, 'this buffer');
    const { root } = layoutOf(schema, this.precision);
    const { count, columns, objects } =
      typeof lengthOrContents === 'number'
        ? { count: lengthOrContents, columns: undefined, objects: undefined }
        : packContents(root, lengthOrContents, 'contents');
    const store = this.createStore(schema, [count]);
    if (columns) void store.write(0, 0, columns, objects);
    return new DeviceBuffer(store, 0, root);
  }

  /** An array of zeros for each tile, with these lengths. */
  tileBuffer<S extends Schema>(schema: S, lengths: readonly number[]): TileBuffer<S> {
    if (typeof lengths?.[Symbol.iterator] !== 'function')
      throw new TypeError(`a tile buffer needs an array with a length for each tile, not ${describe(lengths)}`);
    return new TileBuffer(this.createStore(schema, lengths), 'tile');
  }

  /** Working memory for vertices. */
  scratchBuffer<S extends Schema>(schema: S, length = 0): TileBuffer<S, 'thread'> {
    return new TileBuffer(
      this.createStore(schema, Array(this.engine.scratchCopies ?? this.threads).fill(length)),
      'thread',
    );
  }

  /** Runs a program, after all the work that was asked for earlier. */
  async run(program: Program, { signal }: RunOptions = {}): Promise<void> {
    const steps = this.stepsOf(program);
    await this.queue.add(async () => {
      signal?.throwIfAborted();
      await this.prepare(steps);
      signal?.throwIfAborted();
      try {
        await this.engine.run(steps, signal);
      } catch (error) {
        const settling = steps.filter((step) => step.kind === 'launch' && step.launch.settles);
        // Only a device that is lost fails here, and the first error says more.
        if (settling.length > 0) await this.engine.run(settling).catch(() => {});
        throw error;
      }
    });
  }

  /** Compiles a program's kernels, which its first run would otherwise do. */
  async compile(program: Program): Promise<void> {
    const steps = this.stepsOf(program);
    await this.queue.add(() => this.prepare(steps));
  }

  /** Waits for queued work, and then frees the threads and the memory. A script can end without it. */
  dispose(): Promise<void> {
    (this.transfer as HeapTransfer).close();
    return this.queue.close(() => this.engine.dispose());
  }

  private async prepare(steps: readonly Step[]): Promise<void> {
    await this.engine.prepare(steps);
    this.forms.noteCompiled(steps);
  }

  private createStore(schema: Schema, lengths: readonly number[]): QueuedStore {
    if (this.queue.closed) throw new Error('this device has been disposed');
    requireSchema(schema, "a buffer's first argument");
    requireNoList(schema, 'this buffer');
    const layout = layoutOf(schema, this.precision);
    const longest = Math.floor(MOST_ENTRIES / Math.max(1, ...layout.columns.map(({ width }) => width)));
    for (const length of lengths) {
      if (Number.isInteger(length) && length >= 0 && length <= longest) continue;
      throw new RangeError(`a buffer's length must be a whole number from 0 to ${longest}, not ${describe(length)}`);
    }
    return new QueuedStore(this.queue, layout, this.engine.allocate(layout, lengths), this.engine.mirrors);
  }

  private stepsOf(program: Program): Step[] {
    requireProgram(program, 'what a device runs');
    const steps = flatten(program);
    for (const { store } of buffersOf(steps)) {
      if (store.owner !== this.queue) throw new Error('this program uses a buffer of another device');
      if (store.disposed) throw new Error('this program uses a buffer that has been disposed');
    }
    return bindObjects(steps, this, this.heap, this.forms);
  }
}
