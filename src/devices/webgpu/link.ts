/** A *link* is one engine's use of a `GPUDevice`, which a renderer may share: its buffers, its errors and its loss. */

/** Node has no global `GPUBufferUsage`. */
export const USAGE = {
  mapRead: 1,
  source: 4,
  target: 8,
  vertex: 32,
  uniform: 64,
  storage: 128,
  indirect: 256,
} as const;

/** A run of words in a buffer. */
export interface Range {
  readonly start: number;
  readonly words: number;
}

/** What waits on a device, and why it was lost if it was. One for each device, so that it keeps no link alive. */
interface Watch {
  readonly waiting: Set<(loss: Error) => void>;
  loss?: Error;
}

const watches = new WeakMap<GPUDevice, Watch>();

const MAP_READ = 1;

export class Link {
  readonly device: GPUDevice;
  private readonly owned: boolean;
  private readonly watch: Watch;
  private readonly buffers = new Set<GPUBuffer>();
  private readonly workspace = new Map<string, GPUBuffer>();
  /** The first error of the calls that have not been waited for. */
  private trouble: Promise<GPUError | null> = Promise.resolve(null);

  constructor(device: GPUDevice, owned: boolean) {
    this.device = device;
    this.owned = owned;
    this.watch = watches.get(device) ?? watchLoss(device);
  }

  /** A buffer of zeros. */
  createBuffer(words: number, usage: number): GPUBuffer {
    const { maxBufferSize, maxStorageBufferBindingSize } = this.device.limits;
    // A shader's addresses are i32s.
    const most = Math.min(maxBufferSize, maxStorageBufferBindingSize, 2 ** 33);
    if (4 * words > most) {
      const [wanted, limit] = [Math.ceil(words / 2 ** 18), Math.floor(most / 2 ** 20)];
      throw new RangeError(
        `cannot allocate ${wanted} MiB: one buffer of this GPU device holds ${limit} MiB${this.owned ? '' : '. Raise maxStorageBufferBindingSize and maxBufferSize in its requiredLimits.'}`,
      );
    }
    const buffer = this.checked(() => this.device.createBuffer({ size: 4 * Math.max(1, words), usage }));
    this.buffers.add(buffer);
    return buffer;
  }

  /** A buffer that is used again under its name. Its contents are lost when it has to grow. */
  reuseBuffer(name: string, words: number, usage: number): GPUBuffer {
    const kept = this.workspace.get(name);
    if (kept && kept.size >= 4 * words) return kept;
    const buffer = this.createBuffer(words, usage);
    if (kept) this.destroyBuffer(kept);
    this.workspace.set(name, buffer);
    return buffer;
  }

  destroyBuffer(buffer: GPUBuffer): void {
    this.buffers.delete(buffer);
    buffer.destroy();
  }

  write(buffer: GPUBuffer, start: number, words: ArrayBufferView): void {
    this.checked(() => this.device.queue.writeBuffer(buffer, 4 * start, words as ArrayBufferView<ArrayBuffer>));
  }

  submit(encode: (encoder: GPUCommandEncoder) => void): void {
    this.checked(() => {
      const encoder = this.device.createCommandEncoder();
      encode(encoder);
      this.device.queue.submit([encoder.finish()]);
    });
  }

  /** The ranges, one after another. It throws if any call since the last read went wrong. */
  async read(buffer: GPUBuffer, ranges: readonly Range[]): Promise<ArrayBuffer> {
    const size = ranges.reduce((total, { words }) => total + words, 0);
    const target = this.reuseBuffer('readback', size, USAGE.mapRead | USAGE.target);
    this.submit((encoder) => {
      let at = 0;
      for (const { start, words } of ranges) {
        encoder.copyBufferToBuffer(buffer, 4 * start, target, 4 * at, 4 * words);
        at += words;
      }
    });
    const mapping = this.checked(() => target.mapAsync(MAP_READ, 0, 4 * size));
    const { trouble } = this;
    this.trouble = Promise.resolve(null);
    const [error, refusal] = await this.wait(Promise.all([trouble, mapping.catch((cause: Error) => cause)]));
    if (!error && !refusal) {
      const data = target.getMappedRange(0, 4 * size).slice(0);
      target.unmap();
      return data;
    }
    // The buffer may be what could not be allocated.
    this.workspace.delete('readback');
    this.destroyBuffer(target);
    throw error ? new Error(`the GPU refused: ${error.message}`) : lossOf(refusal as Error);
  }

  /** The promise, unless the device is lost first. */
  wait<T>(promise: Promise<T>): Promise<T> {
    const { waiting, loss } = this.watch;
    return new Promise((resolve, reject) => {
      if (loss) reject(loss);
      waiting.add(reject);
      void promise.then(resolve, reject).finally(() => waiting.delete(reject));
    });
  }

  close(): void {
    for (const buffer of this.buffers) this.destroyBuffer(buffer);
    if (this.owned) this.device.destroy();
  }

  /** WebGPU reports an error later, and only to whoever asked first. */
  checked<T>(call: () => T): T {
    const { device, watch } = this;
    if (watch.loss) throw watch.loss;
    const filters = ['out-of-memory', 'validation'] as const;
    for (const filter of filters) device.pushErrorScope(filter);
    try {
      return call();
    } finally {
      const errors = [this.trouble, ...filters.map(() => device.popErrorScope().catch(() => null))];
      this.trouble = Promise.all(errors).then((found) => found.find(Boolean) ?? null);
    }
  }
}

function watchLoss(device: GPUDevice): Watch {
  const watch: Watch = { waiting: new Set() };
  watches.set(device, watch);
  void device.lost.then((info) => {
    watch.loss = lossOf(info);
    for (const reject of watch.waiting) reject(watch.loss);
  });
  return watch;
}

function lossOf({ message }: { message: string }): Error {
  return new Error(`the GPU device was lost, and its buffers with it: ${message}`);
}
