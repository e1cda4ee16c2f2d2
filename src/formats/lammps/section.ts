/**
 * A *section* of a data file is a *heading*, such as `Masses`, and then as many rows as the header implies. The
 * heading's comment may name a *style*, which says what the columns mean.
 */

import { quote } from '../file-error.ts';
import type { Rows } from '../rows.ts';

/** The headings that are read, and then those that LAMMPS has for other atom styles. */
const supported = ['Masses', 'Pair Coeffs', 'PairIJ Coeffs', 'Atoms', 'Velocities'] as const;
const unsupported = /^(bonds|angles|dihedrals|impropers|ellipsoids|lines|triangles|bodies|\w+ (coeffs|type labels))$/i;

export type Heading = (typeof supported)[number];

/** The heading at the cursor, which must be one that is read. */
export function readHeading(rows: Rows): Heading {
  const heading = supportedHeading(rows);
  if (heading) return heading;
  const words = rows.words();
  const reason = unsupported.test(words)
    ? `the section ${quote(words)} is not supported`
    : `unknown section ${quote(words)}`;
  throw rows.error(`${reason}. The sections that are read are ${supported.join(', ')}`);
}

/** The first word of the heading's comment, without an accelerator's suffix. */
export function styleOf(rows: Rows): string | undefined {
  const [word] = rows.comment.toLowerCase().split(/[\s#]/, 1);
  return word.replace(/\/(gpu|intel|omp|opt|kk|kk\/device|kk\/host)$/, '') || undefined;
}

/**
 * Moves from a heading over its rows, and on to the next heading or the end of the file.
 * `because` says where `length` comes from.
 */
export async function readSection(
  rows: Rows,
  length: number,
  because: string,
  readRow: (row: number) => void,
): Promise<void> {
  const heading = readHeading(rows);
  for (let row = 0; row < length; row++) {
    if (!(rows.nextInMemory() || (await rows.next()))) {
      throw rows.error(`the file ends after ${row} of ${length} rows of ${heading} (${because}). It may be cut off`);
    }
    if (!rows.isNumber(0) && (supportedHeading(rows) || unsupported.test(rows.words()))) {
      throw rows.error(`${heading} ends after ${row} of ${length} rows (${because})`);
    }
    readRow(row);
  }
  await rows.next();
  if (rows.isNumber(0)) throw rows.error(`${heading} has more rows than the ${length} expected (${because})`);
}

/** `columns` names those that the row at the cursor must have. */
export function expectColumns(rows: Rows, columns: readonly string[]): void {
  if (rows.wordCount === columns.length) return;
  const expected = `expected ${columns.length} columns (${columns.join(', ')})`;
  throw rows.error(`${expected}, found ${rows.wordCount}: ${quote(rows.words())}`);
}

function supportedHeading(rows: Rows): Heading | undefined {
  const words = rows.words().toLowerCase();
  return supported.find((heading) => heading.toLowerCase() === words);
}
