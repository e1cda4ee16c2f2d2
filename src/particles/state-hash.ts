/** A SHA-256 digest of arrays too large to hold at once, or to copy: the digest of the digests of their pieces. */

import type { TypedArray } from '../data/layout.ts';
import type { Histories } from './engine/backend.ts';
import { pickRows } from './engine/rows.ts';

const PIECE_BYTES = 1 << 20;

export async function hashArrays(sources: readonly (() => Promise<TypedArray>)[]): Promise<string> {
  if (!crypto.subtle) throw new Error('stateHash needs a secure context: a page from https or localhost');
  const digest = async (bytes: Uint8Array): Promise<Uint8Array> =>
    new Uint8Array(await crypto.subtle.digest('SHA-256', bytes as BufferSource));
  const digests: number[] = [];
  for (const source of sources) {
    const { buffer, byteLength } = await source();
    const bytes = new Uint8Array(buffer, 0, byteLength);
    for (let at = 0; at < bytes.length; at += PIECE_BYTES)
      digests.push(...(await digest(bytes.subarray(at, at + PIECE_BYTES))));
  }
  return Array.from(await digest(Uint8Array.from(digests)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Each history's key and numbers, in an order that no device or tiling changes. */
export function inKeyOrder({ id, partner, face, history }: Histories): Float64Array {
  const order = new Int32Array(id.length)
    .map((_, k) => k)
    .sort((a, b) => id[a] - id[b] || partner[a] - partner[b] || face[a] - face[b]);
  const numbers = new Float64Array(3 * order.length + history.length);
  for (const [column, values] of [id, partner, face, history].entries())
    numbers.set(pickRows(values, order, values.length / Math.max(1, order.length)), column * order.length);
  return numbers;
}
