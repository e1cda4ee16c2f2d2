/** A *scene file* is a module, in TypeScript or JavaScript, whose default export is a scene. */

import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { accessError, FileError } from '../formats/file-error.ts';
import { type Scene, scene } from '../particles/scene.ts';

const MODULE = /\.(m?ts|[cm]?js)$/;
const EXAMPLE = 'export default scene({ ... })';

export interface SceneFile {
  readonly scene: Scene;
  /** What it exports as `view`, not yet checked. */
  readonly view: unknown;
}

export function isSceneFile(path: string): boolean {
  return MODULE.test(path);
}

export async function loadScene(path: string): Promise<SceneFile> {
  if (!isSceneFile(path)) throw new FileError(path, undefined, `a scene is a .ts or .js file with \`${EXAMPLE}\``);
  const text = await readFile(path, 'utf8').catch((cause: unknown) => {
    throw accessError(path, 'read', cause);
  });
  // Every import from here on passes through the loader, which is slower, so the package's own come before it.
  await import('../plugin/register.ts');
  const { default: exported, view } = (await import(pathToFileURL(path).href).catch(async (error: unknown) => {
    // Node does not say where a syntax error in a JavaScript module is. Parsing it again does.
    if (error instanceof SyntaxError) (await import('../plugin/strip-types.ts')).stripTypes({ file: path, text });
    throw error;
  })) as { default?: unknown; view?: unknown };
  if (exported === undefined) throw new FileError(path, undefined, `it has no default export: add \`${EXAMPLE}\``);
  if (typeof exported !== 'object' || exported === null)
    throw new FileError(path, undefined, `its default export is not a scene: write \`${EXAMPLE}\``);
  return { scene: scene(exported as Scene), view };
}
