/** The messages between the host and the workers, and the words that the workers share. */

import type { Joiner } from '../../compiler/ir.ts';
import type { Storage } from '../../data/layout.ts';
import type { Progress, Step } from '../../program/steps.ts';
import type { Edits, Range } from './memory.ts';

/** A compiled kernel, in a form that can be sent to a worker. */
export type Code =
  | { readonly kind: 'wasm'; readonly module: WebAssembly.Module }
  | { readonly kind: 'native'; readonly address: bigint };

export type ChunkFunction = (args: number, chunk: number, thread: number) => number;

/** One scalar in the device's memory. */
export interface Place {
  readonly address: number;
  readonly storage: Storage;
}

/** One column of a reduction. Its partial for chunk `k` is the f64 at `partials + 8 * k * stride`. */
export interface Total extends Place {
  readonly joiner: Joiner;
  readonly identity: number;
  readonly partials: number;
  readonly stride: number;
}

export interface Task {
  /** Its own index among the run's tasks. */
  readonly index: number;
  /** Counts the codes that the workers have been sent. */
  readonly code: number;
  readonly args: number;
  readonly chunks: number;
  readonly totals: readonly Total[];
}

/** What is left of a program. */
export interface Run {
  /** What has been compiled since the last request. */
  readonly codes: readonly Code[];
  readonly tasks: readonly Task[];
  readonly steps: readonly Step<Task, Place>[];
  readonly progress: Progress;
  /** The chunks that are left of a task that ran short of memory. They come before the next step. */
  readonly retry?: { readonly task: number; readonly chunks: readonly number[] };
}

/** One thread's part in a run. */
export interface Request extends Run {
  readonly memory: WebAssembly.Memory;
  readonly thread: number;
  readonly threads: number;
  /** The leader pauses after the first step that ends later than this, by `performance.now()`. */
  readonly until?: number;
}

/** The name of one of `Edits`, and its arguments. */
export type Edit = { [Name in keyof Edits]: [Name, ...Parameters<Edits[Name]>] }[keyof Edits];

/** Threads that share a memory get only the first kind, and a lone worker only the others. An edit has no answer. */
export type Message =
  | { readonly kind: 'share'; readonly memory?: WebAssembly.Memory; readonly request: Omit<Request, 'memory'> }
  | { readonly kind: 'run'; readonly run: Run }
  | { readonly kind: 'edit'; readonly edits: readonly Edit[] }
  | { readonly kind: 'read'; readonly ranges: readonly Range[] };

export interface Reply {
  /** From the leader: where the run stopped, and at which task if one stopped it. */
  progress?: Progress;
  task?: number;
  paused?: boolean;
  /** The chunks that ran short of memory on this thread. */
  readonly short: number[];
  /** The first chunk that failed on this thread. Its values are in the thread's report. */
  failure?: { readonly chunk: number; readonly status: number };
}

/** Indices of 32-bit words. Those that different threads write lie 128 bytes apart. */
export const WORD = {
  /** Rises for each task that the leader shares out. */
  epoch: 64,
  task: 65,
  chunks: 66,
  retrying: 67,
  /** Set when the leader has left the run. */
  ended: 68,
  sleepers: 96,
  finishedChunks: 128,
  /** Set when a chunk gives any status but `done`. */
  trouble: 129,
  leaderSleeps: 130,
  /** Thread t's count of unclaimed chunks is at `queues + 32 * t`. */
  queues: 160,
} as const;
