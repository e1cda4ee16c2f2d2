/** Files by path where there is no file system, as in a browser. `files.node.ts` takes its place in Node. */

import { type Chunks, fetchChunks } from './chunks.ts';

export interface OutputFile {
  append(text: string): Promise<void>;
  close(): Promise<void>;
}

/** A path is relative to the page. */
export function fileChunks(path: string | URL): Chunks {
  return fetchChunks(path);
}

export function createFile(_path: string | URL): Promise<OutputFile> {
  return Promise.reject(new Error('there is no file system outside Node'));
}

/** A bundle has no folders, so the path stays relative to the page. */
export function pathBeside(_callee: (...args: never[]) => unknown, path: string): string {
  return path;
}
