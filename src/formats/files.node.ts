/** Files by path in Node. `files.ts` takes its place elsewhere. */

import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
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

/** Resolves a path from the folder of the module that is now calling `callee`. */
export function pathBeside(callee: (...args: never[]) => unknown, path: string): string {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const trace: { stack?: NodeJS.CallSite[] } = {};
  Object.assign(Error, { prepareStackTrace: (_: unknown, sites: unknown) => sites, stackTraceLimit: 4 });
  Error.captureStackTrace(trace, callee);
  // Code with no file, such as Array.prototype.map, is passed over.
  const caller = trace.stack?.map((site) => site.getFileName()).find(Boolean) ?? '';
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return resolve(dirname(caller.startsWith('file:') ? fileURLToPath(caller) : caller), path);
}
