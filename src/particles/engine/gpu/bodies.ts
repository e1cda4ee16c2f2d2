/** The bodies on the GPU, the rulers that they are measured with, and the host's way to them: flat arrays in id order. */

import { nextTask } from '#threads';
import type { DeviceBuffer, FlatField } from '../../../data/buffer.ts';
import type { TypedArray } from '../../../data/layout.ts';
import type { Value } from '../../../data/schema.ts';
import { AXES, type Axis } from '../../../tiles/space.ts';
import { rangeOf } from '../../forces/interaction.ts';
import { type FlatFields, inSpace, rankOf, widthOf } from '../../system.ts';
import type { Setup } from '../backend.ts';
import { DEFAULTS } from '../record.ts';
import { pickRows, putRows } from '../rows.ts';
import { type ByAxis, byAxis, type Fixed, fixedOf, ticksOf } from './fixed.ts';
import { SKIN } from './grid.ts';
import type { Mirrors } from './integrate.ts';
import {
  coordinateOf,
  holds,
  MOST_TICKS,
  openRange,
  periodicRange,
  positionOf,
  type Range,
  type Ruler,
  rulerOf,
  velocityTickFor,
} from './ruler.ts';
import { type BodySchema, bodySchema } from './schemas.ts';

/** A mass and its inverse must both be normal f32s. */
const MASSES = { least: 1e-37, most: 1e37 } as const;

export class Bodies {
  readonly buffer: DeviceBuffer<BodySchema>;
  ranges: ByAxis<Range>;
  /** No law reaches further between two centres. Smaller radii do not shorten it, so the cells never get more. */
  range: number;
  private velocityTicks: ByAxis<number>;
  /** In id order, as they were given. The GPU has them as f32s. */
  readonly masses: Float64Array;
  private readonly setup: Setup;

  constructor(setup: Setup, fields: FlatFields) {
    this.setup = setup;
    this.range = rangeOf(setup.interaction, fields);
    this.masses = new Float64Array(setup.system.count);
    this.ranges = this.rangesFor([]);
    this.velocityTicks = this.velocityTicksFor([]);
    this.buffer = setup.device.buffer(bodySchema(setup.interaction), setup.system.count);
  }

  get rulers(): ByAxis<Ruler> {
    const { timestep, halfKick } = this.setup;
    return byAxis((axis) => rulerOf(this.ranges[axis], this.velocityTicks[axis], timestep, halfKick));
  }

  get mirrors(): Value<typeof Mirrors> {
    const [{ mirrors }, { rulers }] = [this.setup.system, this];
    return byAxis((axis) => {
      const { zero, tick } = rulers[axis];
      const at = (side: number): Fixed =>
        fixedOf(Math.max(-2 * MOST_TICKS, Math.min((side - zero) / tick, 2 * MOST_TICKS)));
      return { low: at(mirrors?.low[axis] ?? -Infinity), high: at(mirrors?.high[axis] ?? Infinity) };
    });
  }

  /** `fields` has the ids, and its rows may be in any order. */
  async fill(fields: FlatFields): Promise<void> {
    const { system, Record } = this.setup;
    const rows = new Int32Array(fields.id as ArrayLike<number>).map((id) => rankOf(system, id));
    await Promise.all([this.buffer.field('row').write(rows), nextTask()]);
    for (const [name, schema] of Object.entries(Record.fields)) {
      const values = new Float64Array(system.count * widthOf(schema)).fill(DEFAULTS.get(name) ?? 0);
      if (fields[name]) putRows(fields[name], rows, widthOf(schema), values);
      await nextTask();
      await this.write(name, values, rows);
    }
  }

  async read(name: string, into: TypedArray): Promise<void> {
    if (name === 'mass') return into.set(this.masses);
    if (name === 'id') return into.set(this.setup.system.ids);
    const field = this.fieldOf(name);
    const [rows, values] = await Promise.all([this.rows(), field.read()]);
    if (this.isWide(name)) {
      const rests = await this.buffer.field('rests').field(name).read();
      return putRows(
        Float64Array.from(values, (value, k) => value + rests[k]),
        rows,
        widthOf(field.schema),
        into,
      );
    }
    if (name !== 'position' && name !== 'velocity') return putRows(values, rows, widthOf(field.schema), into);
    for (const [index, axis] of AXES.entries()) {
      const ruler = this.rulers[axis];
      for (let k = 0; k < rows.length; k++) {
        const fixed = { high: values[6 * k + 2 * index], low: values[6 * k + 2 * index + 1] };
        into[3 * rows[k] + index] =
          name === 'position' ? coordinateOf(fixed, ruler) : ticksOf(fixed) * ruler.velocityTick;
      }
    }
  }

