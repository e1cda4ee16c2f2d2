/** The engine of the CPU devices: a pool of workers that run compiled kernels on one shared memory. */

import { KernelError } from '../../compiler/diagnostic.ts';
import { CANCEL_ADDRESS, MOST_LANES, REPORT_BYTES, REPORTS_ADDRESS } from '../../compiler/machine.ts';
import type { Layout } from '../../data/layout.ts';
import type { Precision } from '../../data/schema.ts';
import type { Launch } from '../../program/launch.ts';
import { launchesOf, type Progress, type Step } from '../../program/steps.ts';
import type { Allocation, DeviceKind, Engine } from '../engine.ts';
import { allocationOf } from '../store.ts';
import type { Backend } from './backend.ts';
import { Heap, type Span } from './heap.ts';
import { KernelCache } from './kernel-cache.ts';
import { Pool } from './pool.ts';
import { type Place, type Reply, type Request, type Task, WORD } from './protocol.ts';
import { Segments } from './segments.ts';
import { createTask, placeOf } from './task.ts';

/** The threads of a device that was dropped without being disposed. */
const abandoned = new FinalizationRegistry<Pool>((pool) => void pool.stop());

export class CpuEngine implements Engine {
  readonly kind: DeviceKind;
  readonly precision: Precision;
  readonly threads: number;
  readonly lanes: number;

  private readonly heap = new Heap();
  private readonly words = this.heap.view('i32', 0, WORD.queues) as Int32Array;
  private readonly cache: KernelCache;
  private readonly cancel = cancellerOf(this.words);
  private readonly pool: Pool;

  constructor(backend: Backend, precision: Precision, threads: number) {
    this.kind = backend.kind;
    this.lanes = backend.lanes;
    this.precision = precision;
    this.threads = threads;
    this.cache = new KernelCache(backend, precision);
    this.pool = new Pool(threads, this.cancel);
    abandoned.register(this, this.pool);
  }

  allocate(layout: Layout, lengths: readonly number[]): Allocation {
    return new Segments(this.heap, layout, lengths);
  }

  prepare(steps: readonly Step[]): Promise<void> {
    return this.cache.prepare(launchesOf(steps));
  }

  async run(steps: readonly Step[], signal?: AbortSignal): Promise<void> {
    const { heap, words, cache } = this;
    const blocks: Span[] = [];
    const allocate = (bytes: number): number => blocks[blocks.push(heap.allocate(bytes)) - 1].address;
    Atomics.store(words, CANCEL_ADDRESS / 4, 0);
    signal?.addEventListener('abort', this.cancel);
    try {
      const launches = launchesOf(steps);
      let progress: Progress = { at: 0, counters: [] };
      let retry: Request['retry'];
      const tasks = new Map(
        launches.map((launch, index) => [launch, createTask(heap, allocate, launch, cache.get(launch), index)]),
      );
      const laidOut = steps.map((step) => layOut(step, tasks));
      for (;;) {
        words[WORD.ended] = words[WORD.trouble] = 0;
        const codes = cache.unsent.splice(0);
        const replies = await this.pool.ask({
          memory: heap.memory,
          codes,
          tasks: [...tasks.values()],
          steps: laidOut,
          progress,
          retry,
        });
        const { task } = replies[0];
        progress = replies[0].progress as Progress;
        if (task === undefined && progress.at >= steps.length) return;
        signal?.throwIfAborted();
        const launch = launches[task as number];
        this.throwFailure(launch, replies);
        grow(launch);
        retry = { task: task as number, chunks: replies.flatMap(({ short }) => short) };
      }
    } finally {
      signal?.removeEventListener('abort', this.cancel);
      for (const block of blocks) heap.free(block);
    }
  }

  dispose(): Promise<void> {
    return this.pool.stop();
  }

  private throwFailure(launch: Launch, replies: readonly Reply[]): void {
    const [first] = replies
      .flatMap(({ failure }, thread) => (failure ? [{ ...failure, thread }] : []))
      .sort((a, b) => a.chunk - b.chunk);
    if (!first) return;
    const { location, explain, advice } = this.cache.get(launch).sites[first.status - 1];
    const report = this.heap.view('f64', REPORTS_ADDRESS + first.thread * REPORT_BYTES, REPORT_BYTES / 8);
    const lane = report.indexOf(1);
    const values = Array.from(
      { length: report.length / MOST_LANES - 1 },
      (_, k) => report[(k + 1) * MOST_LANES + lane],
    );
    throw new KernelError(location, explain(values), advice);
  }
}

/** It holds no reference to the engine, which could then never be collected. */
function cancellerOf(words: Int32Array): () => void {
  return () => Atomics.store(words, CANCEL_ADDRESS / 4, 1);
}

function layOut(step: Step, tasks: ReadonlyMap<Launch, Task>): Step<Task, Place> {
  if (step.kind === 'launch') return { kind: 'launch', launch: tasks.get(step.launch) as Task };
  return step.kind === 'jumpUnless' ? { ...step, flag: placeOf(step.flag) } : step;
}

function grow({ args }: Launch): void {
  for (const argument of args) {
    if (argument.kind !== 'buffer' || (argument.mode !== 'local' && argument.mode !== 'scratch')) continue;
    allocationOf<Segments>(argument.store).grow(argument.mode === 'scratch');
  }
}
