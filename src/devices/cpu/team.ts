/**
 * A *team* is a device's workers with their memory. Where threads can share a memory, the host touches it directly.
 * Where they cannot, as in a page that is not cross-origin isolated, a *lone* worker holds it and the host sends
 * messages.
 */

import { SHARES_MEMORY } from '#threads';
import { CANCEL_ADDRESS } from '../../compiler/machine.ts';
import type { Storage, TypedArray } from '../../data/layout.ts';
import { DirectMemory, type Memory, MOST_BYTES, type Range } from './memory.ts';
import { Pool } from './pool.ts';
import type { Edit, Reply, Run } from './protocol.ts';

export interface Team {
  readonly threads: number;
  readonly memory: Memory;
  /** Gives each thread's reply. */
  run(run: Run): Promise<Reply[]>;
  /** Sets the word that stops a run. */
  cancel(): void;
  stop(): Promise<void>;
}

export function startTeam(threads: number): Team {
  return SHARES_MEMORY ? new SharingTeam(threads) : new LoneWorker();
}

class SharingTeam implements Team {
  readonly threads: number;
  readonly memory = new DirectMemory(true);
  private shared = false;
  private readonly pool: Pool;
  private cancelWord = this.memory.view('i32', CANCEL_ADDRESS, 1) as Int32Array;

  constructor(threads: number) {
    this.threads = threads;
    this.pool = new Pool(threads, () => this.cancel());
  }

  run(run: Run): Promise<Reply[]> {
    const { threads, memory } = this;
    // A thread keeps every copy of a memory that it is sent until its next full collection, and each slows later runs.
    const first = this.shared ? undefined : memory.wasm;
    this.shared = true;
    return this.pool.ask((thread) => ({ kind: 'share', memory: first, request: { ...run, thread, threads } }));
  }

  cancel(): void {
    Atomics.store(this.cancelWord, 0, 1);
  }

  async stop(): Promise<void> {
    await this.pool.stop();
    this.memory.release();
    this.cancelWord = new Int32Array(1);
  }
}

class LoneWorker implements Team, Memory {
  readonly threads = 1;
  readonly capacity = MOST_BYTES;
  readonly memory: Memory = this;
  private readonly pool = new Pool(1, () => this.cancel());
  private readonly unsent: Edit[] = [];

  run(run: Run): Promise<Reply[]> {
    this.flush();
    return this.pool.ask(() => ({ kind: 'run', run }));
  }

  cancel(): void {
    this.write('i32', CANCEL_ADDRESS, [1]);
  }

  stop(): Promise<void> {
    return this.pool.stop();
  }

  async read(ranges: readonly Range[]): Promise<TypedArray[]> {
    this.flush();
    return (await this.pool.ask<TypedArray[]>(() => ({ kind: 'read', ranges })))[0];
  }

  cover(end: number): void {
    this.send(['cover', end]);
  }

  clear(address: number, bytes: number): void {
    this.send(['clear', address, bytes]);
  }

  write(storage: Storage, address: number, values: ArrayLike<number>): void {
    this.send(['write', storage, address, values]);
  }

  copy(to: number, from: number, bytes: number): void {
    this.send(['copy', to, from, bytes]);
  }

  /** Edits that are made together travel together. */
  private send(edit: Edit): void {
    if (this.unsent.push(edit) === 1) queueMicrotask(() => this.flush());
  }

  private flush(): void {
    if (this.unsent.length > 0) this.pool.tell({ kind: 'edit', edits: this.unsent.splice(0) });
  }
}
