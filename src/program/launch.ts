/** A *launch* is a kernel with its size and its arguments, all checked. */

import { KernelError, type Location, locationOf } from '../compiler/diagnostic.ts';
import type { KernelSource } from '../compiler/syntax/lower.ts';
import { type Access, type AccessMode, isReduction, isTiled, type Parameters } from '../data/access.ts';
import { DeviceBuffer, type Store, TileBuffer } from '../data/buffer.ts';
import { createColumns, type Objects, packValue } from '../data/columns.ts';
import { layoutOf, type TypedArray } from '../data/layout.ts';
import { describe, type HostValue, type Schema, sameSchema, schemaName } from '../data/schema.ts';

/** A kernel, as devices see it. */
export interface KernelDefinition extends KernelSource {
  readonly body: (position: never, args: never) => void;
}

export interface BufferArgument {
  readonly kind: 'buffer';
  readonly mode: AccessMode;
  readonly tiled?: boolean;
  readonly store: Store;
  /** The segment of a plain buffer. A tile buffer is passed whole. */
  readonly segment: number;
}

/** A value has one array for each column of its layout, in full precision. */
export type Argument =
  BufferArgument | { readonly kind: 'value'; readonly columns: readonly TypedArray[]; readonly objects: Objects };

export interface Launch {
  readonly kind: 'launch';
  /** @internal */
  readonly kernel: KernelDefinition;
  /** Invocations along each of one to three axes, or a vertex's tiles, after its workers on each if it has them. */
  readonly size: readonly number[];
  /** @internal In the order of the parameters. */
  readonly args: readonly Argument[];
  /** @internal Whether it settles a collection, and so must run even after a failure. */
  readonly settles?: boolean;
}

export type LaunchSize = number | readonly [number] | readonly [number, number] | readonly [number, number, number];

/** What the host passes for a kernel's parameters. */
export type HostArguments<P extends Parameters> = {
  readonly [K in keyof P]: P[K] extends Access<infer Mode, infer S>
    ? Mode extends 'local' | 'incoming'
      ? TileBuffer<S>
      : Mode extends 'scratch'
        ? TileBuffer<S, 'thread'>
        : DeviceBuffer<S>
    : HostValue<P[K]>;
};

/** An invocation's index is an i32, with room to step a vector past the end. */
const MOST_INVOCATIONS = 2 ** 31 - 2 ** 16;

export function createLaunch(kernel: KernelDefinition, launchSize: LaunchSize, given: object): Launch {
  const size = sizeOf(launchSize);
  const names = Object.keys(kernel.parameters);
  if (typeof given !== 'object' || given === null)
    throw new TypeError(`over needs the arguments { ${names.join(', ')} }, not ${describe(given)}`);
  const args = Object.entries(kernel.parameters).map(([name, parameter]) => {
    const value = (given as Record<string, unknown>)[name];
    if (value === undefined)
      throw new TypeError(`the argument '${name}' is missing; this kernel takes { ${names.join(', ')} }`);
    return parameter.kind === 'access'
      ? bufferArgument(name, parameter, value, size[size.length - 1])
      : valueArgument(name, parameter, value);
  });
  requireNoRace(kernel, args);
  return { kind: 'launch', kernel, size, args };
}

export function isWritten(argument: Argument): boolean {
  return argument.kind === 'buffer' && argument.mode !== 'input' && argument.mode !== 'incoming';
}

/** The tile of one invocation of a vertex. */
export function tileOf({ size }: Launch, invocation: number): number {
  return size.length === 1 ? invocation : Math.floor(invocation / size[0]);
}

/** The error of one invocation. That of a user's vertex, which always has workers, names its tile. */
export function errorIn(
  launch: Launch,
  invocation: number,
  at: Location,
  reason: string,
  advice?: string,
): KernelError {
  const place =
    launch.kernel.launch === 'vertex' && launch.size.length > 1 ? `on tile ${tileOf(launch, invocation)}` : '';
  const note = reason.includes(place) ? '' : `This was ${place}.`;
  return new KernelError(at, reason, [note, advice].filter(Boolean).join(' '));
}

