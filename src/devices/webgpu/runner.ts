/** Runs programs on a GPU, a batch at a time. A batch costs one readback, which says whether anything stopped it. */

import { CONTROL } from '../../compiler/shader.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { layoutOf } from '../../data/layout.ts';
import { u32 } from '../../data/schema.ts';
import type { Launch } from '../../program/launch.ts';
import { launchesOf, type Progress, type Step } from '../../program/steps.ts';
import { allocationOf } from '../store.ts';
import { type Item, Planner } from './batch.ts';
import { BatchEncoder, blockWords, type Turn } from './encoder.ts';
import { gateLaunch, haltLaunch, ORDER_WORDS } from './gates.ts';
import { type Link, USAGE } from './link.ts';
import { PipelineCache } from './pipelines.ts';
import { BareSegment, privateBuffer } from './segments.ts';
import { failureOf, growShort } from './stop.ts';
import { createTask, type Task } from './task.ts';

/** The argument blocks of a batch take at most 16 MiB. */
const MOST_BLOCK_WORDS = 2 ** 22;

/**
 * A system resets a GPU that one submission keeps busy for seconds. So a run's submissions start small, and grow only
 * while the GPU answers within this many milliseconds.
 */
const PACE = { firstDispatches: 16, mostDispatches: 1024, mostInvocations: 2 ** 26, milliseconds: 50 };

export class Runner {
  private readonly link: Link;
  private readonly cache: PipelineCache;
  private orders: DeviceBuffer;

  constructor(link: Link) {
    this.link = link;
    this.cache = new PipelineCache(link);
    this.orders = this.createOrders(0);
  }

  prepare(steps: readonly Step[]): Promise<void> {
    const { orders } = this;
    const control = steps.flatMap((step) =>
      step.kind === 'jumpUnless'
        ? [gateLaunch(orders, 0, 0, step.flag), gateLaunch(orders, 0, 0), haltLaunch(orders, 0)]
        : [],
    );
    return this.cache.prepare([...launchesOf(steps), ...control]);
  }

  async run(steps: readonly Step[], signal?: AbortSignal): Promise<void> {
    const { link } = this;
    const planner = new Planner(steps);
    const pace = { dispatches: PACE.firstDispatches };
    let tasks = this.tasksOf(launchesOf(steps));
    const control = this.controlFor(tasks);
    const taskOf = (launch: Launch): Task => tasks.get(launch) as Task;
    const share = (launch: Launch): number =>
      (taskOf(launch).slices.length * blockWords(taskOf(launch))) / MOST_BLOCK_WORDS;
    let progress: Progress = { at: 0, counters: [] };
    let retry: Item | undefined;
    do {
      const { items, next } = planner.plan(progress, share);
      if (retry) items.unshift(retry);
      await this.send(this.encode(items, tasks, control, retry), pace, signal);
      const status = new Uint32Array(await link.read(control, [{ start: 0, words: CONTROL.records }]));
      const stop = items[status[CONTROL.stop] - 1] as Exclude<Item, { kind: 'gate' }> | undefined;
      progress = stop?.next ?? next;
      retry = stop?.kind === 'launch' ? { ...stop, gated: false } : undefined;
      if (stop?.kind === 'halt' && stop.loop !== undefined) planner.lengthen(stop.loop);
      if (stop?.kind !== 'launch') continue;
      const recorded = status[CONTROL.recorded];
      if (recorded > 0) throw await failureOf(link, control, recorded, stop.launch, taskOf(stop.launch).compiled);
      await growShort(link, control, stop.launch);
      tasks = this.tasksOf(launchesOf(steps));
    } while (retry || progress.at < steps.length);
  }

  /** Submits launches that cannot fail, and does not wait for them. */
  async post(launches: readonly Launch[]): Promise<void> {
    await this.cache.prepare(launches);
    const tasks = this.tasksOf(launches);
    const items = launches.map(
      (launch): Item => ({ kind: 'launch', launch, gated: false, next: { at: 0, counters: [] } }),
    );
    const encoder = this.encode(items, tasks, this.controlFor(tasks));
    while (!encoder.done) encoder.submit(PACE.mostDispatches, PACE.mostInvocations);
  }

  private tasksOf(launches: readonly Launch[]): Map<Launch, Task> {
    return new Map(launches.map((launch) => [launch, createTask(launch, this.cache.get(launch))]));
  }

  private controlFor(tasks: ReadonlyMap<Launch, Task>): GPUBuffer {
    const words = [...tasks.values()].reduce((most, { control }) => Math.max(most, control), CONTROL.work);
    return this.link.reuseBuffer('control', words, USAGE.storage | USAGE.source | USAGE.target);
  }

  private encode(
    items: readonly Item[],
    tasks: ReadonlyMap<Launch, Task>,
    control: GPUBuffer,
    retry?: Item,
  ): BatchEncoder {
    const places = [0];
    for (const [k, item] of items.entries())
      places.push(places[k] + (item.kind === 'launch' ? (tasks.get(item.launch) as Task).slices.length : 1));
    const words = ORDER_WORDS * places[items.length];
    if (this.orders.length < words) {
      this.orders.dispose();
      this.orders = this.createOrders(2 * words);
    }
    const { orders } = this;
    const turns = items.map((item, k): Turn => {
      if (item.kind === 'launch')
        return { task: tasks.get(item.launch) as Task, gated: item.gated, retrying: item === retry };
      // The planner did not count the launch that is tried again.
      const until = item.kind === 'gate' ? places[item.until + (retry ? 1 : 0)] : 0;
      const launch =
        item.kind === 'gate' ? gateLaunch(orders, places[k], until, item.flag) : haltLaunch(orders, places[k]);
      return { task: createTask(launch, this.cache.get(launch)), gated: false };
    });
    this.link.write(control, 0, new Uint32Array(CONTROL.records));
    return new BatchEncoder(this.link, turns, control, allocationOf<BareSegment>(orders.store).buffer);
  }

  /** Two submissions are under way at a time, so that the GPU has work while the host encodes. */
  private async send(encoder: BatchEncoder, pace: { dispatches: number }, signal?: AbortSignal): Promise<void> {
    const { link } = this;
    let earlier: Promise<unknown> | undefined;
    for (;;) {
      signal?.throwIfAborted();
      encoder.submit(pace.dispatches, PACE.mostInvocations);
      if (encoder.done) return;
      const latest = link.device.queue.onSubmittedWorkDone().catch(() => {});
      if (earlier) {
        const since = performance.now();
        await link.wait(earlier);
        const factor = performance.now() - since < PACE.milliseconds ? 2 : 0.5;
        pace.dispatches = Math.min(PACE.mostDispatches, Math.ceil(factor * pace.dispatches));
      }
      earlier = latest;
    }
  }

  private createOrders(length: number): DeviceBuffer {
    const layout = layoutOf(u32, 'mixed');
    return privateBuffer(layout, new BareSegment(this.link, layout, [length], USAGE.indirect));
  }
}
