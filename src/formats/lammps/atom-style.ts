/**
 * An *atom style* sets the columns of a data file's Atoms section. Three *image flags* may follow them. The style comes
 * from the user, else from the heading's comment, else from the number of columns.
 */

import { quote } from '../file-error.ts';
import type { Rows } from '../rows.ts';
import { styleOf } from './section.ts';

/** The atom styles that are read. */
export type AtomStyle = 'atomic';

const atomicColumns = ['id', 'type', 'x', 'y', 'z'];
const imageColumns = ['x image', 'y image', 'z image'];
/** LAMMPS's other styles, by their number of columns without image flags. */
const otherStyles: Readonly<Record<number, readonly string[]>> = {
  6: ['charge', 'bond', 'angle', 'molecular', 'dpd', 'mdpd'],
  7: ['full', 'sphere', 'ellipsoid', 'body', 'peri', 'edpd'],
  8: ['bpm/sphere', 'electron', 'line', 'sph', 'template', 'tri'],
  9: ['dipole', 'spin'],
};
const otherNames = [...Object.values(otherStyles).flat(), 'hybrid', 'dielectric', 'smd', 'tdpd', 'wavepacket'];
const onlyAtomic = 'only the atomic style is read';

/** Guards callers that have no type checker. */
export function checkAtomStyle(style: string | undefined): void {
  if (style === undefined || style === 'atomic') return;
  throw new RangeError(`atomStyle ${quote(String(style))} is not supported: ${onlyAtomic}`);
}

/** The style that the heading at the cursor names. A comment that names no style is only a comment. */
export function declaredStyle(rows: Rows): AtomStyle | undefined {
  const style = styleOf(rows);
  if (style && otherNames.includes(style)) throw rows.error(`the atom style ${style} is not supported: ${onlyAtomic}`);
  return style === 'atomic' ? style : undefined;
}

/** The columns of every row, judged from the first, which is at the cursor. */
export function columnsOf(rows: Rows, style: AtomStyle | undefined): readonly string[] {
  const found = rows.wordCount;
  if (found === atomicColumns.length + imageColumns.length) return [...atomicColumns, ...imageColumns];
  const candidates = [...(otherStyles[found] ?? []), ...(otherStyles[found - imageColumns.length] ?? [])];
  if (style === undefined && candidates.length > 0) {
    throw rows.error(
      `found ${found} columns, where the atomic style has 5, or 8 with image flags. ` +
        `The styles that have ${found} (${candidates.join(', ')}) are not supported`,
    );
  }
  return atomicColumns;
}

/** With no style named, only their spelling tells image flags from the coordinates that end other rows of 8 columns. */
export function checkImageSpelling(rows: Rows, column: number): void {
  if (/^[+-]?\d+$/.test(rows.word(column))) return;
  throw rows.error(
    `${quote(rows.word(column))} is not written as an image flag, so the atom style may be one that is not supported ` +
      `(${otherStyles[8].join(', ')}). If it is atomic, write "Atoms # atomic" or pass atomStyle: 'atomic'`,
  );
}
