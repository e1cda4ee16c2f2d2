/** A file's frames as a reel. It holds one frame at a time, and starts again by reading the file again. */

import type { LoadedFrame } from '../../formats/frame.ts';
import { readFrames } from '../../formats/read.ts';
import type { Reel } from './reel.ts';

export async function trajectoryReel(path: string): Promise<Reel> {
  let frames = readFrames(path);
  // A reader gives a first frame or an error.
  let frame = (await frames.next()).value as LoadedFrame;
  let index = 0;
  return {
    detail: 'from a file',
    unit: 'frame',
    forces: [],
    get index() {
      return index;
    },
    get count() {
      return frame.count;
    },
    get box() {
      return frame.box;
    },
    get fields() {
      return Object.keys(frame.fields);
    },
    get species() {
      return frame.species;
    },
    async advance() {
      const next = await frames.next();
      if (next.done) return false;
      frame = next.value;
      index++;
      return true;
    },
    read: async (field) => frame.fields[field] ?? [],
    tiles: async () => [],
    observe: async () => ({ ...frame.info }),
    async restart() {
      await frames.return();
      frames = readFrames(path);
      frame = (await frames.next()).value as LoadedFrame;
      index = 0;
    },
    close: async () => {
      await frames.return();
    },
  };
}
