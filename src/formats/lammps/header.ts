/**
 * A data file starts with a *title*, which is free text. Its *header* follows: rows of numbers and then a *keyword*,
 * such as `500 atoms` or `0 10 xlo xhi`, in any order. The first row that starts with no number ends it.
 */

import { type FileError, quote } from '../file-error.ts';
import type { Box, Triple } from '../frame.ts';
import type { Rows } from '../rows.ts';

export interface Header {
  readonly count: number;
  /** The line that gives `count`. */
  readonly countLine: number;
  readonly typeCount: number;
  readonly box: Box;
  readonly units: string | undefined;
}

type Entries = Map<string, { readonly values: number[]; readonly line: number }>;

const bounds = ['xlo xhi', 'ylo yhi', 'zlo zhi'];
const tilt = 'xy xz yz';
const generalBox = ['avec', 'bvec', 'cvec', 'abc origin'];
const topology = ['bond', 'angle', 'dihedral', 'improper'];
/** Counts of things that only other atom styles have. Many programs write them as 0. */
const unsupportedCounts = [...topology.map((name) => `${name}s`), 'ellipsoids', 'lines', 'triangles', 'bodies'];
const counts = [
  'atoms',
  'atom types',
  ...unsupportedCounts,
  ...topology.map((name) => `${name} types`),
  ...[...topology, 'special'].map((name) => `extra ${name} per atom`),
];
const valueCounts = new Map([
  ...counts.map((keyword) => [keyword, 1] as const),
  ...bounds.map((keyword) => [keyword, 2] as const),
  ...[tilt, ...generalBox].map((keyword) => [keyword, 3] as const),
]);

/** Leaves the cursor on the first section's heading, or at the end of the file. */
export async function readHeader(rows: Rows): Promise<Header> {
  if (!(await rows.nextRow())) throw rows.error('the file is empty', 1);
  const opening = rows.words();
  const entries: Entries = new Map();
  let title = `${opening} ${rows.comment}`;
  if (rows.wordCount === 0) await rows.next();
  // A typed file may have no title, or have it below blank lines or comments.
  if (rows.wordCount > 0 && keywordOf(rows) === undefined && (rows.line === 1 || !rows.isNumber(0))) {
    title += ` ${rows.words()}`;
    await rows.next();
  }
  for (; rows.wordCount > 0; await rows.next()) {
    const keyword = keywordOf(rows);
    if (keyword !== undefined) readEntry(rows, keyword, entries);
    else if (!rows.isNumber(0) || (entries.size === 0 && otherFormat(rows, opening))) break;
    else throw rows.error(`unknown header line ${quote(rows.words())}`);
  }

  const atoms = entries.get('atoms');
  if (entries.size === 0) throw notADataFile(rows, opening);
  if (!atoms) throw rows.error('the header has no line such as "500 atoms"');
  const count = atoms.values[0];
  const typeCount = entries.get('atom types')?.values[0] ?? 0;
  if (count > 0 && typeCount === 0) throw rows.error('the header declares no types, as in "1 atom types"');
  const units = /\bunits\s*=\s*(lj|real|metal|si|cgs|electron|micro|nano)\b/i.exec(title)?.[1].toLowerCase();
  return { count, countLine: atoms.line, typeCount, box: boxOf(rows, entries), units };
}

/** Looks at the end of the row only, so that a bad number in front of a keyword is reported as a bad number. */
export function keywordOf(rows: Rows): string | undefined {
  const words = rows.words().toLowerCase();
  for (const [keyword, valueCount] of valueCounts) {
    if (!words.endsWith(` ${keyword}`)) continue;
    // A title may end in "atoms" too.
    if (rows.line > 1 || (rows.isNumber(0) && rows.words(valueCount).toLowerCase() === keyword)) return keyword;
  }
  return undefined;
}

function readEntry(rows: Rows, keyword: string, entries: Entries): void {
  const valueCount = rows.wordCount - keyword.split(' ').length;
  const expected = valueCounts.get(keyword);
  if (valueCount !== expected) {
    throw rows.error(`"${keyword}" takes ${expected} ${expected === 1 ? 'number' : 'numbers'}, not ${valueCount}`);
  }
  // LAMMPS skips line 1 whatever it holds, so a later line may overrule it.
  const earlier = entries.get(keyword);
  if (earlier && earlier.line > 1) throw rows.error(`"${keyword}" is repeated from line ${earlier.line}`);
  const values = counts.includes(keyword)
    ? [rows.integer(0, `the number of ${keyword}`, 0)]
    : Array.from({ length: valueCount }, (_, index) => rows.number(index, `a value of "${keyword}"`));
  if (unsupportedCounts.includes(keyword) && values[0] > 0) {
    throw rows.error(`${keyword} are not supported: only the atomic style is read`);
  }
  if (bounds.includes(keyword)) {
    const [low, high] = keyword.split(' ');
    if (values[0] >= values[1]) throw rows.error(`${low} (${values[0]}) must be less than ${high} (${values[1]})`);
    if (!Number.isFinite(values[1] - values[0])) throw rows.error(`${high} - ${low} is not a finite number`);
  }
  entries.set(keyword, { values, line: rows.line });
}

/** The defaults are those of LAMMPS's `read_data`. A data file does not say which edges are periodic. */
function boxOf(rows: Rows, entries: Entries): Box {
  const periodic = [true, true, true] as const;
  const triple = (keyword: string, fallback: Triple<number>): Triple<number> => {
    const [x, y, z] = entries.get(keyword)?.values ?? fallback;
    return [x, y, z];
  };
  const general = generalBox.map((keyword) => entries.get(keyword)).find(Boolean);
  if (!general) {
    const [x, y, z] = bounds.map((keyword) => entries.get(keyword)?.values ?? [-0.5, 0.5]);
    const [xy, xz, yz] = triple(tilt, [0, 0, 0]);
    const vectors = [
      [x[1] - x[0], 0, 0],
      [xy, y[1] - y[0], 0],
      [xz, yz, z[1] - z[0]],
    ] as const;
    return { origin: [x[0], y[0], z[0]], vectors, periodic };
  }
  const clash = [...bounds, tilt].find((keyword) => entries.has(keyword));
  if (clash) throw rows.error(`the box is given both by its edge vectors and by "${clash}"`, general.line);
  const [a, b, c] = [triple('avec', [1, 0, 0]), triple('bvec', [0, 1, 0]), triple('cvec', [0, 0, 1])];
  const volume =
    (a[1] * b[2] - a[2] * b[1]) * c[0] + (a[2] * b[0] - a[0] * b[2]) * c[1] + (a[0] * b[1] - a[1] * b[0]) * c[2];
  if (!(volume > 0)) throw rows.error('avec, bvec and cvec must be right-handed and not in one plane', general.line);
  return { origin: triple('abc origin', [0, 0, 0]), vectors: [a, b, c], periodic };
}

function notADataFile(rows: Rows, opening: string): FileError {
  const refusal = 'this is not a LAMMPS data file or XYZ, the formats that are read';
  const format = otherFormat(rows, opening);
  if (format) return rows.error(`${refusal}: ${format}`, 1);
  const found = rows.wordCount > 0 ? quote(rows.words()) : 'the end of the file';
  return rows.error(`${refusal}: expected a line such as "500 atoms", found ${found}`);
}

/** `opening` is the file's first row. */
function otherFormat(rows: Rows, opening: string): string | undefined {
  if (opening.startsWith('ITEM:')) return 'it looks like a LAMMPS dump';
  return /\p{Cc}/u.test(opening + rows.words()) ? 'it is compressed, binary or not saved as UTF-8' : undefined;
}
