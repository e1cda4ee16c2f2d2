/** Reads XYZ, plain or extended, one frame at a time. `extended-xyz.ts` describes the format. */

import { quote } from '../file-error.ts';
import type { LoadedFields, LoadedFrame } from '../frame.ts';
import { IdIndex } from '../id-index.ts';
import type { Rows } from '../rows.ts';
import { Columns } from './columns.ts';
import { readCommentLine } from './comment-line.ts';

/** Types beyond this get no species, so that one large number cannot make a large list. */
const mostNamedTypes = 4096;

export async function* readXyz(rows: Rows): AsyncGenerator<LoadedFrame, void> {
  // A species keeps its type from frame to frame.
  const types = new Map<string, number>();
  let before = '';
  if (!(await rows.next())) throw rows.error('the file is empty', 1);
  do {
    if (rows.wordCount !== 1 || !rows.isNumber(0))
      throw rows.error(`expected the number of particles in an XYZ frame, found ${quote(rows.words())}${before}`);
    const count = rows.integer(0, 'the number of particles', 0);
    const because = `line ${rows.line} declares ${count} particles`;
    const frame = await readFrameBody(rows, count, because, types);
    // A count that is too small shows only in the row after the frame, and `readFrame` must not miss it.
    await rows.next();
    before = ` (${because})`;
    if (rows.isNumber(1) || rows.isNumber(2))
      throw rows.error(`the frame has more rows than the ${count} expected${before}`);
    yield frame;
  } while (rows.wordCount > 0);
}

async function readFrameBody(
  rows: Rows,
  count: number,
  because: string,
  types: Map<string, number>,
): Promise<LoadedFrame> {
  const countLine = rows.line;
  if (!(await rows.nextLine()))
    throw rows.error(`the file ends before the comment line (${because}). It may be cut off`);
  const { box, properties, info } = readCommentLine(rows);
  const columns = new Columns(rows, properties);
  const labels = new Map<string, number>();
  const labelOfRow: number[] = [];
  for (let row = 0; row < count; row++) {
    if (!(rows.nextInMemory() || (await rows.next())))
      throw rows.error(`the file ends after ${row} of ${count} rows (${because}). It may be cut off`);
    columns.read(rows, row, count);
    if (columns.label === undefined) continue;
    const label = rows.word(columns.label);
    if (!labels.has(label)) labels.set(label, labels.size);
    labelOfRow.push(labels.get(label) as number);
  }

  const given = columns.fields as Partial<LoadedFields>;
  const id = given.id ?? new Int32Array(count).map((_, row) => row + 1);
  const index = given.id && new IdIndex(id, 0);
  const twice = index && id.find((_, row) => !index.add(row));
  if (twice !== undefined)
    throw rows.error(`duplicate id: two particles of this frame have the id ${twice}`, countLine);
  const names = [...labels.keys()];
  const typeOfLabel = given.type ? [] : typesOf(names, types);
  const type = given.type ?? new Int32Array(count).map((_, row) => typeOfLabel[labelOfRow[row]] ?? 1);
  const species: string[] = [];
  for (const [row, label] of labelOfRow.entries())
    if (type[row] >= 1 && type[row] <= mostNamedTypes) species[type[row] - 1] ??= names[label];
  return {
    count,
    ...(box && { box }),
    fields: { ...given, id, type } as LoadedFields,
    ...(species.length > 0 && { species: Array.from(species, (name) => name ?? 'X') }),
    info,
  };
}

/** LAMMPS writes each type's number as its species. Names are numbered in the order that they first appear. */
function typesOf(names: readonly string[], types: Map<string, number>): number[] {
  if (types.size === 0 && names.every((name) => /^[1-9]\d{0,8}$/.test(name))) return names.map(Number);
  for (const name of names) if (!types.has(name)) types.set(name, types.size + 1);
  return names.map((name) => types.get(name) as number);
}
