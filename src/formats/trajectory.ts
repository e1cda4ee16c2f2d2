/** A *trajectory* is a file of frames, one after another. Its extension chooses the format. */

import { createFile } from '#files';
import { accessError, FileError } from './file-error.ts';
import type { Frame } from './frame.ts';
import { type FrameInfo, formatFrame } from './xyz/extended-xyz.ts';
import { speciesFrom } from './xyz/species.ts';

export interface TrajectoryOptions {
  /** The names of types 1, 2 and so on. ASE reads only chemical symbols. The default is H, He, Li and so on. */
  readonly species?: readonly string[];
}

export interface TrajectoryWriter {
  /** Adds a frame. Its arrays are not copied: leave them as they are until the promise settles. */
  write(frame: Frame, info?: FrameInfo): Promise<void>;
  /** Waits for the frames that are under way. Closing twice does no harm. */
  close(): Promise<void>;
}

/**
 * Creates or replaces a trajectory file: extended XYZ, for `.xyz` and `.extxyz`.
 *
 * @example
 * const writer = await openTrajectory('melt.xyz', { species: ['Ar'] });
 * await writer.write(frame, { step: 100, time: 0.5 });
 * await writer.close();
 */
export async function openTrajectory(path: string | URL, options: TrajectoryOptions = {}): Promise<TrajectoryWriter> {
  const name = String(path);
  if (!/\.(ext)?xyz$/i.test(name)) {
    throw new FileError(
      name,
      undefined,
      'unknown extension: a trajectory is extended XYZ, and ends in .xyz or .extxyz',
    );
  }
  const speciesOf = speciesFrom(options.species);
  const fail = (cause: unknown): never => {
    throw accessError(name, 'write', cause);
  };
  const file = await createFile(path).catch(fail);
  // Frames wait their turn. After a failed write the file ends inside a frame, so the failure passes to all later ones.
  let written = Promise.resolve();
  let closed: Promise<void> | undefined;

  const append = async (pieces: Iterable<string>): Promise<void> => {
    for (const piece of pieces) await file.append(piece).catch(fail);
  };
  return {
    async write(frame, info = {}) {
      if (closed) throw new FileError(name, undefined, 'cannot write a frame: the trajectory is closed');
      let pieces: Iterable<string>;
      try {
        pieces = formatFrame(frame, info, speciesOf);
      } catch (cause) {
        return fail(cause);
      }
      written = written.then(() => append(pieces));
      await written;
    },
    close() {
      closed ??= written.finally(() => file.close().catch(fail));
      return closed;
    },
  };
}
