/** A *chunk* is a piece of a file as it arrives: bytes, or text where a stream has decoded them. */

export type Chunks = AsyncIterable<Uint8Array | string>;

/** Safari's streams are not async iterables, so this goes through a reader. */
export async function* streamChunks(stream: ReadableStream<Uint8Array | string>): Chunks {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel();
  }
}

export async function* fetchChunks(location: string | URL): Chunks {
  const response = await fetch(location);
  if (!response.ok) {
    await response.body?.cancel();
    throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
  }
  if (response.body) yield* streamChunks(response.body);
}