  /** New positions or velocities get ranges that suit them. */
  async write(name: string, values: ArrayLike<number>, knownRows?: Int32Array): Promise<void> {
    if (name === 'mass') this.keepMasses(values);
    const rows = knownRows ?? (await this.rows());
    if (name === 'position') {
      this.ranges = this.rangesFor(values);
      return this.writePositions(inSpace(this.setup.system.space, values), rows);
    }
    if (name === 'velocity') {
      this.velocityTicks = this.velocityTicksFor(values);
      return this.writeVelocities(values, rows);
    }
    const field = this.fieldOf(name);
    const picked = pickRows(values, rows, widthOf(field.schema));
    if (name === 'radius') this.range = Math.max(this.range, rangeOf(this.setup.interaction, { radius: picked }));
    if (this.isWide(name))
      await this.buffer
        .field('rests')
        .field(name)
        .write(picked.map((value) => value - Math.fround(value)));
    return field.write(picked);
  }

  /** Makes room for the particles, which have `velocities`, to take a step at `next`. No range gets narrower. */
  async widen(velocities: Float64Array, next: Float64Array): Promise<void> {
    const positions = new Float64Array(velocities.length);
    const [rows] = await Promise.all([this.rows(), this.read('position', positions)]);
    const before = this.ranges;
    const stride = fastest(next) * this.setup.timestep;
    this.ranges = byAxis((axis, index) => {
      const [least, greatest] = boundsOf(positions, index);
      if (holds(before[axis], least - stride, greatest + stride)) return before[axis];
      // The margin grows each time, so that a cloud that drifts away needs ever fewer widenings.
      return openRange(least, greatest, Math.max(stride, before[axis].span / 8));
    });
    const ticks = this.velocityTicksFor(next);
    this.velocityTicks = byAxis((axis) => Math.max(ticks[axis], this.velocityTicks[axis]));
    await Promise.all([this.writePositions(positions, rows), this.writeVelocities(velocities, rows)]);
  }

  private rangesFor(positions: ArrayLike<number>): ByAxis<Range> {
    const { low, high } = this.setup.system.space;
    return byAxis((axis, index) =>
      Number.isFinite(low[axis])
        ? periodicRange(low[axis], high[axis])
        : openRange(...boundsOf(positions, index), (1 + SKIN) * this.range),
    );
  }

  private velocityTicksFor(velocities: ArrayLike<number>): ByAxis<number> {
    const [{ timestep, halfKick }, speed] = [this.setup, fastest(velocities)];
    return byAxis((axis) => velocityTickFor(this.ranges[axis], speed, timestep, halfKick));
  }

  private keepMasses(masses: ArrayLike<number>): void {
    for (let row = 0; row < masses.length; row++) {
      if (masses[row] >= MASSES.least && masses[row] <= MASSES.most) continue;
      throw new RangeError(
        `on a GPU, the mass of particle ${this.setup.system.ids[row]} must lie between ${MASSES.least} and ${MASSES.most}, not ${masses[row]}: use other units`,
      );
    }
    this.masses.set(masses);
  }

  private async writePositions(values: ArrayLike<number>, rows: Int32Array): Promise<void> {
    const { rulers } = this;
    return this.fieldOf('position').write(
      await wordsOf(values, rows, (value, axis) => positionOf(value, rulers[axis])),
    );
  }

  private async writeVelocities(values: ArrayLike<number>, rows: Int32Array): Promise<void> {
    const ticks = this.velocityTicks;
    return this.fieldOf('velocity').write(await wordsOf(values, rows, (value, axis) => fixedOf(value / ticks[axis])));
  }

  private isWide(name: string): name is 'radius' | 'angularVelocity' {
    return this.setup.interaction.spheres && (name === 'radius' || name === 'angularVelocity');
  }

  private fieldOf(name: string): FlatField {
    if (Object.hasOwn(this.buffer.schema.fields, name) && !Object.hasOwn(this.setup.interaction.fields, name))
      return this.buffer.field(name as 'force');
    return this.buffer.field('fields').field(name as 'id');
  }

  private rows(): Promise<Int32Array> {
    return this.buffer.field('row').read();
  }
}

/** An axis to a task, since a million particles would else hold up a page. */
async function wordsOf(
  values: ArrayLike<number>,
  rows: Int32Array,
  encode: (value: number, axis: Axis) => Fixed,
): Promise<Int32Array> {
  const words = new Int32Array(6 * rows.length);
  for (const [index, axis] of AXES.entries()) {
    for (let k = 0; k < rows.length; k++) {
      const { high, low } = encode(values[3 * rows[k] + index], axis);
      words[6 * k + 2 * index] = high;
      words[6 * k + 2 * index + 1] = low;
    }
    await nextTask();
  }
  return words;
}

/** The least and the greatest of flat vectors along an axis. */
function boundsOf(values: ArrayLike<number>, index: number): [number, number] {
  let [least, greatest] = [values[index] ?? 0, values[index] ?? 0];
  for (let k = index; k < values.length; k += 3) {
    least = Math.min(least, values[k]);
    greatest = Math.max(greatest, values[k]);
  }
  return [least, greatest];
}

/** The largest component. */
function fastest(velocities: ArrayLike<number>): number {
  return Math.max(...AXES.flatMap((_, index) => boundsOf(velocities, index).map(Math.abs)));
}
