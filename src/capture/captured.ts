/**
 * A *capture* is what the source transform attaches to a function that starts with `'use kernel'`:
 * its syntax tree, its position, and a way to read each outside name that it uses.
 */

/** The name of the registered symbol under which a function holds its capture. */
export const CAPTURE_KEY = 'tilework.capture';

/** Packages ship captured code, so any change to `Capture` needs a new number. */
export const CAPTURE_VERSION = 1;

export interface Capture {
  readonly version: number;
  /** The function's own name, or that of the variable, property or method that it defines, or ''. */
  readonly name: string;
  /** The source file, as errors show it. */
  readonly file: string;
  /** The number, from 1, of the first line of `source`. */
  readonly line: number;
  /** The whole lines that the function spans, as written, joined by '\n'. */
  readonly source: string;
  /**
   * JSON of the function's ESTree node, without the directive, parentheses or TypeScript's syntax.
   * Each node's `start` and `end` are offsets into `source`. Properties that are null or false are left out,
   * but for a literal's `value`.
   */
  readonly tree: string;
  /** Reads each name that the function uses and does not declare, globals included. */
  readonly names: Readonly<Record<string, () => unknown>>;
  /** Those of `names` that the module assigns after their declaration. */
  readonly reassigned: readonly string[];
}

/** The capture of a function, or undefined if the transform attached none. */
export function captureOf(fn: object): Capture | undefined {
  return (fn as Record<symbol, Capture | undefined>)[Symbol.for(CAPTURE_KEY)];
}
