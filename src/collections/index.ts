/** `tilework/collections`: steps over whole buffers, and data structures for kernels. */

export type { CollectionSchema } from '../data/collection.ts';
export { loadBytes, saveBytes } from './bytes.ts';
export {
  type Cell2,
  type Cell3,
  fromMorton2,
  fromMorton3,
  fromWideMorton2,
  fromWideMorton3,
  Morton,
  morton2,
  morton3,
  wideMorton2,
  wideMorton3,
} from './morton.ts';
export { Octree, Quadtree, type TreeOf } from './octree/entries.ts';
export { octree, type PointTree, quadtree } from './octree/octree.ts';
export { forEachWithin, type Neighbour, nearest } from './octree/queries.ts';
export { type CompactOptions, compact, compactIndices } from './steps/compact.ts';
export { type HistogramOptions, histogram } from './steps/histogram.ts';
export { radixSort, type SortOptions } from './steps/radix-sort.ts';
export { type ScanOptions, scan } from './steps/scan.ts';
export type { Step, StepOptions } from './steps/workspace.ts';
export { type Arena, type ArenaSchema, arena, type ReadonlyArena, type SharedArena } from './structures/arena.ts';
export {
  type HashMap,
  type HashMapSchema,
  hashMap,
  type ReadonlyHashMap,
  type SharedHashMap,
} from './structures/hash-map.ts';
export { Handle, type Pool, type PoolSchema, pool, type ReadonlyPool, type SharedPool } from './structures/pool.ts';
export {
  type ArrayList,
  type ArrayListSchema,
  arrayList,
  type Queue,
  type QueueSchema,
  queue,
  type ReadonlySequence,
  type SharedSequence,
} from './structures/sequences.ts';
export {
  type ReadonlyZOrderMap,
  type SharedZOrderMap,
  type ZOrderMap,
  type ZOrderMapSchema,
  zOrderMap,
} from './structures/z-order-map.ts';
