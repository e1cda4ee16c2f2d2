/** The *shown path* of a file is the one in captures and errors: relative, so that no build reveals its machine. */
import { relative, sep } from 'node:path';

export function shownPath(path: string): string {
  return relative(process.cwd(), path).replaceAll(sep, '/');
}
