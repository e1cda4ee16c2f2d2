/** What every suite shares. */

import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const KINDS = ['native', 'wasm'] as const;
export type Kind = (typeof KINDS)[number];

/** The targets are stated for two threads, and every peer gets as many. */
export const THREADS = 2;

/** Holds the inputs and outputs of one run. */
export const WORK_FOLDER = mkdtempSync(join(tmpdir(), 'tilework-bench-'));

export interface Settings {
  readonly kinds: readonly Kind[];
  /** The name of the GPU, if there is one to time. */
  readonly gpu: string | undefined;
  /** Whether `native` uses it. */
  readonly hasAvx512: boolean;
  readonly size: number | undefined;
  readonly rounds: number;
  readonly quick: boolean;
}
