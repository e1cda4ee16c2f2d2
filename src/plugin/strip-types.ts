/** To *strip* a module is to turn its TypeScript into JavaScript, with no type check. */
import { transformSync } from 'oxc-transform';
import { type SourceModule, throwFirstError } from '../capture/source-error.ts';

export interface Stripped {
  readonly code: string;
  /** The JSON of the source map from `code` to the TypeScript. */
  readonly sourceMap: string;
}

export function stripTypes(module: SourceModule): Stripped {
  const { code, map, errors } = transformSync(module.file, module.text, { sourceType: 'module', sourcemap: true });
  throwFirstError(module, errors);
  return { code, sourceMap: JSON.stringify(map) };
}
