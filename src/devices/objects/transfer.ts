/** The transfer of every device: it keeps each target's image in the device's object heap. */

import { type Image, imageOf, isImageOf, recordWords } from '../../data/image.ts';
import {
  type DeviceState,
  type Implementation,
  implementationOf,
  type Target,
  type VirtualObjectTransfer,
} from '../../data/objects.ts';
import { describe, type Precision } from '../../data/schema.ts';
import type { Engine } from '../engine.ts';
import type { Block, ObjectHeap } from './heap.ts';

export class HeapState implements DeviceState {
  live = true;
  image: Image;
  readonly implementation: Implementation;
  /** The target's own record. It never moves, since buffers point to it. */
  readonly record: Block;
  /** The rest of the image, which moves when it outgrows its block. */
  rest: Block | undefined;
  private readonly precision: Precision;

  constructor(implementation: Implementation, image: Image, record: Block, precision: Precision) {
    this.implementation = implementation;
    this.image = image;
    this.record = record;
    this.precision = precision;
  }

  matches(target: Target): boolean {
    return isImageOf(this.image, target, this.precision);
  }
}

export class HeapTransfer implements VirtualObjectTransfer {
  private readonly heap: ObjectHeap;
  private readonly engine: Pick<Engine, 'kind' | 'precision'>;
  /** Undefined once the device has been disposed. */
  private states: Set<DeviceState> | undefined = new Set();

  constructor(heap: ObjectHeap, { kind, precision }: Engine) {
    this.heap = heap;
    this.engine = { kind, precision };
  }

  create(target: Target): DeviceState {
    if (!this.states) throw new Error('this device has been disposed');
    const implementation = implementationOf(target);
    if (!implementation)
      throw new TypeError(`a transfer takes an object whose class implements an interface, not ${describe(target)}`);
    const { precision } = this.engine;
    const image = this.imageOf(target);
    const record = this.heap.allocate(recordWords(implementation.fields, precision));
    const state = new HeapState(implementation, image, record, precision);
    this.place(state);
    this.states.add(state);
    return state;
  }

  update(state: DeviceState, target: Target): void {
    this.requireOwn(state);
    if (implementationOf(target) !== state.implementation)
      throw new TypeError(`this is the state of a ${state.implementation.name}, and cannot take another class`);
    state.image = this.imageOf(target);
    this.place(state);
  }

  cleanup(state: DeviceState): void {
    if (!state.live) return;
    this.requireOwn(state);
    this.states?.delete(state);
    state.live = false;
    this.heap.free(state.record);
    if (state.rest) this.heap.free(state.rest);
  }

  close(): void {
    for (const state of this.states ?? []) this.cleanup(state);
    this.states = undefined;
  }

  private requireOwn(state: DeviceState): asserts state is HeapState {
    if (!this.states?.has(state)) throw new Error('this state has been cleaned up, or is of another device');
  }

  private imageOf(target: Target): Image {
    const image = imageOf(target, this.engine.precision);
    if (image.wide && this.engine.kind === 'webgpu')
      throw new TypeError(`${image.wide} is declared as f64, and WebGPU has no f64. Use real, or a CPU device.`);
    return image;
  }

  private place(state: HeapState): void {
    const { heap } = this;
    const own = recordWords(state.implementation.fields, this.engine.precision);
    const words = state.image.words.slice();
    if (words.length - own > (state.rest?.words ?? 0)) {
      const larger = heap.allocate(words.length - own);
      if (state.rest) heap.free(state.rest);
      state.rest = larger;
    }
    if (state.rest && words.length > own) {
      for (const pointer of state.image.pointers) words[pointer] += state.rest.at - own;
      heap.write(state.rest.at, words.subarray(own));
    }
    heap.write(state.record.at, words.subarray(0, own));
  }
}
