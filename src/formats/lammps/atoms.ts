/** The sections of a data file that have a row for each atom: Atoms and Velocities. */

import type { LoadedFields } from '../frame.ts';
import { IdIndex } from '../id-index.ts';
import { largestInteger, type Rows } from '../rows.ts';
import { type AtomStyle, checkImageSpelling, columnsOf, declaredStyle, velocityColumns } from './atom-style.ts';
import type { Header } from './header.ts';
import { expectColumns, readSection } from './section.ts';
import { readType } from './types.ts';

interface Spheres {
  readonly radius: Float64Array;
  readonly mass: Float64Array;
}

export type Velocities = Pick<LoadedFields, 'velocity' | 'angularVelocity'>;

/** The rows of the Atoms section. Its arrays grow with the rows that arrive, so a false count allocates nothing big. */
export class Atoms {
  id = new Int32Array(0);
  type = new Int32Array(0);
  position = new Float64Array(0);
  image: Int32Array | undefined;
  spheres: Spheres | undefined;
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
    this.spheres &&= {
      radius: startingWith(this.spheres.radius, new Float64Array(capacity)),
      mass: startingWith(this.spheres.mass, new Float64Array(capacity)),
    };
    this.index = new IdIndex(this.id, filled);
  }
}

export async function readAtoms(rows: Rows, header: Header, requestedStyle: AtomStyle | undefined): Promise<Atoms> {
  const style = requestedStyle ?? declaredStyle(rows);
  const atoms = new Atoms();
  if (style === 'sphere') atoms.spheres = { radius: new Float64Array(0), mass: new Float64Array(0) };
  let columns: readonly string[] = [];
  let x = 0;
  await readAtomRows(rows, header, (row) => {
    if (row === 0) {
      columns = columnsOf(rows, style);
      x = columns.indexOf('x');
      if (columns.includes('x image')) atoms.image = new Int32Array(0);
    }
    expectColumns(rows, columns);
    if (row === atoms.id.length) atoms.grow(header.count);
    for (let axis = 0; axis < 3; axis++) {
      atoms.position[3 * row + axis] = rows.number(x + axis, columns[x + axis]);
      if (!atoms.image) continue;
      if (style === undefined) checkImageSpelling(rows, x + 3 + axis);
      atoms.image[3 * row + axis] = rows.integer(x + 3 + axis, columns[x + 3 + axis], -largestInteger);
    }
    atoms.id[row] = readId(rows);
    atoms.type[row] = readType(rows, 1, header);
    if (atoms.spheres) readSphere(rows, atoms.spheres, row);
    if (!atoms.index.add(row)) throw rows.error(`duplicate id: an earlier atom has the id ${atoms.id[row]} too`);
  });
  return atoms;
}

/** Gives the velocities in the order of the Atoms section, whatever their own. */
export async function readVelocities(rows: Rows, header: Header, atoms: Atoms): Promise<Velocities> {
  if (atoms.id.length < header.count) throw rows.error('Velocities must come after Atoms');
  const columns = velocityColumns[atoms.spheres ? 'sphere' : 'atomic'];
  const angularVelocity = atoms.spheres && new Float64Array(3 * header.count);
  // No velocity that is read is NaN, so NaN marks the atoms that have none yet.
  const velocity = new Float64Array(3 * header.count).fill(Number.NaN);
  await readAtomRows(rows, header, (ownRow) => {
    expectColumns(rows, columns);
    const id = readId(rows);
    // Most files have both sections in one order, which saves a cache miss in the index.
    const row = atoms.id[ownRow] === id ? ownRow : atoms.index.rowOf(id);
    if (row < 0) throw rows.error(`a velocity for the id ${id}, which no atom has`);
    if (!Number.isNaN(velocity[3 * row])) throw rows.error(`a second velocity for the id ${id}`);
    for (let axis = 0; axis < 3; axis++) {
      velocity[3 * row + axis] = rows.number(1 + axis, columns[1 + axis]);
      if (angularVelocity) angularVelocity[3 * row + axis] = rows.number(4 + axis, columns[4 + axis]);
    }
  });
  return { velocity, ...(angularVelocity && { angularVelocity }) };
}

/** A diameter of 0 makes a point particle, whose density column holds its mass. */
function readSphere(rows: Rows, spheres: Spheres, row: number): void {
  const [diameter, density] = [rows.number(2, 'diameter'), rows.number(3, 'density')];
  if (diameter < 0) throw rows.error(`the diameter is ${diameter}, but must not be negative`);
  if (density <= 0) throw rows.error(`the density is ${density}, but must be positive`);
  const radius = diameter / 2;
  const mass = diameter === 0 ? density : ((4 * Math.PI) / 3) * radius * radius * radius * density;
  if (mass === 0 || mass === Infinity) throw rows.error(`the diameter and the density give a mass of ${mass}`);
  spheres.radius[row] = radius;
  spheres.mass[row] = mass;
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
