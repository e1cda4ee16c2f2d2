/** The *columns* of an XYZ frame are what its `Properties` declare, and the values read into them row by row. */

import { quote } from '../file-error.ts';
import { largestInteger, type Rows } from '../rows.ts';
import { parseLogical } from './comment-line.ts';
import { standardFields } from './extended-xyz.ts';

type Values = Float64Array | Int32Array | Uint8Array;

interface Column {
  readonly name: string;
  readonly field: string;
  readonly kind: keyof typeof arrays;
  readonly first: number;
  readonly width: number;
  values: Values;
}

const arrays = { R: Float64Array, I: Int32Array, L: Uint8Array };
const plainProperties = 'species:S:1:pos:R:3';
/** The standard fields, by the names that this project and other programs write. */
const fieldsByName = new Map([
  ...[...standardFields].flatMap(([field, { name }]) =>
    [name, field].map((key) => [key.toLowerCase(), field] as const),
  ),
  ...Object.entries({ positions: 'position', masses: 'mass', vel: 'velocity', velocities: 'velocity' }),
]);
/** The properties that can tell particles' kinds apart, the best first. */
const labelNames = ['species', 'symbols', 'element', 'type', 'z', 'numbers'];

export class Columns {
  /** The word of a row that names its species, if any does. */
  readonly label: number | undefined;
  readonly #columns: Column[] = [];
  readonly #properties: string | undefined;
  #width = 0;
  #capacity = 0;

  /** The cursor is on the comment line. */
  constructor(rows: Rows, properties: string | undefined) {
    this.#properties = properties;
    const parts = (properties ?? plainProperties).split(':');
    const labels = new Map<string, number>();
    const fields = new Set<string>();
    for (let at = 0; at < parts.length; at += 3) {
      const [name, letter = '', digits = ''] = parts.slice(at, at + 3);
      if (!name || !/^[SRIL]$/i.test(letter) || !/^[1-9]\d{0,5}$/.test(digits)) {
        const found = quote(parts.slice(at, at + 3).join(':'));
        throw rows.error(`Properties has ${found}, where a name, one of S, R, I and L, and a width belong`);
      }
      const [first, width] = [this.#width, Number(digits)];
      this.#width += width;
      if (width === 1 && /[SI]/i.test(letter)) labels.set(name.toLowerCase(), first);
      if (letter.toUpperCase() === 'S') continue;
      // Two names for one field, such as `force` and `forces`, are both kept: the second as it is spelled.
      const known = fieldsByName.get(name.toLowerCase());
      const field = known && !fields.has(known) ? known : fields.has(name) && known ? `${name}_` : name;
      const standard = standardFields.get(field);
      if (fields.has(field)) throw rows.error(`Properties has ${quote(name)} twice`);
      if (standard && width !== standard.width)
        throw rows.error(`the property ${quote(name)} must be ${standard.width} wide, not ${width}`);
      const kind = standard ? (standard.whole ? 'I' : 'R') : (letter.toUpperCase() as Column['kind']);
      fields.add(field);
      this.#columns.push({ name: quote(name), field, kind, first, width, values: new arrays[kind](0) });
    }
    if (!fields.has('position')) throw rows.error('Properties has no pos:R:3');
    this.label = labelNames.map((name) => labels.get(name)).find((first) => first !== undefined);
  }

  get fields(): Record<string, Values> {
    return Object.fromEntries(this.#columns.map(({ field, values }) => [field, values]));
  }

  /** Reads the row at the cursor, which is one of `count`. */
  read(rows: Rows, row: number, count: number): void {
    // Plain XYZ often has more columns, with nothing to say what they are.
    if (rows.wordCount < this.#width || (rows.wordCount > this.#width && this.#properties !== undefined)) {
      const names = this.#properties === undefined ? 'species, x, y, z' : 'as Properties declares';
      throw rows.error(
        `expected ${this.#width} columns (${names}) in row ${row + 1} of ${count}, found ${rows.wordCount}: ${quote(rows.words())}`,
      );
    }
    if (row === this.#capacity) this.#grow(count);
    for (const column of this.#columns) {
      const { first, width, values } = column;
      for (let part = 0; part < width; part++) values[row * width + part] = readValue(rows, first + part, column);
    }
  }

  /** Grows with the rows that arrive, so that a false count allocates nothing big. */
  #grow(count: number): void {
    this.#capacity = Math.min(count, 4 * this.#capacity + 4);
    for (const column of this.#columns) {
      const values = new arrays[column.kind](this.#capacity * column.width);
      values.set(column.values);
      column.values = values;
    }
  }
}

function readValue(rows: Rows, index: number, { name, field, kind }: Column): number {
  if (kind === 'I') return rows.integer(index, name, field === 'id' || field === 'type' ? 0 : -largestInteger - 1);
  if (kind === 'R') {
    const gap = standardFields.has(field) ? undefined : /^([+-]?)(?:(nan)|inf(?:inity)?)$/i.exec(rows.word(index));
    return gap ? Number(gap[2] ?? `${gap[1]}Infinity`) : rows.number(index, name);
  }
  const flag = parseLogical(rows.word(index));
  if (flag === undefined) throw rows.error(`${name} is ${quote(rows.word(index))}, but must be T or F`);
  return Number(flag);
}
