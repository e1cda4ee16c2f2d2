/** A *system* is a frame that has been checked: what stays the same about the particles while they move. */

import { packContents } from '../data/columns.ts';
import { layoutOf } from '../data/layout.ts';
import { describe, type Fields, type Schema } from '../data/schema.ts';
import { vec3 } from '../data/vector.ts';
import type { Box, Frame } from '../formats/frame.ts';
import { AXES, contains, type Region, wrapCoordinate } from '../tiles/space.ts';
import { BaseRecord } from './engine/record.ts';
import { type Interaction, pairsRemember, rangeOf } from './forces/interaction.ts';
import { requireBetween, type Sides, withSides } from './sides.ts';

/** Flat arrays by field name, all with their rows in one order. */
export type FlatFields = Readonly<Record<string, ArrayLike<number> | undefined>>;

export interface System {
  readonly count: number;
  /** In rising order. */
  readonly ids: Int32Array;
  readonly typeCount: number;
  readonly box?: Box;
  readonly space: Region;
  /** The region between the sides that reflect, if any does. It is infinite at the others. */
  readonly mirrors?: Region;
  /** What the frame said besides, to pass on to later frames. */
  readonly notes: Pick<Frame, 'units' | 'pairCoefficients'>;
}

const MOST_ID = 2 ** 31 - 1;

export function systemOf(frame: Frame, sides?: Sides): System {
  const { count, fields, typeCount = 1, units, pairCoefficients } = frame;
  if (!Number.isInteger(count) || count < 0)
    throw new TypeError(`a frame's count must be a whole number from 0, not ${describe(count)}`);
  const whole = (name: 'id' | 'type', least: number): ArrayLike<number> | undefined => {
    if (fields[name])
      requireValues(
        name,
        fields[name],
        count,
        1,
        `a whole number from ${least} to ${MOST_ID}`,
        (x) => Number.isInteger(x) && x >= least && x <= MOST_ID,
        (row) => `row ${row}`,
      );
    return fields[name];
  };
  const given = whole('id', 0);
  const ids = given ? Int32Array.from(given).sort() : new Int32Array(count).map((_, k) => k + 1);
  const twice = ids.find((id, k) => id === ids[k + 1]);
  if (twice !== undefined) throw new TypeError(`two particles have the id ${twice}`);
  const highest = Int32Array.from(whole('type', 1) ?? []).reduce((a, b) => Math.max(a, b), typeCount);
  requireBox(frame.box);
  const { box, mirrors } = withSides(frame.box, sides);
  return { count, ids, typeCount: highest, box, mirrors, space: spaceOf(box), notes: { units, pairCoefficients } };
}

/** The fields that have a default, and the names that people give them by mistake. */
const PLURALS = {
  id: 'ids',
  type: 'types',
  mass: 'masses',
  velocity: 'velocities',
  angularVelocity: 'angularVelocities',
} as const;

/** A field that nothing reads is ignored, so a misnamed or misplaced one would silently give way to its default. */
export function refuseStrayFields(frame: Frame, declared: Fields): void {
  for (const [name, plural] of Object.entries(PLURALS)) {
    if (frame.fields[name] !== undefined) continue;
    const stray =
      plural in frame.fields && !(plural in declared) ? `fields.${plural}` : [name, plural].find((key) => key in frame);
    if (stray) throw new TypeError(`the frame has ${stray}, which nothing reads: give it as fields.${name}`);
  }
}

/** Checks the values of one field. `ids` name their rows. */
export function requireField(
  { count, typeCount, mirrors }: System,
  name: string,
  schema: Schema,
  values: unknown,
  ids: ArrayLike<number>,
): void {
  type Rule = [string, (value: number) => boolean];
  const size: Rule = ['a finite number above 0', (x) => x > 0 && x < Infinity];
  const rules: Record<string, Rule> = {
    mass: size,
    radius: size,
    type: [`a whole number from 1 to ${typeCount}`, (x) => Number.isInteger(x) && x >= 1 && x <= typeCount],
  };
  const [wanted, test] = Object.hasOwn(rules, name) ? rules[name] : ['a finite number', Number.isFinite];
  requireValues(name, values, count, widthOf(schema), wanted, test, (row) => `particle ${ids[row]}`);
  if (name === 'position' && mirrors) requireBetween(mirrors, values as ArrayLike<number>, ids);
  // A force's own field may hold integers, and a value that does not fit must be found before any tile has changed.
  if (!Object.hasOwn(BaseRecord.fields, name))
    packContents(layoutOf(schema, 'f64').root, Float64Array.from(values as ArrayLike<number>), name);
}

