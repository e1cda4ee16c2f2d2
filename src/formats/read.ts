/** Reading turns a source into frames. */

import type { LoadedFrame } from './frame.ts';
import { type AtomStyle, checkAtomStyle } from './lammps/atom-style.ts';
import { readDataFile } from './lammps/data-file.ts';
import { Rows } from './rows.ts';
import { openSource, type Source } from './source.ts';

export interface ReadOptions {
  /** The atom style of a LAMMPS data file. It overrules the comment after `Atoms`. */
  readonly atomStyle?: AtomStyle;
}

/**
 * Reads the first frame of a file. A broken file rejects with a `FileError` that names the line and the cause.
 *
 * @example
 * const { count, box, fields } = await readFrame('liquid.data');
 */
export async function readFrame(source: Source, options?: ReadOptions): Promise<LoadedFrame> {
  for await (const frame of readFrames(source, options)) return frame;
  throw new Error('a reader ended with neither a frame nor an error');
}

/** Reads every frame of a file, one at a time. A LAMMPS data file has one. */
export async function* readFrames(source: Source, options: ReadOptions = {}): AsyncGenerator<LoadedFrame, void> {
  checkAtomStyle(options.atomStyle);
  const opened = openSource(source);
  try {
    yield await readDataFile(new Rows(opened), options.atomStyle);
  } finally {
    await opened.pieces.return();
  }
}