function sizeOf(launchSize: LaunchSize): number[] {
  const size: number[] = Array.isArray(launchSize) ? [...launchSize] : [launchSize];
  if (size.length < 1 || size.length > 3 || !size.every((count) => Number.isInteger(count) && count >= 0)) {
    throw new RangeError(
      `a launch's size must be a whole number from 0, or an array of up to three, not ${size.map(describe).join(', ') || '[]'}`,
    );
  }
  const total = size.reduce((a, b) => a * b);
  if (total > MOST_INVOCATIONS)
    throw new RangeError(`a launch has at most ${MOST_INVOCATIONS} invocations, not ${total}`);
  return size;
}

function valueArgument(name: string, schema: Schema, value: unknown): Argument {
  if (value instanceof DeviceBuffer) {
    throw new TypeError(
      `'${name}' is declared as a value, and was given a buffer: declare it as input(${schemaName(schema)})`,
    );
  }
  const { root } = layoutOf(schema, 'f64');
  const columns = createColumns(root, 1);
  const objects: Objects = new Map();
  packValue(root, columns, 0, value, () => `the argument ${name}`, objects);
  return { kind: 'value', columns: [...columns.values()], objects };
}

function bufferArgument(name: string, access: Access, value: unknown, tiles: number): Argument {
  const { mode, schema, tiled } = access;
  const per = mode === 'scratch' ? 'thread' : 'tile';
  const maker = !isTiled(access) ? 'buffer' : mode === 'scratch' ? 'scratchBuffer' : 'tileBuffer';
  if (!(isTiled(access) ? value instanceof TileBuffer && value.per === per : value instanceof DeviceBuffer)) {
    throw new TypeError(
      `'${name}' is declared as ${declarationOf(access)}(...), so it needs a buffer from device.${maker}(...), not ${describe(value)}`,
    );
  }
  const buffer = value as DeviceBuffer | TileBuffer;
  if (!sameSchema(buffer.schema, schema)) {
    throw new TypeError(
      `'${name}' is declared to hold ${schemaName(schema)}, and its buffer holds ${schemaName(buffer.schema)}`,
    );
  }
  const { store } = buffer;
  const segment = buffer instanceof DeviceBuffer ? buffer.segment : 0;
  if (isReduction(mode) && store.lengths[segment] < 1)
    throw new RangeError(`'${name}' is a reduction, so its buffer needs an element`);
  if ((tiled || mode === 'local') && store.lengths.length !== tiles) {
    throw new RangeError(`'${name}' has ${store.lengths.length} tiles, and the launch has ${tiles}`);
  }
  return { kind: 'buffer', mode, tiled, store, segment };
}

/** The function that declares an access. */
export function declarationOf({ mode, tiled }: Pick<Access, 'mode' | 'tiled'>): string {
  return !tiled ? mode : mode === 'atomic' ? 'shared' : 'localInput';
}

function requireNoRace({ parameters, capture }: KernelDefinition, args: readonly Argument[]): void {
  const names = Object.keys(parameters);
  for (const [j, a] of args.entries()) {
    for (const [k, b] of args.slice(0, j).entries()) {
      if (a.kind !== 'buffer' || b.kind !== 'buffer' || a.store !== b.store) continue;
      const overlap = a.segment === b.segment || isTiled(a) || isTiled(b);
      if (!overlap || ![a, b].some(isWritten) || [a, b].every((one) => declarationOf(one) === 'atomic')) continue;
      throw new KernelError(
        locationOf(capture),
        `the same buffer is passed as '${names[k]}' (${declarationOf(b)}) and as '${names[j]}' (${declarationOf(a)}), so invocations could race`,
        'Use two buffers, or one inOut(...) parameter.',
      );
    }
  }
}