/** A history is keyed by two ids, so no particle may be in range of two images of another. */
export function requireOneImage({ space }: System, interaction: Interaction, fields: FlatFields): void {
  if (!pairsRemember(interaction)) return;
  const least = 2 * rangeOf(interaction, fields);
  const short = AXES.find((axis) => space.high[axis] - space.low[axis] < least);
  if (!short) return;
  throw new RangeError(
    `a law with a state needs a periodic box at least twice as long as its range, which makes ${least}, and this one is ${space.high[short] - space.low[short]} along ${short}`,
  );
}

/** How many numbers a flat array has for each particle. */
export function widthOf(schema: Schema): number {
  return layoutOf(schema, 'f64').columns.reduce((total, { width }) => total + width, 0);
}

/** The row of an id, in id order. */
export function rankOf({ ids }: System, id: number): number {
  if (ids[id - ids[0]] === id) return id - ids[0];
  let [low, high] = [0, ids.length - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ids[middle] < id) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Moves flat positions into the space, in place. */
export function wrapAll({ low, high }: Region, positions: Float64Array): Float64Array {
  for (const [axis, name] of AXES.entries()) {
    const [from, to] = [low[name], high[name]];
    for (let k = axis; k < positions.length; k += 3) positions[k] = wrapCoordinate(positions[k], from, to);
  }
  return positions;
}

/** Flat positions in the space. They are copied only if some must move. */
export function inSpace(space: Region, positions: ArrayLike<number>): ArrayLike<number> {
  for (let k = 0; k < positions.length; k += 3) {
    if (!contains(space, { x: positions[k], y: positions[k + 1], z: positions[k + 2] }))
      return wrapAll(space, Float64Array.from(positions));
  }
  return positions;
}

export function volumeOf({ vectors }: Box): number {
  return vectors[0][0] * vectors[1][1] * vectors[2][2];
}

function requireValues(
  name: string,
  given: unknown,
  count: number,
  width: number,
  wanted: string,
  test: (value: number) => boolean,
  owner: (row: number) => string,
): void {
  if (!Array.isArray(given) && !ArrayBuffer.isView(given))
    throw new TypeError(`the field '${name}' must be a flat array of numbers, not ${describe(given)}`);
  const values = given as ArrayLike<number>;
  if (values.length !== count * width) {
    throw new RangeError(
      `the field '${name}' has ${values.length} numbers, and ${count} particles need ${count * width}`,
    );
  }
  for (let k = 0; k < values.length; k++) {
    if (typeof values[k] === 'number' && test(values[k])) continue;
    throw new TypeError(`the ${name} of ${owner(Math.floor(k / width))} must be ${wanted}, not ${describe(values[k])}`);
  }
}

function requireBox(box: Box | undefined): void {
  if (!box) return;
  const { origin, vectors, periodic } = box;
  const isTriple = (value: unknown, test: (item: never) => boolean): boolean =>
    Array.isArray(value) && value.length === 3 && value.every((item) => test(item as never));
  const isPoint = (value: unknown): boolean => isTriple(value, Number.isFinite);
  if (!isPoint(origin) || !isTriple(vectors, isPoint) || !isTriple(periodic, (flag) => typeof flag === 'boolean')) {
    throw new TypeError(
      'a box must be { origin: [x, y, z], vectors: three [x, y, z] rows, periodic: three booleans }, with finite numbers',
    );
  }
  if (vectors.some((row, a) => row.some((value, b) => (a === b ? origin[a] + value <= origin[a] : value !== 0)))) {
    throw new RangeError(
      `a simulation needs a box whose edges run along x, y and z and have a length, and this one's are ${JSON.stringify(vectors)}`,
    );
  }
}

function spaceOf(box: Box | undefined): Region {
  if (!box) return { low: vec3(-Infinity, -Infinity, -Infinity), high: vec3(Infinity, Infinity, Infinity) };
  const { origin, vectors, periodic } = box;
  const corner = (of: (axis: number) => number, open: number): Region['low'] =>
    vec3(...([0, 1, 2].map((axis) => (periodic[axis] ? of(axis) : open)) as [number, number, number]));
  return {
    low: corner((axis) => origin[axis], -Infinity),
    high: corner((axis) => origin[axis] + vectors[axis][axis], Infinity),
  };
}
