/**
 * A frame of *extended XYZ* is a line with the count, a *comment line* of `key=value` pairs, and a line for each
 * particle. The key `Properties` lists what those lines hold. A *property* is one field: a name, a kind and a width.
 */

import { formatDecimal } from '../decimal.ts';
import { quote } from '../file-error.ts';
import type { Frame } from '../frame.ts';
import type { SpeciesOf } from './species.ts';

/** Numbers that describe a whole frame, such as `{ step, time }`. */
export type FrameInfo = Readonly<Record<string, number | undefined>>;

interface Property {
  readonly name: string;
  readonly kind: 'I' | 'R';
  readonly width: number;
  readonly values: ArrayLike<number>;
}

/** The fields whose meaning is fixed, with the names by which ASE and OVITO know them. */
export const standardFields = new Map<string, { name: string; width: number; whole?: true }>([
  ['position', { name: 'pos', width: 3 }],
  ['id', { name: 'id', width: 1, whole: true }],
  ['type', { name: 'type', width: 1, whole: true }],
  ['mass', { name: 'mass', width: 1 }],
  ['velocity', { name: 'velo', width: 3 }],
  ['radius', { name: 'radius', width: 1 }],
  ['angularVelocity', { name: 'angularVelocity', width: 3 }],
  ['force', { name: 'forces', width: 3 }],
  ['image', { name: 'map_shift', width: 3, whole: true }],
]);
/** ASE would take a property by one of these names for the positions or the elements. */
const reservedProperties = ['species', 'positions', 'symbols', 'numbers'];
export const reservedKeys = ['lattice', 'origin', 'pbc', 'properties'];
const pieceLength = 1 << 16;

/** Checks the whole frame at once, so that a bad one leaves no trace in the file, and then gives its text in pieces. */
export function formatFrame(frame: Frame, info: FrameInfo, speciesOf: SpeciesOf): Iterable<string> {
  const { count } = frame;
  if (!Number.isInteger(count) || count < 0) throw new RangeError(`the count is ${count}, but must be a whole number`);
  const { position, id = new Int32Array(count).map((_, row) => row + 1), type, ...others } = frame.fields;
  if (!position) throw new RangeError('the frame has no position field');
  const types = type ?? new Int32Array(count).fill(1);
  const properties = Object.entries({ position, id, type: types, ...others }).flatMap(([field, values]) =>
    values ? [propertyOf(field, values, count)] : [],
  );
  checkNames(
    'field',
    properties.map(({ name }) => name),
    reservedProperties,
  );
  for (let row = 0; row < count; row++) {
    if (speciesOf(types[row]) === undefined) throw new RangeError(`species has no name for type ${types[row]}`);
  }
  const heading = `${count}\n${commentLine(frame, properties, info)}\n`;

  return (function* () {
    let piece = heading;
    for (let row = 0; row < count; row++) {
      piece += speciesOf(types[row]);
      for (const { values, width } of properties) {
        for (let at = row * width; at < (row + 1) * width; at++) piece += ` ${formatDecimal(values[at])}`;
      }
      piece += '\n';
      if (piece.length < pieceLength) continue;
      yield piece;
      piece = '';
    }
    yield piece;
  })();
}

function propertyOf(field: string, values: ArrayLike<number>, count: number): Property {
  const standard = standardFields.get(field);
  const width = standard?.width ?? Math.max(1, Math.floor(values.length / count) || 1);
  if (values.length !== width * count) {
    const needed = standard ? width * count : `a multiple of ${count}`;
    throw new RangeError(
      `the field ${quote(field)} has ${values.length} values, but ${count} particles need ${needed}`,
    );
  }
  let fitsInteger = standard?.whole ?? holdsIntegers(values);
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (typeof value !== 'number') throw new RangeError(`the field ${quote(field)} has no number at index ${at}`);
    // ASE reads the kind I into 32 signed bits.
    if (fitsInteger && value !== (value | 0)) fitsInteger = false;
  }
  return { name: standard?.name ?? field, kind: fitsInteger ? 'I' : 'R', width, values };
}

function holdsIntegers(values: ArrayLike<number>): boolean {
  return [Int8Array, Uint8Array, Int16Array, Uint16Array, Int32Array, Uint32Array].some(
    (kind) => values instanceof kind,
  );
}

function commentLine({ box }: Frame, properties: readonly Property[], info: FrameInfo): string {
  const entries = Object.entries(info).filter(([, value]) => value !== undefined);
  checkNames(
    'info key',
    entries.map(([key]) => key),
    reservedKeys,
  );
  const columns = properties.map(({ name, kind, width }) => `${name}:${kind}:${width}`);
  const periodic = [0, 1, 2].map((axis) => (box?.periodic[axis] ? 'T' : 'F'));
  return [
    ...(box ? [pair('Lattice', box.vectors.flat(), 9), pair('Origin', box.origin, 3)] : []),
    `Properties=species:S:1:${columns.join(':')}`,
    `pbc="${periodic.join(' ')}"`,
    ...entries.map(([key, value]) => pair(key, [value], 1)),
  ].join(' ');
}

function pair(key: string, values: readonly unknown[], length: number): string {
  if (values.length !== length || !values.every((value) => typeof value === 'number')) {
    throw new RangeError(`${key} must be ${length === 1 ? 'a number' : `${length} numbers`}`);
  }
  const text = values.map(formatDecimal).join(' ');
  return length === 1 ? `${key}=${text}` : `${key}="${text}"`;
}

/** The format has no escapes that its readers agree on, and OVITO ignores letter case. */
function checkNames(what: string, names: readonly string[], reserved: readonly string[]): void {
  const taken = new Set(reserved);
  for (const name of names) {
    if (!/^[A-Za-z_]\w*$/.test(name)) {
      throw new RangeError(`the ${what} ${quote(name)} must be named with letters, digits and _, and no digit first`);
    }
    if (taken.has(name.toLowerCase())) throw new RangeError(`the ${what} ${quote(name)} has a name that is taken`);
    taken.add(name.toLowerCase());
  }
}
