/** The host's way to the memos: flat arrays, with a row for each. */

import type { TileBuffer } from '../../../../data/buffer.ts';
import type { i32 } from '../../../../data/schema.ts';
import { locate } from '../../../../tiles/exchange.ts';
import type { TileSet } from '../../../../tiles/tile-set.ts';
import { vec3 } from '../../../../data/vector.ts';
import { widthOf } from '../../../system.ts';
import { pickRows } from '../../rows.ts';
import type { FlatMemos } from '../traversal.ts';
import type { GrainBuild } from './schemas.ts';

type Memo = GrainBuild['Memo'];
type Counts = TileBuffer<typeof i32>;

export async function readMemos(memos: TileBuffer<Memo>, counts: Counts): Promise<FlatMemos> {
  const sizes = await Promise.all(memos.lengths.map(async (_, tile) => (await counts.tile(tile).read())[0]));
  const flat: Record<string, Float64Array> = {};
  for (const [name, schema] of Object.entries(memos.schema.fields)) {
    const width = widthOf(schema);
    flat[name] = new Float64Array(width * sizes.reduce((a, b) => a + b));
    let at = 0;
    for (const [tile, size] of sizes.entries()) {
      const values = await memos
        .tile(tile)
        .field(name as 'id')
        .read();
      flat[name].set(values.subarray(0, size * width), at);
      at += size * width;
    }
  }
  return flat as unknown as FlatMemos;
}

/** Gives each memo to the tile that holds its position. */
export function placeMemos(tiles: TileSet, Memo: Memo, counts: Counts, flat?: FlatMemos): TileBuffer<Memo> {
  if (!flat) return tiles.arrays(Memo);
  const { position } = flat;
  const members = tiles.partition.regions.map((): number[] => []);
  for (let k = 0; k < flat.id.length; k++)
    members[locate(tiles.partition.cuts, vec3(position[3 * k], position[3 * k + 1], position[3 * k + 2]))].push(k);
  const memos = tiles.arrays(Memo, (tile) => members[tile].length);
  for (const [tile, rows] of members.entries()) {
    void counts.tile(tile).write([rows.length]);
    for (const [name, schema] of Object.entries(Memo.fields)) {
      const values = pickRows(flat[name as 'id'], Int32Array.from(rows), widthOf(schema));
      void memos
        .tile(tile)
        .field(name as 'id')
        .write(values);
    }
  }
  return memos;
}
