/** The backend that runs everywhere, and gives the same bits everywhere. */

import assemble from 'watr/compile';
import { emitWasm } from '../../compiler/emit/wasm.ts';
import type { Backend } from './backend.ts';

export const WASM: Backend = {
  kind: 'wasm',
  lanes: 4,
  fuses: false,
  emit: emitWasm,
  build: async (text) => ({ kind: 'wasm', module: await WebAssembly.compile(assemble(text) as BufferSource) }),
};
