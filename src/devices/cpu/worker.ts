/** The entry point of a worker thread. */

import { linkNative } from '#native';
import { nextTask, serve } from '#threads';
import { CrewMember } from './crew.ts';
import { DirectMemory } from './memory.ts';
import type { ChunkFunction, Code, Message, Reply, Run } from './protocol.ts';

/** How long a lone worker runs before it looks at its messages, one of which may cancel the run. */
const SLICE_MILLISECONDS = 10;

const functions: ChunkFunction[] = [];
/** A lone worker's memory. */
let own: DirectMemory | undefined;
/** A team's memory, which comes with the first run. */
let shared: WebAssembly.Memory;

serve(async (message: Message, answer) => {
  if (message.kind === 'share') {
    shared = message.memory ?? shared;
    const request = { ...message.request, memory: shared };
    load(request.codes, request.memory);
    // Growing by nothing brings this thread's view up to date with what the host has added.
    request.memory.grow(0);
    return answer(new CrewMember(request, functions).work());
  }
  const memory = (own ??= new DirectMemory(false));
  if (message.kind === 'run') return answer(await runAlone(message.run, memory.wasm));
  if (message.kind === 'edit') {
    for (const [name, ...values] of message.edits) Reflect.apply(memory[name], memory, values);
    return;
  }
  const copies = message.ranges.map(({ storage, address, length }) => memory.view(storage, address, length).slice());
  answer(
    copies,
    copies.map(({ buffer }) => buffer),
  );
});

async function runAlone(run: Run, memory: WebAssembly.Memory): Promise<Reply> {
  load(run.codes, memory);
  for (let { retry } = run; ; retry = undefined) {
    const until = performance.now() + SLICE_MILLISECONDS;
    const reply = new CrewMember({ ...run, retry, until, memory, thread: 0, threads: 1 }, functions).work();
    if (!reply.paused) return reply;
    await nextTask();
  }
}

function load(codes: readonly Code[], memory: WebAssembly.Memory): void {
  for (const code of codes) {
    if (code.kind === 'native') functions.push(linkNative(code.address, memory));
    else functions.push(new WebAssembly.Instance(code.module, { env: { memory } }).exports.run as ChunkFunction);
  }
}
