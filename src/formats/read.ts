/** Reading turns a source into frames. */

import type { LoadedFrame } from './frame.ts';
import { type AtomStyle, checkAtomStyle } from './lammps/atom-style.ts';
import { readDataFile } from './lammps/data-file.ts';
import { keywordOf } from './lammps/header.ts';
import { Rows } from './rows.ts';
import { openSource, type Source } from './source.ts';
import { readXyz } from './xyz/read-xyz.ts';

/** The format is told from no more lines than this. */
const previewLines = 32;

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
    const rows = new Rows(opened);
    if (await rows.preview(() => isXyz(rows, opened.name))) yield* readXyz(rows);
    else yield await readDataFile(rows, options.atomStyle);
  } finally {
    await opened.pieces.return();
  }
}

/** XYZ opens with a lone number. So may a data file, as its title, but then a line such as `500 atoms` follows. */
async function isXyz(rows: Rows, name: string): Promise<boolean> {
  let countLine: number | undefined;
  while (rows.line < previewLines && (await rows.nextLine())) {
    if (rows.wordCount === 0) continue;
    if (countLine === undefined && rows.wordCount === 1 && rows.isNumber(0)) countLine = rows.line;
    else if (countLine === undefined || rows.line > countLine + 1) {
      if (rows.isNumber(0) && keywordOf(rows) !== undefined) return false;
      if (countLine !== undefined) return true;
      // Otherwise only a name can say that this is XYZ, and broken, so that the error speaks of the right format.
      if (!/\.(ext)?xyz$/i.test(name) || /\p{Cc}/u.test(rows.words())) return false;
    }
  }
  return countLine !== undefined || /\.(ext)?xyz$/i.test(name);
}
