/** A *source* is where a file's bytes come from. Opening one gives its name, for messages, and its text in pieces. */

import { fileChunks } from '#files';
import { type Chunks, fetchChunks, streamChunks } from './chunks.ts';
import { accessError } from './file-error.ts';

/** A path, a `file:` or `http(s):` URL, a Blob, a web stream or a Node stream. */
export type Source = string | URL | Blob | ReadableStream<Uint8Array | string> | AsyncIterable<Uint8Array | string>;

export interface OpenSource {
  readonly name: string;
  /** Ending this early releases the file or the connection. */
  readonly pieces: AsyncGenerator<string, void>;
}

/** A stream may hand over a whole file as one chunk, which as text could be longer than a string can be. */
const pieceBytes = 1 << 16;

export function openSource(source: Source): OpenSource {
  const { name, chunks } = locate(source);
  return { name, pieces: decode(name, chunks) };
}

function locate(source: Source): { name: string; chunks: Chunks } {
  if (typeof source === 'string') {
    const isUrl = /^(file|https?):\/\//i.test(source) && URL.canParse(source);
    return isUrl ? locate(new URL(source)) : { name: source, chunks: fileChunks(source) };
  }
  if (source instanceof URL) {
    if (source.protocol === 'file:') return { name: source.href, chunks: fileChunks(source) };
    // A query often holds an access token, which has no place in a message.
    return { name: source.host ? source.origin + source.pathname : source.protocol, chunks: fetchChunks(source) };
  }
  if (source instanceof Blob) {
    return { name: source instanceof File ? source.name : '<blob>', chunks: streamChunks(source.stream()) };
  }
  if (typeof source === 'object' && source !== null) {
    if ('getReader' in source) return { name: '<stream>', chunks: streamChunks(source) };
    if (Symbol.asyncIterator in source) {
      return { name: 'path' in source && typeof source.path === 'string' ? source.path : '<stream>', chunks: source };
    }
  }
  throw new TypeError('a source is a path, a URL, a Blob or a stream. Wrap bytes or text in new Blob([...]).');
}

async function* decode(name: string, chunks: Chunks): AsyncGenerator<string, void> {
  const decoder = new TextDecoder();
  try {
    for await (const chunk of chunks) {
      if (typeof chunk === 'string') {
        yield chunk;
        continue;
      }
      if (!ArrayBuffer.isView(chunk)) throw new TypeError('the stream gives neither bytes nor text');
      for (let start = 0; start < chunk.length; start += pieceBytes) {
        yield decoder.decode(chunk.subarray(start, start + pieceBytes), { stream: true });
      }
    }
    yield decoder.decode();
  } catch (cause) {
    throw accessError(name, 'read', cause);
  }
}
