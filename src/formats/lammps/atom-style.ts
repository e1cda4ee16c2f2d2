/**
 * An *atom style* sets the columns of a data file's Atoms and Velocities sections. Three *image flags* may follow those
 * of Atoms. The style comes from the user, else from the heading's comment, else from the number of columns.
 */

import { quote } from '../file-error.ts';
import type { Rows } from '../rows.ts';
import { styleOf } from './section.ts';

/** The atom styles that are read. */
export type AtomStyle = 'atomic' | 'sphere';

const atomColumns: Readonly<Record<AtomStyle, readonly string[]>> = {
  atomic: ['id', 'type', 'x', 'y', 'z'],
  sphere: ['id', 'type', 'diameter', 'density', 'x', 'y', 'z'],
};
export const velocityColumns: Readonly<Record<AtomStyle, readonly string[]>> = {
  atomic: ['id', 'vx', 'vy', 'vz'],
  sphere: ['id', 'vx', 'vy', 'vz', 'wx', 'wy', 'wz'],
};
const imageColumns = ['x image', 'y image', 'z image'];
/** LAMMPS's styles but for atomic, by their number of columns without image flags. */
const otherStyles: Readonly<Record<number, readonly string[]>> = {
  6: ['charge', 'bond', 'angle', 'molecular', 'dpd', 'mdpd'],
  7: ['sphere', 'full', 'ellipsoid', 'body', 'peri', 'edpd'],
  8: ['bpm/sphere', 'electron', 'line', 'sph', 'template', 'tri'],
  9: ['dipole', 'spin'],
};
const otherNames = [...Object.values(otherStyles).flat(), 'hybrid', 'dielectric', 'smd', 'tdpd', 'wavepacket'];
const onlyRead = 'only the atomic and sphere styles are read';

/** Guards callers that have no type checker. */
export function checkAtomStyle(style: string | undefined): void {
  if (style === undefined || isRead(style)) return;
  throw new RangeError(`atomStyle ${quote(String(style))} is not supported: ${onlyRead}`);
}

/** The style that the heading at the cursor names. A comment that names no style is only a comment. */
export function declaredStyle(rows: Rows): AtomStyle | undefined {
  const style = styleOf(rows);
  if (style === undefined || isRead(style)) return style;
  if (otherNames.includes(style)) throw rows.error(`the atom style ${style} is not supported: ${onlyRead}`);
  return undefined;
}

/** The columns of every row, judged from the first, which is at the cursor. Only atomic rows can tell their style. */
export function columnsOf(rows: Rows, style: AtomStyle | undefined): readonly string[] {
  const found = rows.wordCount;
  const columns = atomColumns[style ?? 'atomic'];
  if (found === columns.length + imageColumns.length) return [...columns, ...imageColumns];
  const candidates = [...(otherStyles[found] ?? []), ...(otherStyles[found - imageColumns.length] ?? [])];
  if (style !== undefined || candidates.length === 0) return columns;
  const unread = candidates.filter((name) => !isRead(name)).join(', ');
  throw rows.error(
    candidates.includes('sphere')
      ? `found ${found} columns and no atom style. If it is sphere, ${howToName('sphere')}. ` +
          `The other styles that have ${found} (${unread}) are not supported`
      : `found ${found} columns, where the atomic style has 5, or 8 with image flags. ` +
          `The styles that have ${found} (${unread}) are not supported`,
  );
}

/** With no style named, only their spelling tells image flags from the coordinates that end other rows of 8 columns. */
export function checkImageSpelling(rows: Rows, column: number): void {
  if (/^[+-]?\d+$/.test(rows.word(column))) return;
  throw rows.error(
    `${quote(rows.word(column))} is not written as an image flag, so the atom style may be one that is not supported ` +
      `(${otherStyles[8].join(', ')}). If it is atomic, ${howToName('atomic')}`,
  );
}

function isRead(style: string): style is AtomStyle {
  return Object.hasOwn(atomColumns, style);
}

function howToName(style: AtomStyle): string {
  return `write "Atoms # ${style}" or pass atomStyle: '${style}'`;
}
