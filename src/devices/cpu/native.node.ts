/** The way into native code. What it needs loads on first use, so a start on `wasm` pays nothing for it. */

import { createRequire } from 'node:module';
import type * as Koffi from 'koffi';
import type { NativeBackend } from './native.ts';
import type { ChunkFunction } from './protocol.ts';

let signature: ReturnType<typeof Koffi.proto> | undefined;

export async function openNative(): Promise<NativeBackend> {
  const koffi = loadKoffi();
  const { openBackend } = await import('./native/backend.node.ts');
  return openBackend((path) => koffi.load(path));
}

/** A shared memory stays where it is as it grows. */
export function linkNative(address: bigint, memory: WebAssembly.Memory): ChunkFunction {
  const koffi = loadKoffi();
  if (!signature) {
    // koffi sets up a thread's stack for calls when that thread first loads a library, and crashes without one.
    koffi.load(null);
    signature = koffi.proto('int', ['void *', 'int', 'int', 'int']);
  }
  const run = koffi.decode(address, signature) as (start: bigint, ...rest: Parameters<ChunkFunction>) => number;
  const start = koffi.address(new Uint8Array(memory.buffer, 0, 1));
  return (args, chunk, thread) => run(start, args, chunk, thread);
}

function loadKoffi(): typeof Koffi {
  try {
    return createRequire(import.meta.url)('koffi') as typeof Koffi;
  } catch (cause) {
    throw new Error(`the package koffi did not load: ${(cause as Error).message.split('\n')[0]}`, { cause });
  }
}
