/** The entry point of a worker thread. */

import { serve } from '#threads';
import { CrewMember } from './crew.ts';
import type { ChunkFunction, Code, Reply, Request } from './protocol.ts';

const functions: ChunkFunction[] = [];

serve((request: Request): Reply => {
  functions.push(...request.codes.map((code) => load(code, request.memory)));
  return new CrewMember(request, functions).work();
});

function load({ module }: Code, memory: WebAssembly.Memory): ChunkFunction {
  return new WebAssembly.Instance(module, { env: { memory } }).exports.run as ChunkFunction;
}
