/** Threads in a browser. `threads.node.ts` takes this file's place in Node. */

import { THREAD_SCRIPT } from './thread-script.ts';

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

/** What a worker does with a message. If it rejects, the worker has died. */
export type Service = (message: never, answer: (reply: unknown, transfer?: ArrayBuffer[]) => void) => Promise<void>;

/** A page can send a shared memory to a worker only if it is cross-origin isolated. */
export const SHARES_MEMORY: boolean = globalThis.crossOriginIsolated === true;

const REFUSED = "the browser would not start it. The page's Content-Security-Policy must allow worker-src blob:";

export function coreCount(): number {
  return navigator.hardwareConcurrency;
}

export function startThread(events: ThreadEvents): Thread {
  // A worker's script must be of the page's origin, which this module need not be. A blob is.
  const url = URL.createObjectURL(new Blob([THREAD_SCRIPT], { type: 'text/javascript' }));
  const worker = new Worker(url, { name: 'tilework' });
  worker.addEventListener('message', ({ data }) => events.message(data as never));
  worker.addEventListener('error', (event) => {
    event.preventDefault();
    // A script that throws gives a message. One that was never loaded gives none.
    events.death(new Error(event.message || REFUSED));
  });
  return {
    post: (message) => worker.postMessage(message),
    hold() {},
    async stop() {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
}

/** In a worker: serves each of the host's messages. */
export function serve(service: Service): void {
  self.addEventListener('message', ({ data }) => {
    service(data as never, (reply, transfer) => self.postMessage(reply, { transfer })).catch(die);
  });
  self.addEventListener('messageerror', () => die(new Error('it could not read a message')));
}

/** An error does not end a browser's worker, which would go on to answer from a memory that has missed edits. */
function die(error: unknown): void {
  reportError(error);
  self.close();
}

/** Lets the thread's other events run. A timer would do so too, but takes a second in a hidden tab. */
export function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(undefined);
  });
}
