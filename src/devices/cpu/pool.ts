/** The host's side of the worker threads. They keep the process alive only while they have work. */

import { startThread } from '#threads';
import type { Message } from './protocol.ts';
import type { Thread } from './threads.ts';

export class Pool {
  private readonly threads: readonly Thread[];
  private readonly waiting: { resolve(reply: never): void; reject(error: Error): void }[] = [];
  private death: Error | undefined;
  private readonly interrupt: () => void;

  /** `interrupt` makes running kernels return. */
  constructor(size: number, interrupt: () => void) {
    this.interrupt = interrupt;
    this.threads = Array.from({ length: size }, (_, k) =>
      startThread({ message: (reply) => this.waiting[k].resolve(reply), death: (cause) => this.die(cause) }),
    );
  }

  /** Sends every thread its message, and waits for all their replies. */
  async ask<Reply>(messageFor: (thread: number) => Message): Promise<Reply[]> {
    if (this.death) throw this.death;
    const { threads } = this;
    const replies = threads.map(
      (worker, thread) =>
        new Promise<Reply>((resolve, reject) => {
          this.waiting[thread] = { resolve, reject };
          worker.hold(true);
          worker.post(messageFor(thread));
        }),
    );
    try {
      return await Promise.all(replies);
    } finally {
      for (const worker of threads) worker.hold(false);
    }
  }

  /** Sends every thread a message that has no reply. */
  tell(message: Message): void {
    for (const worker of this.threads) worker.post(message);
  }

  async stop(): Promise<void> {
    this.death ??= new Error('this device has been disposed');
    this.interrupt();
    await Promise.all(this.threads.map((thread) => thread.stop()));
  }

  /** The others may be waiting for the dead thread's chunks, so all are stopped. */
  private die(cause: unknown): void {
    if (this.death) return;
    this.death = new Error(`a worker thread died, so this device can run nothing more: ${(cause as Error).message}`, {
      cause,
    });
    for (const { reject } of this.waiting) reject(this.death);
    void this.stop();
  }
}
