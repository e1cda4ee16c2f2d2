/** The `native` device outside Node, where there is none. `native.node.ts` takes this file's place in Node. */

import type { Backend } from './backend.ts';
import type { Engine } from '../engine.ts';
import type { ChunkFunction } from './protocol.ts';

export interface NativeBackend extends Backend {
  /** The compiler and the vector width. */
  readonly detail: string;
  /** Nothing can end a thread that is in native code, so an exit would wait for this engine's kernels to end. */
  stopAtExit(engine: Engine): Engine;
}

const REASON = 'it needs Node, to run a C compiler';

/** Rejects with the reason if native code cannot run here. */
export function openNative(): Promise<NativeBackend> {
  return Promise.reject(new Error(REASON));
}

/** In a worker: the function at an address of this process. */
export function linkNative(_address: bigint, _memory: WebAssembly.Memory): ChunkFunction {
  throw new Error(REASON);
}
