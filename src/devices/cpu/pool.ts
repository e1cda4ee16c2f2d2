/** The host's side of the worker threads. They keep the process alive only while they have work. */

import { startThread } from '#threads';
import type { Reply, Request } from './protocol.ts';
import type { Thread } from './threads.ts';

export class Pool {
  private readonly threads: readonly Thread[];
  private readonly waiting: { resolve(reply: Reply): void; reject(error: Error): void }[] = [];
  private death: Error | undefined;
  private readonly interrupt: () => void;

  /** `interrupt` makes running kernels return. */
  constructor(size: number, interrupt: () => void) {
    this.interrupt = interrupt;
    this.threads = Array.from({ length: size }, (_, k) =>
      startThread({ message: (reply: Reply) => this.waiting[k].resolve(reply), death: (cause) => this.die(cause) }),
    );
  }

  /** Sends every thread the request, and waits for all their replies. */
  async ask(request: Omit<Request, 'thread' | 'threads'>): Promise<Reply[]> {
    if (this.death) throw this.death;
    const { threads } = this;
    const replies = threads.map(
      (worker, thread) =>
        new Promise<Reply>((resolve, reject) => {
          this.waiting[thread] = { resolve, reject };
          worker.hold(true);
          worker.post({ ...request, thread, threads: threads.length });
        }),
    );
    try {
      return await Promise.all(replies);
    } finally {
      for (const worker of threads) worker.hold(false);
    }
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
