/** To *strip* a module is to turn its TypeScript into JavaScript, with no type check. */
import { transformSync } from 'oxc-transform';
import { type SourceModule, type Span, throwFirstError } from '../capture/source-error.ts';

export interface Stripped {
  readonly code: string;
  /** The JSON of the source map from `code` to the TypeScript. */
  readonly sourceMap: string;
}

export function stripTypes(module: SourceModule): Stripped {
  const { code, map, errors } = transformSync(module.file, module.text, { sourceType: 'module', sourcemap: true });
  // The transformer counts UTF-8 bytes, where the parser counts as strings do.
  const offset = (bytes: number): number => Buffer.from(module.text).toString('utf8', 0, bytes).length;
  const relabel = ({ start, end }: Span): Span => ({ start: offset(start), end: offset(end) });
  throwFirstError(
    module,
    errors.map((error) => ({ ...error, labels: error.labels.map(relabel) })),
  );
  return { code, sourceMap: JSON.stringify(map) };
}
