/** Files by path in Node. `files.ts` takes its place elsewhere. */

import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import type { Chunks } from './chunks.ts';
import type { OutputFile } from './files.ts';

export async function* fileChunks(path: string | URL): Chunks {
  yield* createReadStream(path);
}

export async function createFile(path: string | URL): Promise<OutputFile> {
  const handle = await open(path, 'w');
  // Unlike `write`, `appendFile` goes on after a short write, so a full disk cannot pass unnoticed.
  return { append: (text) => handle.appendFile(text), close: () => handle.close() };
}
