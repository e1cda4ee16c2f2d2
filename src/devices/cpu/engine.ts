/** The engine of the CPU devices: a team of workers that run compiled kernels on one memory. */

import { CANCEL_ADDRESS, MOST_LANES, REPORT_BYTES, REPORTS_ADDRESS } from '../../compiler/machine.ts';
import type { Layout } from '../../data/layout.ts';
import type { Precision } from '../../data/schema.ts';
import { type BufferArgument, errorIn, type Launch } from '../../program/launch.ts';
import { launchesOf, type Progress, type Step } from '../../program/steps.ts';
import type { Allocation, DeviceKind, Engine } from '../engine.ts';
import { allocationOf } from '../store.ts';
import type { Backend } from './backend.ts';
import { Heap, type Span } from './heap.ts';
import { KernelCache } from './kernel-cache.ts';
import { type Place, type Reply, type Run, type Task, WORD } from './protocol.ts';
import { Segments } from './segments.ts';
import { createTask, placeOf } from './task.ts';
import { startTeam, type Team } from './team.ts';

/** The threads of a device that was dropped without being disposed. Its buffers, which hold the heap, may need them. */
const abandoned = new FinalizationRegistry<Team>((team) => void team.stop());

export class CpuEngine implements Engine {
  readonly kind: DeviceKind;
  readonly precision: Precision;
  readonly threads: number;
  readonly lanes: number;

  private readonly team: Team;
  private readonly heap: Heap;
  private readonly cache: KernelCache;

  constructor(backend: Backend, precision: Precision, threads: number) {
    this.kind = backend.kind;
    this.lanes = backend.lanes;
    this.precision = precision;
    this.cache = new KernelCache(backend, precision);
    this.team = startTeam(threads);
    this.threads = this.team.threads;
    this.heap = new Heap(this.team.memory);
    abandoned.register(this.heap, this.team);
  }

  allocate(layout: Layout, lengths: readonly number[]): Allocation {
    return new Segments(this.heap, layout, lengths);
  }

  prepare(steps: readonly Step[]): Promise<void> {
    return this.cache.prepare(launchesOf(steps));
  }

  async run(steps: readonly Step[], signal?: AbortSignal): Promise<void> {
    const { team, heap, cache } = this;
    const { memory } = team;
    const cancel = (): void => team.cancel();
    const blocks: Span[] = [];
    const allocate = (bytes: number): number => blocks[blocks.push(heap.allocate(bytes)) - 1].address;
    memory.write('i32', CANCEL_ADDRESS, [0]);
    signal?.addEventListener('abort', cancel);
    try {
      const launches = launchesOf(steps);
      let progress: Progress = { at: 0, counters: [] };
      let retry: Run['retry'];
      const tasks = new Map(
        launches.map((launch, index) => [launch, createTask(memory, allocate, launch, cache.get(launch), index)]),
      );
      const laidOut = steps.map((step) => layOut(step, tasks));
      for (;;) {
        for (const word of [WORD.ended, WORD.trouble]) memory.write('i32', 4 * word, [0]);
        const codes = cache.unsent.splice(0);
        const replies = await team.run({ codes, tasks: [...tasks.values()], steps: laidOut, progress, retry });
        const { task } = replies[0];
        progress = replies[0].progress as Progress;
        if (task === undefined && progress.at >= steps.length) return;
        const launch = launches[task as number];
        const growing = task === undefined ? [] : growingIn(launch);
        try {
          signal?.throwIfAborted();
          await this.throwFailure(launch, replies);
          for (const { store, mode } of growing) await allocationOf<Segments>(store).grow(mode === 'scratch');
        } catch (error) {
          for (const { store } of growing) allocationOf<Segments>(store).forgetWishes();
          throw error;
        }
        retry = { task: task as number, chunks: replies.flatMap(({ short }) => short) };
      }
    } finally {
      signal?.removeEventListener('abort', cancel);
      for (const block of blocks) heap.free(block);
    }
  }

  dispose(): Promise<void> {
    return this.team.stop();
  }

  private async throwFailure(launch: Launch, replies: readonly Reply[]): Promise<void> {
    const [first] = replies
      .flatMap(({ failure }, thread) => (failure ? [{ ...failure, thread }] : []))
      .sort((a, b) => a.chunk - b.chunk);
    if (!first) return;
    const { location, explain, advice } = this.cache.get(launch).sites[first.status - 1];
    const [report] = await this.team.memory.read([
      { storage: 'f64', address: REPORTS_ADDRESS + first.thread * REPORT_BYTES, length: REPORT_BYTES / 8 },
    ]);
    const lane = report.indexOf(1);
    const values = Array.from(
      { length: report.length / MOST_LANES - 1 },
      (_, k) => report[(k + 1) * MOST_LANES + lane],
    );
    throw errorIn(launch, first.chunk, location, explain(values), advice);
  }
}

function layOut(step: Step, tasks: ReadonlyMap<Launch, Task>): Step<Task, Place> {
  if (step.kind === 'launch') return { kind: 'launch', launch: tasks.get(step.launch) as Task };
  return step.kind === 'jumpUnless' ? { ...step, flag: placeOf(step.flag) } : step;
}

function growingIn({ args }: Launch): BufferArgument[] {
  return args.filter((arg) => arg.kind === 'buffer').filter(({ mode }) => mode === 'local' || mode === 'scratch');
}
