/** A *step* is a program over whole buffers, such as a sort. Its *workspace* has the buffers that it needs for itself. */

import { DeviceBuffer, FlatField, TileBuffer } from '../../data/buffer.ts';
import {
  describe,
  i32,
  type ScalarName,
  type ScalarSchema,
  type Schema,
  sameSchema,
  schemaName,
} from '../../data/schema.ts';
import { type Device, deviceOf } from '../../devices/device.ts';
import { type Program, sequence } from '../../program/program.ts';

/** A program that owns working buffers. Garbage collection frees them too, later. */
export type Step = Program & { dispose(): void };

export type Integer = ScalarSchema<'i32' | 'u32'>;
export const INTEGERS = ['i32', 'u32'] as const;

export interface StepOptions {
  /** Works on this many elements from the start. A buffer of one `i32` is read when the program gets there. */
  readonly count?: number | DeviceBuffer<typeof i32>;
  /** Makes the working buffers, in place of `device.buffer`. */
  readonly allocate?: <S extends Schema>(schema: S, length: number) => DeviceBuffer<S>;
}

export class Workspace {
  readonly device: Device;
  /** The most elements that the step works on. */
  readonly most: number;
  private readonly name: string;
  private readonly options: StepOptions;
  private readonly buffers: DeviceBuffer[] = [];
  private counter: DeviceBuffer<typeof i32> | undefined;

  /** `first` is the step's first argument, which is called `what`. `known` names the step's own options. */
  constructor(name: string, what: string, first: DeviceBuffer, options: StepOptions, known: readonly string[]) {
    const unknown = Object.keys(options).find((key) => !['count', 'allocate', ...known].includes(key));
    if (unknown !== undefined) throw new TypeError(`${name}: there is no option '${unknown}'`);
    this.name = name;
    this.options = options;
    this.require(what, first, 0);
    this.device = deviceOf(first);
    const { count = first.length } = options;
    if (count instanceof DeviceBuffer) this.counter = this.require('count', count, 1, i32);
    else if (!Number.isInteger(count) || count < 0 || count > first.length)
      throw new RangeError(`${name}'s count must be a whole number from 0 to ${first.length}, not ${describe(count)}`);
    this.most = typeof count === 'number' ? count : first.length;
  }

  /** Checks one of the step's arguments. `holds` is a schema, or the scalars that will do. */
  require<B extends DeviceBuffer>(what: string, buffer: B, length: number, holds?: Schema | readonly ScalarName[]): B {
    const name = `${this.name}'s ${what}`;
    if (buffer instanceof TileBuffer) throw new TypeError(`${name} must be one tile's array, as in buffer.tile(0)`);
    if (buffer instanceof FlatField) throw new TypeError(`${name} must be a buffer of its own, not a field of one`);
    if (!(buffer instanceof DeviceBuffer)) throw new TypeError(`${name} must be a buffer, not ${describe(buffer)}`);
    if (buffer.store.layout.links.length > 0) throw new TypeError(`${name} cannot hold objects`);
    const held = schemaName(buffer.schema);
    if (holds && !('kind' in holds ? sameSchema(buffer.schema, holds) : holds.includes(held as ScalarName)))
      throw new TypeError(`${name} must hold ${'kind' in holds ? schemaName(holds) : holds.join(' or ')}, not ${held}`);
    if (buffer.length < length)
      throw new RangeError(`${name} must have a length of at least ${length}, not ${buffer.length}`);
    return buffer;
  }

  /** The arguments for `EXTENT`. */
  extent(): { count: DeviceBuffer<typeof i32>; most: number } {
    if (!this.counter) {
      this.counter = this.buffer(i32, 1);
      void this.counter.write([this.most]);
    }
    return { count: this.counter, most: this.most };
  }

  buffer = <S extends Schema>(schema: S, length: number): DeviceBuffer<S> => {
    const buffer = this.options.allocate?.(schema, length) ?? this.device.buffer(schema, length);
    this.buffers.push(buffer);
    return buffer;
  };

  step(...parts: readonly Program[]): Step {
    const dispose = (): void => {
      for (const buffer of this.buffers) buffer.dispose();
    };
    return { ...sequence(...parts), dispose };
  }
}

/** Makes kernels once for each choice of schemas, so that a second step compiles nothing. */
export function bySchemas<S extends Schema[], Kernels>(
  make: (...schemas: S) => Kernels,
): (...schemas: { [K in keyof S]: Schema }) => Kernels {
  const made = new Map<string, Kernels>();
  return (...schemas) => {
    const key = schemas.map(schemaName).join();
    if (!made.has(key)) made.set(key, make(...(schemas as S)));
    return made.get(key) as Kernels;
  };
}
