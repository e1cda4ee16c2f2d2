/** Threads in a browser. `threads.node.ts` takes this file's place in Node. */

/** The host's end of a worker. */
export interface Thread {
  post(message: unknown): void;
  /** Whether the process must stay alive for this thread. */
  hold(held: boolean): void;
  stop(): Promise<unknown>;
}

export interface ThreadEvents {
  message(message: never): void;
  death(cause: unknown): void;
}

export function coreCount(): number {
  return navigator.hardwareConcurrency;
}

export function startThread(events: ThreadEvents): Thread {
  const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  worker.addEventListener('message', ({ data }) => events.message(data as never));
  worker.addEventListener('error', ({ message }) => events.death(new Error(message)));
  return { post: (message) => worker.postMessage(message), hold() {}, stop: async () => worker.terminate() };
}

/** In a worker: answers each of the host's messages. */
export function serve(answer: (request: never) => unknown): void {
  self.addEventListener('message', ({ data }) => self.postMessage(answer(data as never)));
}
