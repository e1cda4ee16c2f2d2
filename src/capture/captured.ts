/**
 * A *capture* is what the source transform attaches to a function that starts with `'use kernel'`:
 * its syntax tree, its position, and a way to read each outside name that it uses.
 */
import { unpackTree } from './packed-tree.ts';

/** The name of the registered symbol under which a function holds its capture. */
export const CAPTURE_KEY = 'tilework.capture';

/** Packages ship captured code, so any change to `Capture` or to a packed tree needs a new number. */
export const CAPTURE_VERSION = 3;

/** How the file of each of the package's own kernels begins. Their captures are in `own-capture.ts`. */
export const OWN_FOLDER = 'tilework/src/';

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

/** A capture as the function holds it. */
export interface PackedCapture extends Omit<Capture, 'tree'> {
  readonly packedTree: string;
}

const unpacked = new WeakMap<PackedCapture, Capture>();

/** The capture of a function, or undefined if the transform attached none. */
export function captureOf(fn: object): Capture | undefined {
  const packed = (fn as Record<symbol, PackedCapture | Capture | undefined>)[Symbol.for(CAPTURE_KEY)];
  if (!packed || 'tree' in packed) return packed;
  if (!unpacked.has(packed)) {
    // One of another version cannot be unpacked. The compiler refuses it by its version.
    const tree = packed.version === CAPTURE_VERSION ? unpackTree(packed.packedTree, packed.source) : {};
    unpacked.set(packed, { ...packed, tree: treeToJson(tree) });
  }
  return unpacked.get(packed);
}

/** Stands in for a literal such as 1e999, which `JSON.parse` reads but `JSON.stringify` writes as null. */
const INFINITE = { infinite: true };

function treeToJson(tree: unknown): string {
  const json = JSON.stringify(tree, (_, value: unknown) => (value === Infinity ? INFINITE : value));
  return json.replaceAll(JSON.stringify(INFINITE), '1e999');
}
