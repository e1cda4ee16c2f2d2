/** `tilework/collections`: steps over whole buffers, and data structures for kernels. */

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
export { type CompactOptions, compact, compactIndices } from './steps/compact.ts';
export { type HistogramOptions, histogram } from './steps/histogram.ts';
export { radixSort, type SortOptions } from './steps/radix-sort.ts';
export { type ScanOptions, scan } from './steps/scan.ts';
export type { Step, StepOptions } from './steps/workspace.ts';
