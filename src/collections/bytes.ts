/** A buffer as bytes: a line that says what it holds, and then its columns, least significant byte first. */

import { DeviceBuffer } from '../data/buffer.ts';
import { createColumns } from '../data/columns.ts';
import type { TypedArray } from '../data/layout.ts';
import { describe, schemaName } from '../data/schema.ts';

/** An error shows no more than this of a line that it was given. */
const MOST_SHOWN = 300;

/**
 * The exact contents of a buffer, or of one tile's array, for a file or another device.
 *
 * @example
 * await loadBytes(onGpu, await saveBytes(tiles.tile(3)));
 */
export function saveBytes(buffer: DeviceBuffer): Promise<Uint8Array> {
  requireBuffer(buffer, 'saveBytes');
  const { store, segment } = buffer;
  return store.read(segment, store.layout.columns, (data) => {
    const columns = createColumns(store.layout.root, buffer.length);
    for (const [column, entries] of columns) entries.set((data.get(column) as TypedArray).subarray(0, entries.length));
    const parts = [new TextEncoder().encode(`${headerOf(buffer)}\n`), ...Array.from(columns.values(), bytesOf)];
    const bytes = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
    let at = 0;
    for (const part of parts) bytes.set(part, (at += part.length) - part.length);
    return bytes;
  });
}

/** Fills a buffer from what `saveBytes` gave for one of the same schema and length. */
export function loadBytes(buffer: DeviceBuffer, bytes: Uint8Array): Promise<void> {
  requireBuffer(buffer, 'loadBytes');
  if (!(bytes instanceof Uint8Array)) throw new TypeError(`loadBytes takes a Uint8Array, not ${describe(bytes)}`);
  const { store, segment, length } = buffer;
  const header = headerOf(buffer);
  let at = bytes.indexOf(10) + 1;
  const found = new TextDecoder().decode(bytes.slice(0, Math.max(0, Math.min(at - 1, 4 * header.length + MOST_SHOWN))));
  if (!found.startsWith(OPENING)) throw new TypeError('these bytes did not come from saveBytes');
  if (found !== header) {
    const [given, wanted] = [found, header].map((line) => line.slice(OPENING.length));
    throw new TypeError(`these bytes hold ${given}, and the buffer holds ${wanted}`);
  }
  const expected = at + length * store.layout.bytesPerElement;
  if (bytes.length !== expected) throw new RangeError(`there are ${bytes.length} bytes, and there must be ${expected}`);
  const columns = createColumns(store.layout.root, length);
  for (const entries of columns.values()) bytesOf(entries).set(bytes.subarray(at, (at += entries.byteLength)));
  return store.write(segment, 0, columns);
}

const OPENING = 'tilework 1: ';

/** The size tells one precision from the other, where the schema has a `real`. */
function headerOf({ schema, length, store }: DeviceBuffer): string {
  return `${OPENING}${length} of ${JSON.stringify(schemaName(schema)).slice(1, -1)} in ${store.layout.bytesPerElement} bytes each`;
}

function bytesOf({ buffer }: TypedArray): Uint8Array {
  return new Uint8Array(buffer);
}

function requireBuffer(buffer: DeviceBuffer, what: string): void {
  if (!(buffer instanceof DeviceBuffer))
    throw new TypeError(`${what} takes a buffer, or one tile's from tile(k), not ${describe(buffer)}`);
  if (buffer.store.layout.links.length > 0) throw new TypeError(`${what} cannot take a buffer of objects`);
}
