/** The backend that runs everywhere, and gives the same bits everywhere. */

import { nextTask, SHARES_MEMORY } from '#threads';
import { emitWasm } from '../../compiler/emit/wasm.ts';
import { assembleWasm } from '../../compiler/emit/wasm-binary.ts';
import type { Backend } from './backend.ts';

export const WASM: Backend = {
  kind: 'wasm',
  lanes: 4,
  fuses: false,
  emit: (body) => emitWasm(body, SHARES_MEMORY),
  async build(text) {
    await nextTask();
    return { kind: 'wasm', module: await compile(assembleWasm(text)) };
  },
};

async function compile(bytes: BufferSource): Promise<WebAssembly.Module> {
  try {
    return await WebAssembly.compile(bytes);
  } catch (cause) {
    if (!/CSP|Content.Security.Policy/i.test((cause as Error).message)) throw cause;
    throw new Error(
      "the browser would not compile a kernel. The page's Content-Security-Policy must allow script-src 'wasm-unsafe-eval'",
      { cause },
    );
  }
}
