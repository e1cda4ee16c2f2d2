/**
 * The engine of the `js` device. It calls each kernel's own function on the host's thread, so breakpoints and
 * `console.log` work. Arithmetic is in doubles, and a value is rounded when it is stored.
 */

import { type Lowered, lower } from '../../compiler/syntax/lower.ts';
import type { Layout, TypedArray } from '../../data/layout.ts';
import type { Precision } from '../../data/schema.ts';
import type { BufferArgument, KernelDefinition, Launch } from '../../program/launch.ts';
import { advance, launchesOf, type Progress, type Step } from '../../program/steps.ts';
import type { Allocation, Engine } from '../engine.ts';
import { allocationOf } from '../store.ts';
import { toKernelError } from './failure.ts';
import { type Growth, Invoker } from './invoker.ts';
import { HostSegments } from './segments.ts';

/** How long a run keeps the thread, before timers and signals get a turn. */
const TURN_MILLISECONDS = 25;

export class JsEngine implements Engine {
  readonly kind = 'js';
  readonly precision: Precision;
  readonly threads = 1;
  readonly lanes = 4;

  /** By kernel, and then by the number of dimensions. */
  private readonly kernels = new WeakMap<KernelDefinition, Lowered[]>();
  /** It outlasts a run, or a host's loop of short runs would never let a timer fire. */
  private turnEnds = 0;

  constructor(precision: Precision) {
    this.precision = precision;
  }

  allocate(layout: Layout, lengths: readonly number[]): Allocation {
    return new HostSegments(layout, lengths);
  }

  /** The IR is never run. Making it refuses what other devices refuse, and finds where a kernel can stop. */
  async prepare(steps: readonly Step[]): Promise<void> {
    for (const launch of launchesOf(steps)) this.lowered(launch).requireFresh();
  }

  async run(steps: readonly Step[], signal?: AbortSignal): Promise<void> {
    const progress: Progress = { at: 0, counters: [] };
    while (progress.at < steps.length) {
      if (this.turnIsOver()) await this.pause(signal);
      const launch = advance(steps, progress, isSet);
      if (launch) await this.launch(launch, signal);
    }
  }

  async dispose(): Promise<void> {}

  private async launch(launch: Launch, signal?: AbortSignal): Promise<void> {
    const { bindings, body } = this.lowered(launch);
    const invoker = new Invoker(launch, bindings, this.precision);
    const invoke = (index: number): Growth | undefined => {
      try {
        return invoker.invoke(index);
      } catch (error) {
        throw error instanceof Error ? toKernelError(error, launch, index, body) : error;
      }
    };
    for (let index = 0; index < invoker.count; index++) {
      if (this.turnIsOver()) await this.pause(signal);
      for (let grow = invoke(index); grow; grow = invoke(index)) grow();
    }
    invoker.finish();
  }

  private lowered({ kernel, size }: Launch): Lowered {
    const forms = this.kernels.get(kernel) ?? [];
    this.kernels.set(kernel, forms);
    forms[size.length] ??= lower(kernel, size.length, { precision: this.precision, fuses: false, logs: true });
    return forms[size.length];
  }

  private turnIsOver(): boolean {
    return performance.now() > this.turnEnds;
  }

  private async pause(signal?: AbortSignal): Promise<void> {
    await new Promise((resolve) => setTimeout(resolve));
    this.turnEnds = performance.now() + TURN_MILLISECONDS;
    signal?.throwIfAborted();
  }
}

function isSet({ store, segment }: BufferArgument): boolean {
  const columns = allocationOf<HostSegments>(store).read(segment);
  return Boolean((columns.get(store.layout.columns[0]) as TypedArray)[0]);
}
