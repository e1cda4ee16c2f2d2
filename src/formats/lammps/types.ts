/** The sections of a data file that have a row for each atom type, or each pair of types: Masses and the Coeffs. */

import { quote } from '../file-error.ts';
import type { PairCoefficients } from '../frame.ts';
import type { Rows } from '../rows.ts';
import type { Header } from './header.ts';
import { expectColumns, readSection, styleOf } from './section.ts';

export function readType(rows: Rows, column: number, { typeCount }: Header): number {
  const type = rows.isNumber(column) ? rows.number(column, 'the type') : Number.NaN;
  if (Number.isInteger(type) && type >= 1 && type <= typeCount) return type;
  throw rows.error(`unknown type ${quote(rows.word(column))}: the header declares the types 1 to ${typeCount}`);
}

/** Gives the mass of each type. */
export async function readMasses(rows: Rows, header: Header): Promise<Map<number, number>> {
  const masses = new Map<number, number>();
  await readSection(rows, header.typeCount, 'one for each atom type', () => {
    expectColumns(rows, ['type', 'mass']);
    const type = readType(rows, 0, header);
    const mass = rows.number(1, 'the mass');
    if (mass <= 0) throw rows.error(`the mass of type ${type} is ${mass}, but must be positive`);
    if (masses.has(type)) throw rows.error(`a second mass for type ${type}`);
    masses.set(type, mass);
  });
  return masses;
}

/** A row starts with one type in Pair Coeffs, and with two in PairIJ Coeffs. As in LAMMPS, it overrules `earlier`. */
export async function readPairCoefficients(
  rows: Rows,
  header: Header,
  typeColumns: 1 | 2,
  earlier: PairCoefficients | undefined,
): Promise<PairCoefficients> {
  const style = styleOf(rows) ?? earlier?.style;
  if (style?.startsWith('hybrid')) throw rows.error(`the pair style ${quote(style)} is not supported`);
  if (earlier?.style && style !== earlier.style) {
    throw rows.error(`the pair style differs from ${quote(earlier.style)}, which an earlier section names`);
  }
  const { typeCount } = header;
  const length = typeColumns === 1 ? typeCount : (typeCount * (typeCount + 1)) / 2;
  const pairs = new Map<string, PairCoefficients['rows'][number]>();
  await readSection(rows, length, `one for each ${typeColumns === 1 ? 'atom type' : 'pair of atom types'}`, () => {
    if (rows.wordCount < typeColumns) expectColumns(rows, ['type', 'type']);
    const [first, second] = [readType(rows, 0, header), readType(rows, typeColumns - 1, header)];
    const types = [Math.min(first, second), Math.max(first, second)] as const;
    if (pairs.has(types.join())) throw rows.error(`a second row for the pair of types ${types.join(' and ')}`);
    const values = Array.from({ length: rows.wordCount - typeColumns }, (_, index) =>
      rows.number(typeColumns + index, `coefficient ${index + 1}`),
    );
    pairs.set(types.join(), { types, values });
  });
  const kept = earlier?.rows.filter(({ types }) => !pairs.has(types.join())) ?? [];
  return { ...(style && { style }), rows: [...kept, ...pairs.values()] };
}
