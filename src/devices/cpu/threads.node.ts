/** Threads in Node. `threads.ts` takes this file's place elsewhere. */

import { availableParallelism } from 'node:os';
import { parentPort, Worker } from 'node:worker_threads';
import type { Service, Thread, ThreadEvents } from './threads.ts';

export const SHARES_MEMORY: boolean = true;

export const coreCount: () => number = availableParallelism;

export function startThread(events: ThreadEvents): Thread {
  // With the script's own options, each worker would load the TypeScript loader, which it does not need.
  const worker = new Worker(new URL('./worker.js', import.meta.url), { execArgv: [] });
  worker.on('message', (message) => events.message(message as never));
  worker.on('error', events.death);
  worker.on('exit', (code) => events.death(new Error(`it exited with code ${code}`)));
  worker.unref();
  return {
    post: (message) => worker.postMessage(message),
    hold: (held) => (held ? worker.ref() : worker.unref()),
    stop: () => worker.terminate(),
  };
}

export function serve(service: Service): void {
  parentPort?.on('message', (message) => {
    void service(message as never, (reply, transfer) => parentPort?.postMessage(reply, transfer));
  });
}

export function nextTask(): Promise<void> {
  return new Promise(setImmediate);
}
