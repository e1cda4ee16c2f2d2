/** The sections of a data file that have a row for each atom: Atoms and Velocities. */

import { IdIndex } from '../id-index.ts';
import { largestInteger, type Rows } from '../rows.ts';
import { type AtomStyle, checkImageSpelling, columnsOf, declaredStyle } from './atom-style.ts';
import type { Header } from './header.ts';
import { expectColumns, readSection } from './section.ts';
import { readType } from './types.ts';

/** The rows of the Atoms section. Its arrays grow with the rows that arrive, so a false count allocates nothing big. */
export class Atoms {
  id = new Int32Array(0);
  type = new Int32Array(0);
  position = new Float64Array(0);
  image: Int32Array | undefined;
  index = new IdIndex(this.id, 0);

  /** Capacities are the count divided by powers of 8: the last is exact, and the earlier ones add up to a seventh. */
  grow(count: number): void {
    const filled = this.id.length;
    let capacity = count;
    while (capacity > 4096 && Math.ceil(capacity / 8) > filled) capacity = Math.ceil(capacity / 8);
    this.id = startingWith(this.id, new Int32Array(capacity));
    this.type = startingWith(this.type, new Int32Array(capacity));
    this.position = startingWith(this.position, new Float64Array(3 * capacity));
    this.image &&= startingWith(this.image, new Int32Array(3 * capacity));
    this.index = new IdIndex(this.id, filled);
  }
}

export async function readAtoms(rows: Rows, header: Header, requestedStyle: AtomStyle | undefined): Promise<Atoms> {
  const style = requestedStyle ?? declaredStyle(rows);
  const atoms = new Atoms();
  let columns: readonly string[] = [];
  await readAtomRows(rows, header, (row) => {
    if (row === 0) {
      columns = columnsOf(rows, style);
      if (columns.includes('x image')) atoms.image = new Int32Array(0);
    }
    expectColumns(rows, columns);
    if (row === atoms.id.length) atoms.grow(header.count);
    for (let axis = 0; axis < 3; axis++) {
      atoms.position[3 * row + axis] = rows.number(2 + axis, columns[2 + axis]);
      if (!atoms.image) continue;
      if (style === undefined) checkImageSpelling(rows, 5 + axis);
      atoms.image[3 * row + axis] = rows.integer(5 + axis, columns[5 + axis], -largestInteger);
    }
    atoms.id[row] = readId(rows);
    atoms.type[row] = readType(rows, 1, header);
    if (!atoms.index.add(row)) throw rows.error(`duplicate id: an earlier atom has the id ${atoms.id[row]} too`);
  });
  return atoms;
}

/** Gives the velocities in the order of the Atoms section, whatever their own. */
export async function readVelocities(rows: Rows, header: Header, atoms: Atoms): Promise<Float64Array> {
  if (atoms.id.length < header.count) throw rows.error('Velocities must come after Atoms');
  const columns = ['id', 'vx', 'vy', 'vz'];
  // No velocity that is read is NaN, so NaN marks the atoms that have none yet.
  const velocity = new Float64Array(3 * header.count).fill(Number.NaN);
  await readAtomRows(rows, header, (ownRow) => {
    expectColumns(rows, columns);
    const id = readId(rows);
    // Most files have both sections in one order, which saves a cache miss in the index.
    const row = atoms.id[ownRow] === id ? ownRow : atoms.index.rowOf(id);
    if (row < 0) throw rows.error(`a velocity for the id ${id}, which no atom has`);
    if (!Number.isNaN(velocity[3 * row])) throw rows.error(`a second velocity for the id ${id}`);
    for (let axis = 0; axis < 3; axis++) velocity[3 * row + axis] = rows.number(1 + axis, columns[1 + axis]);
  });
  return velocity;
}

function readAtomRows(rows: Rows, header: Header, readRow: (row: number) => void): Promise<void> {
  return readSection(rows, header.count, `line ${header.countLine} declares ${header.count} atoms`, readRow);
}

function readId(rows: Rows): number {
  return rows.integer(0, 'the id', 1);
}

function startingWith<Values extends Int32Array | Float64Array>(start: ArrayLike<number>, values: Values): Values {
  values.set(start);
  return values;
}
