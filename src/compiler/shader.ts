/**
 * What a shader and the host agree on. A kernel becomes one WGSL module. Its entry `main` runs a *slice* of the
 * launch's invocations, and `finish` joins the partial results that each workgroup left for its reductions. All memory
 * is 32-bit words, and a narrower entry takes a whole one.
 *
 * Binding 0 is the dispatch's argument block, binding 1 the device's control words, and the rest are *slots*: storage
 * buffers that each hold one or more of the kernel's buffers.
 */

import type { Column, Layout } from '../data/layout.ts';
import type { Binding, Site, Type } from './ir.ts';

export interface Shader {
  readonly text: string;
  readonly slots: readonly Slot[];
  /** A record of site `k + 1` reports values of these types for `failures[k]`. */
  readonly failures: readonly { readonly site: Site; readonly types: readonly Type[] }[];
  /** How many partial results each workgroup leaves. With none, there is no `finish`. */
  readonly partials: number;
  readonly workgroupSize: number;
}

export interface Slot {
  readonly bindings: readonly Binding[];
  readonly access: 'read' | 'write' | 'atomic';
}

export const FIRST_SLOT = 2;

export const WORKGROUP_SIZE = 128;

/**
 * The words that open the argument block. `zero` is a 0 that no shader compiler can see through. A `ticket` names one
 * run of a launch. The slice has the invocations from `first` up to `end`. When `retrying`, only marked tiles run.
 */
export const HEADER = {
  zero: 0,
  ticket: 1,
  first: 2,
  end: 3,
  sizeX: 4,
  sizeY: 5,
  sizeZ: 6,
  retrying: 7,
  words: 8,
} as const;

/** The words that describe a segment. A store opens with one such descriptor for each. */
export const DESCRIPTOR = { base: 0, stride: 1, length: 2, words: 3 } as const;

/** A buffer's part of the argument block: its segment's descriptor, and where in its slot the store starts. */
export const BUFFER_ARGUMENT = { ...DESCRIPTOR, origin: 3, segments: 4, words: 5 } as const;

/** A record of a failure. An f64 takes both words of its value, and any other type the first. */
export const RECORD = { invocation: 0, site: 1, values: 2, words: 16 } as const;

export const MOST_RECORDS = 1024;

/**
 * `stop` is the ticket of the launch that failed or ran short, after which no other runs. An invocation that fails
 * leaves a record if it is the lowest so far, which `lowest` holds the complement of. From `work` on, a vertex's tiles
 * each have a mark, and then come the partial results.
 */
export const CONTROL = { stop: 0, lowest: 1, recorded: 2, records: 4, work: 4 + MOST_RECORDS * RECORD.words } as const;

/** What a tile ran short of: the binding's position plus 1, or 0 if nothing, and the length that it wants. */
export const MARK = { binding: 0, wanted: 1, words: 2 } as const;

/** A column starts this many strides after its segment's base. */
export function columnStart({ columns }: Layout, column?: Column): number {
  const before = column ? columns.slice(0, columns.indexOf(column)) : columns;
  return before.reduce((total, { width }) => total + width, 0);
}

/** The word at which each binding's part of the argument block starts, and then the block's size. */
export function argumentOffsets(bindings: readonly Binding[]): number[] {
  const offsets: number[] = [HEADER.words];
  for (const { mode, layout, position } of bindings)
    offsets.push(offsets[position] + (mode === 'value' ? columnStart(layout) : BUFFER_ARGUMENT.words));
  return offsets;
}
