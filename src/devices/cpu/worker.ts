/** The entry point of a worker thread. */

import { linkNative } from '#native';
import { serve } from '#threads';
import { CrewMember } from './crew.ts';
import type { ChunkFunction, Code, Reply, Request } from './protocol.ts';

const functions: ChunkFunction[] = [];

serve((request: Request): Reply => {
  functions.push(...request.codes.map((code) => load(code, request.memory)));
  return new CrewMember(request, functions).work();
});

function load(code: Code, memory: WebAssembly.Memory): ChunkFunction {
  if (code.kind === 'native') return linkNative(code.address, memory);
  return new WebAssembly.Instance(code.module, { env: { memory } }).exports.run as ChunkFunction;
}
