/**
 * To *explain* an error is to word it for the person who ran the command: its message, and the lines of their own
 * code that led to it. A *site* is one such line. Frames inside Node and inside this package are left out.
 */

import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { debuglog, inspect } from 'node:util';
import { LINE_BREAK, SourceError } from '../capture/source-error.ts';
import { shownPath } from '../plugin/shown-path.ts';

interface Site {
  readonly path: string;
  readonly line: number;
  readonly column: number;
}

const OWN_MODULES = fileURLToPath(new URL('..', import.meta.url));
const INSTALLED = /[\\/]node_modules[\\/]/;
/** `at name (place:line:column)`, or the same with no name and no brackets. */
const FRAME = /^\s+at (?:async )?(?:.*? \((.+):(\d+):(\d+)\)|(.+):(\d+):(\d+))$/;

export function explain(error: unknown): string {
  debuglog('tilework')('%O', error);
  if (!(error instanceof Error)) return `the scene threw ${inspect(error)}`;
  // A kernel's error already shows its line.
  const [site, ...callers] = error.name === 'KernelError' ? [] : sitesOf(error);
  if (!site) return error.message;
  const called = callers.map(({ path, line, column }) => `   called from ${shownPath(path)}:${line}:${column}`);
  return [excerptAt(site, error.message), ...called].join('\n');
}

function sitesOf({ stack = '' }: Error): Site[] {
  return stack.split('\n').flatMap((frame) => {
    const [place, line, column] = FRAME.exec(frame)?.slice(1).filter(Boolean) ?? [''];
    const path = place.startsWith('file:') ? fileURLToPath(place) : place;
    const isUsers = isAbsolute(path) && !path.startsWith(OWN_MODULES) && !INSTALLED.test(path) && existsSync(path);
    return isUsers ? [{ path, line: Number(line), column: Number(column) }] : [];
  });
}

function excerptAt({ path, line, column }: Site, message: string): string {
  const lines = readFileSync(path, 'utf8').split(LINE_BREAK);
  const start = lines.slice(0, line - 1).reduce((offset, { length }) => offset + length + 1, column - 1);
  return new SourceError({ file: shownPath(path), text: lines.join('\n') }, { start, end: start }, message).message;
}
