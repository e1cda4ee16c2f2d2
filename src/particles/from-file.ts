/** Particles from a file that lies beside the scene. */

import { pathBeside } from '#files';
import { describe } from '../data/schema.ts';
import { type ReadOptions, readFrame } from '../formats/read.ts';
import type { ParticleSource } from './scene.ts';

/** The first frame of a file. A relative path starts from the folder of the module that calls this. */
export function fromFile(path: string | URL, options?: ReadOptions): ParticleSource {
  if (typeof path !== 'string' && !(path instanceof URL))
    throw new TypeError(`fromFile takes a path or a URL, not ${describe(path)}`);
  const source =
    typeof path === 'string' && !/^(https?|file|blob|data):/i.test(path) ? pathBeside(fromFile, path) : path;
  return { load: () => readFrame(source, options) };
}
