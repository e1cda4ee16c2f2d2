/** A *placement* is a vertex with its tiles, its workers and its arguments, all checked. */

import { type Access, input, isTiled, type Parameters } from '../../data/access.ts';
import { DeviceBuffer, type Store, TileBuffer } from '../../data/buffer.ts';
import { createColumns, packValue } from '../../data/columns.ts';
import { layoutOf } from '../../data/layout.ts';
import { describe, type Schema, sameSchema, schemaName, u32 } from '../../data/schema.ts';
import { type Device, deviceOf } from '../../devices/device.ts';
import { createLaunch, declarationOf, type KernelDefinition, type Launch } from '../../program/launch.ts';
import { cLayoutOf } from '../bytes/c-layout.ts';
import { byte, isPacked, PackedBuffer, pack } from '../bytes/packed-buffer.ts';
import { copyOf } from '../bytes/view.ts';
import { Ledger } from './ledger.ts';
import { isFields } from './parameters.ts';
import { Tiles } from './tiles.ts';

export interface VertexDefinition {
  readonly multi: boolean;
  /** As the user declared them. */
  readonly parameters: Parameters;
  /** The user's function, with the parameters that a device binds. */
  readonly kernel: KernelDefinition;
}

export interface Placement {
  readonly vertex: VertexDefinition;
  /** Of `vertex.kernel`, over `[workers, tiles]`. It never runs itself. */
  readonly launch: Launch;
  /** Undefined for all the tiles. */
  readonly chosen: readonly number[] | undefined;
  /** Undefined if nothing that it was given lies on a device. */
  readonly device: Device | undefined;
  readonly fields: Readonly<Record<string, TileBuffer | PackedBuffer>>;
  /** The buffers that were made for it. */
  readonly made: readonly { dispose(): void }[];
}

/** The schema that a parameter's words hold in C's layout, if they do. */
export function packedSchemaOf(parameter: Access | Schema): Schema | undefined {
  const schema = parameter.kind === 'access' ? parameter.schema : parameter;
  return isPacked(schema) ? schema : undefined;
}

/** What a device binds for a parameter. */
export function boundFor(parameter: Access | Schema, multi: boolean): Access | Schema {
  if (parameter.kind !== 'access') return isPacked(parameter) ? input(u32) : parameter;
  const schema = isPacked(parameter.schema) ? u32 : parameter.schema;
  return multi && isFields(parameter)
    ? { ...parameter, schema, mode: 'atomic', tiled: true }
    : { ...parameter, schema };
}

