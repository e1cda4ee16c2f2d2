/** An *engine* is what differs between kinds of device. The device calls one of its methods at a time, in order. */

import type { Store } from '../data/buffer.ts';
import type { Columns } from '../data/columns.ts';
import type { Column, Layout, LayoutNode } from '../data/layout.ts';
import type { Precision } from '../data/schema.ts';
import type { Step } from '../program/steps.ts';

export type DeviceKind = 'js' | 'wasm' | 'native' | 'webgpu';

/** What a kind has to offer here. It cannot start if it does not work. */
export interface Offer {
  readonly detail: string;
  readonly start?: (precision: Precision, threads: number) => Engine | Promise<Engine>;
}

export interface Engine {
  readonly kind: DeviceKind;
  readonly precision: Precision;
  readonly threads: number;
  readonly lanes: number;
  /** How many vertices can run at once, where that is not `threads`. */
  readonly scratchCopies?: number;
  readonly gpuDevice?: GPUDevice;
  readonly mirrors?: Mirrors;
  /** Zeroed memory, with a segment for each length. This alone may be called while other work is under way. */
  allocate(layout: Layout, lengths: readonly number[]): Allocation;
  /** Compiles what it has not compiled yet. */
  prepare(steps: readonly Step[]): Promise<void>;
  run(steps: readonly Step[], signal?: AbortSignal): Promise<void>;
  dispose(): Promise<void>;
}

/** The memory behind a store. */
export interface Allocation {
  readonly lengths: readonly number[];
  /** Throws if a segment may not grow to this length. Where it is set, a segment gets no slack. */
  admit?: (segment: number, length: number) => void;
  /** The data is valid until the engine's next call. */
  read(segment: number, columns: readonly Column[]): Columns | Promise<Columns>;
  write(segment: number, offset: number, data: Columns): void;
  free(): void;
}

/** The copies of fields that a GPU keeps for renderers. */
export interface Mirrors {
  /** A `fresh` one holds zeros until it is refreshed. */
  of(store: Store, segment: number, node: LayoutNode): { buffer: GPUBuffer; fresh: boolean };
  refresh(stores: readonly Store[]): Promise<void>;
  drop(store: Store): void;
}

/** The length that `reserve` gives an array. The slack spares most later suspensions, and costs little memory. */
export function grownLength({ admit }: Allocation, segment: number, wanted: number): number {
  admit?.(segment, wanted);
  return admit ? wanted : Math.ceil(wanted * 1.08) + 32;
}
