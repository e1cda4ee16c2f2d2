/** Turns a batch's tasks into commands. Each dispatch has its own copy of its task's argument block. */

import { FIRST_SLOT, HEADER } from '../../compiler/shader.ts';
import { ORDER_WORDS } from './gates.ts';
import { type Link, USAGE } from './link.ts';
import type { Slice, Task, Tenant } from './task.ts';

/** One run of a task. Its ticket is its place in the batch, counted from 1. */
export interface Turn {
  readonly task: Task;
  /** Whether a gate may switch it off. */
  readonly gated: boolean;
  readonly retrying?: boolean;
}

interface Dispatch extends Turn {
  readonly slice: Slice;
  /** The word at which its argument block starts. */
  readonly at: number;
}

/** WebGPU binds a uniform at a multiple of 256 bytes. */
const BLOCK_ALIGNMENT = 64;

export function blockWords({ block }: Task): number {
  return BLOCK_ALIGNMENT * Math.ceil(block.length / BLOCK_ALIGNMENT);
}

export class BatchEncoder {
  private readonly link: Link;
  private readonly control: GPUBuffer;
  private readonly orders: GPUBuffer;
  private readonly dispatches: Dispatch[] = [];
  private readonly args: GPUBuffer;
  /** The buffers of the slots that are shared, by slot. */
  private readonly shared: GPUBuffer[] = [];
  private readonly groups = new Map<Task, GPUBindGroup>();
  private sent = 0;

  /** Uploads the argument blocks and the orders. */
  constructor(link: Link, turns: readonly Turn[], control: GPUBuffer, orders: GPUBuffer) {
    this.link = link;
    this.control = control;
    this.orders = orders;
    const blocks = new Uint32Array(turns.reduce((sum, { task }) => sum + task.slices.length * blockWords(task), 0));
    let at = 0;
    for (const [k, turn] of turns.entries()) {
      for (const slice of turn.task.slices) {
        this.dispatches.push({ ...turn, slice, at });
        blocks.set(turn.task.block, at);
        blocks[at + HEADER.ticket] = k + 1;
        blocks[at + HEADER.first] = slice.first;
        blocks[at + HEADER.end] = slice.end;
        blocks[at + HEADER.retrying] = Number(turn.retrying ?? false);
        at += blockWords(turn.task);
      }
    }
    this.args = link.reuseBuffer('arguments', blocks.length, USAGE.uniform | USAGE.target);
    link.write(this.args, 0, blocks);
    const counts = new Uint32Array(ORDER_WORDS * this.dispatches.length).fill(1);
    for (const [k, { slice }] of this.dispatches.entries()) counts[ORDER_WORDS * k] = slice.workgroups;
    link.write(orders, 0, counts);
    for (const { slots } of new Set(turns.map(({ task }) => task))) {
      for (const [k, tenants] of slots.entries()) {
        const { origin, buffer } = tenants[tenants.length - 1];
        const usage = USAGE.storage | USAGE.source | USAGE.target;
        if (tenants.length > 1) this.shared[k] = link.reuseBuffer(`slot ${k}`, origin + buffer.size / 4, usage);
      }
    }
  }

  get done(): boolean {
    return this.sent === this.dispatches.length;
  }

  /** Submits the next dispatches: at most this many, and no more once they have this many invocations. */
  submit(mostDispatches: number, mostInvocations: number): void {
    const { dispatches, orders } = this;
    const end = Math.min(dispatches.length, this.sent + mostDispatches);
    this.link.submit((encoder) => {
      let pass: GPUComputePassEncoder | undefined;
      const copy = (task: Task, inward: boolean): void => {
        for (const [k, tenants] of task.slots.entries()) {
          if (tenants.length === 1) continue;
          pass?.end();
          pass = undefined;
          for (const tenant of tenants) move(encoder, tenant, this.shared[k], inward);
        }
      };
      for (let invocations = 0; this.sent < end && invocations < mostInvocations; this.sent++) {
        const { task, gated, slice, at } = dispatches[this.sent];
        if (slice === task.slices[0]) copy(task, true);
        pass ??= encoder.beginComputePass();
        pass.setPipeline(slice.pipeline);
        pass.setBindGroup(0, this.groupOf(task), [4 * at]);
        if (gated) pass.dispatchWorkgroupsIndirect(orders, 4 * ORDER_WORDS * this.sent);
        else pass.dispatchWorkgroups(slice.workgroups);
        if (slice === task.slices.at(-1)) copy(task, false);
        invocations += slice.end - slice.first;
      }
      pass?.end();
    });
  }

  private groupOf(task: Task): GPUBindGroup {
    let group = this.groups.get(task);
    if (group) return group;
    const resources: GPUBufferBinding[] = [
      { buffer: this.args, size: task.block.byteLength },
      { buffer: this.control },
    ];
    for (const [k, tenants] of task.slots.entries())
      resources[FIRST_SLOT + k] = { buffer: tenants.length > 1 ? this.shared[k] : tenants[0].buffer };
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    group = this.link.device.createBindGroup({ layout: task.compiled.layout, entries });
    this.groups.set(task, group);
    return group;
  }
}

function move(encoder: GPUCommandEncoder, { buffer, origin, written }: Tenant, slot: GPUBuffer, inward: boolean): void {
  if (inward) encoder.copyBufferToBuffer(buffer, 0, slot, 4 * origin, buffer.size);
  else if (written) encoder.copyBufferToBuffer(slot, 4 * origin, buffer, 0, buffer.size);
}