export function place(vertex: VertexDefinition, where: Tiles | number, given: object, workers: number): Placement {
  if (!(where instanceof Tiles) && typeof where !== 'number')
    throw new TypeError('a vertex runs over a number of tiles, or over those from createTiles(...)');
  const count = typeof where === 'number' ? where : where.count;
  if (!Number.isInteger(count) || count < 0)
    throw new RangeError(`the number of tiles must be a whole number from 0, not ${count}`);
  const [first] = Object.values(given ?? {}).flatMap((value) => storeOf(value) ?? []);
  const device = typeof where === 'number' ? first && deviceOf({ store: first }) : where.device;
  const made: { dispose(): void }[] = [];
  const fields: Record<string, TileBuffer | PackedBuffer> = {};

  const make = <B extends { dispose(): void }>(name: string, create: (tiles: Tiles) => B): B => {
    if (!device)
      throw new TypeError(`'${name}' needs memory on a device: run this vertex over createTiles(device, { count })`);
    const buffer = create(where instanceof Tiles ? where : new Tiles(device, new Ledger(count, Infinity)));
    made.push(buffer);
    return buffer;
  };
  const bind = (name: string, parameter: Access | Schema, value: unknown): unknown => {
    if (parameter.kind !== 'access') {
      if (!isPacked(parameter)) return value;
      const contents = alone(parameter, value, `the argument ${name}`);
      return make(name, ({ device }) => device.buffer(u32, pack(parameter, device.precision, contents, name)));
    }
    let buffer = value;
    if (isFields(parameter)) {
      if (!storeOf(value)) buffer = make(name, (tiles) => fieldsOn(tiles, name, parameter.schema, value));
      fields[name] = buffer as TileBuffer;
    }
    if (where instanceof Tiles && isTiled(parameter)) requireOwn(where, name, buffer);
    return wordsOf(name, parameter, buffer);
  };

  try {
    const args = typeof given === 'object' && given !== null ? ({ ...given } as Record<string, unknown>) : given;
    for (const [name, parameter] of Object.entries(vertex.parameters))
      if (args?.[name] !== undefined) args[name] = bind(name, parameter, args[name]);
    const launch = createLaunch(vertex.kernel, [workers, count], args);
    const chosen = where instanceof Tiles && where.chosen.length < count ? where.chosen : undefined;
    for (const [name, { lengths }] of Object.entries(fields)) {
      const empty = (chosen ?? [...lengths.keys()]).find((tile) => lengths[tile] < 1);
      if (empty !== undefined)
        throw new RangeError(`'${name}' is declared as fields(...), and its buffer is empty on tile ${empty}`);
    }
    return { vertex, launch, chosen, device, fields, made };
  } catch (error) {
    for (const buffer of made) buffer.dispose();
    throw error;
  }
}

export function storeOf(value: unknown): Store | undefined {
  if (value instanceof PackedBuffer) return value.words.store;
  return value instanceof TileBuffer || value instanceof DeviceBuffer ? value.store : undefined;
}

/** With the name that tells raw bytes from `u8`s. */
export function elementName(schema: Schema): string {
  return schema === byte ? 'byte' : schemaName(schema);
}

export function sameElements(a: Schema, b: Schema): boolean {
  return sameSchema(a, b) && isPacked(a) === isPacked(b);
}

function fieldsOn(tiles: Tiles, name: string, schema: Schema, initial: unknown): TileBuffer | PackedBuffer {
  if (Array.isArray(initial) && initial.length !== tiles.count)
    throw new RangeError(`'${name}' has ${initial.length} initial values, and there are ${tiles.count} tiles`);
  return tiles.buffer(name, schema as typeof u32, (tile) => {
    const value = typeof initial === 'function' ? initial(tile) : Array.isArray(initial) ? initial[tile] : initial;
    return alone(schema, value, `tile ${tile}'s ${name}`) as number[];
  });
}

/** An array of one value, which is checked here so that an error does not call it an element. */
function alone(schema: Schema, value: unknown, name: string): unknown[] {
  if (isPacked(schema)) return [copyOf(cLayoutOf(schema, 'mixed'), value, () => name)];
  const { root } = layoutOf(schema, 'mixed');
  packValue(root, createColumns(root, 1), 0, value, () => name);
  return [value];
}

function requireOwn({ ledger }: Tiles, name: string, buffer: unknown): void {
  const store = storeOf(buffer);
  if (store && !(buffer instanceof DeviceBuffer) && !ledger.holds(store))
    throw new TypeError(
      `'${name}' was not made on these tiles, so they cannot count it: use tiles.buffer(...) or tiles.scratch(...)`,
    );
}

function wordsOf(name: string, access: Access, buffer: unknown): unknown {
  if (!isPacked(access.schema) && !(buffer instanceof PackedBuffer)) return buffer;
  if (buffer instanceof PackedBuffer && sameElements(buffer.schema, access.schema)) return buffer.words;
  const found = storeOf(buffer) ? `a buffer of ${elementName((buffer as TileBuffer).schema)}` : describe(buffer);
  const wanted = elementName(access.schema);
  throw new TypeError(
    `'${name}' is declared as ${declarationOf(access)}(${wanted}), so it needs tiles.buffer(name, ${wanted}, ...), not ${found}`,
  );
}
