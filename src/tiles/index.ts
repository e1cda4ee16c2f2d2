/** `tilework/tiles`: vertices, and the data in their tiles' memory. */

export { anyLane, forLanes, maxLanes, reserve, sumLanes } from '../compiler/intrinsics.ts';
export { incoming, local, scratch } from '../data/access.ts';
export type { TileBuffer } from '../data/buffer.ts';
export { alignOf, offsetOf, sizeOf } from './bytes/c-layout.ts';
export { type BufferOf, type ByteSchema, byte, type PackedArray, type PackedBuffer } from './bytes/packed-buffer.ts';
export { reinterpret } from './bytes/reinterpret.ts';
export { computeSet } from './vertices/compute-set.ts';
export { BudgetError, IPU_TILE_BYTES, type MemoryReport, type MemoryUse, type TileMemory } from './vertices/ledger.ts';
export type {
  FieldsAccess,
  PerTile,
  TiledAccess,
  VertexArguments,
  VertexHostArguments,
} from './vertices/parameters.ts';
export { fields, localInput, shared } from './vertices/parameters.ts';
export { copyBetweenTiles, type Route } from './vertices/tile-copy.ts';
export { createTiles, type Tiles, type TilesOptions } from './vertices/tiles.ts';
export {
  type MultiVertex,
  multiVertex,
  type PlacedVertex,
  type Vertex,
  vertex,
  type Worker,
} from './vertices/vertex.ts';
