/** A planned copy moves ranges between tiles, along *routes* that are fixed and checked when it is made. */

import * as v from 'valibot';
import { forLanes } from '../../compiler/intrinsics.ts';
import { incoming, type KernelArguments, local } from '../../data/access.ts';
import { TileBuffer } from '../../data/buffer.ts';
import { check, wholeFrom } from '../../data/options.ts';
import { i32, type real, type Schema, struct } from '../../data/schema.ts';
import { deviceOf } from '../../devices/device.ts';
import { definitionOf } from '../../program/kernel.ts';
import type { KernelDefinition } from '../../program/launch.ts';
import type { Program } from '../../program/program.ts';
import { LINK } from '../bytes/c-layout.ts';
import { byte, PackedBuffer } from '../bytes/packed-buffer.ts';
import { unpacked } from '../bytes/reinterpret.ts';
import { localInput } from './parameters.ts';
import { elementName, sameElements } from './placement.ts';

export interface Route {
  /** The tiles. */
  readonly from: number;
  readonly to: number;
  /** The first element that is read, and the first that is written. Both are 0 by default. */
  readonly start?: number;
  readonly at?: number;
  /** By default, all from `start` on. */
  readonly count?: number;
}

type Range = Required<Route>;

const whole = wholeFrom(0);
const Routes = v.array(
  v.strictObject({
    from: whole,
    to: whole,
    start: v.optional(whole, 0),
    at: v.optional(whole, 0),
    count: v.optional(whole),
  }),
);
const Row = struct({ from: i32, start: i32, at: i32, count: i32 });

/**
 * Copies ranges of `source` into `target`, which may be the same buffer. It refuses routes that leave their arrays,
 * or of which one writes what another touches.
 *
 * @example
 * copyBetweenTiles(outbox, inbox, tiles.chosen.map((tile) => ({ from: tile, to: (tile + 1) % tiles.count })));
 */
export function copyBetweenTiles<B extends TileBuffer | PackedBuffer>(
  source: B,
  target: B,
  routes: readonly Route[],
): Program {
  const [from, to] = [source, target].map(
    (buffer) => (buffer instanceof PackedBuffer ? buffer.words : buffer) as TileBuffer,
  );
  if (![from, to].every((buffer) => buffer instanceof TileBuffer && buffer.per === 'tile'))
    throw new TypeError('copyBetweenTiles takes two tile buffers, and then routes');
  if (!sameElements(source.schema, target.schema))
    throw new TypeError(
      `cannot copy a buffer of ${elementName(source.schema)} into one of ${elementName(target.schema)}`,
    );
  if (from.store.layout.links.length > 0)
    throw new TypeError('cannot copy objects on the device: only the host puts them in a buffer');
  const [sources, targets] = [source.lengths, target.lengths];
  let ranges = check(Routes, routes, 'copyBetweenTiles').map((route, k) => rangeOf(route, k, sources, targets));
  requireApart(ranges, source === target);
  const ofBytes = source.schema === byte && ranges.some(({ start, at, count }) => (start | at | count) % 4 !== 0);
  if (source instanceof PackedBuffer && !ofBytes)
    ranges = ranges.map((range, k) => inWords(range, k, source, target as PackedBuffer));

  const rows: Range[][] = targets.map(() => []);
  for (const range of ranges) rows[range.to].push(range);
  const device = deviceOf(to);
  const table = device.tileBuffer(
    Row,
    rows.map(({ length }) => length),
  );
  for (const [tile, some] of rows.entries()) if (some.length > 0) void table.tile(tile).write(some);
  const copier = copiers.get(ofBytes ? byte : to.schema) ?? copierOf(to.schema as typeof real, ofBytes);
  copiers.set(ofBytes ? byte : to.schema, copier);
  const args = [
    { kind: 'buffer', mode: 'incoming', store: from.store, segment: 0 },
    { kind: 'buffer', mode: 'local', store: to.store, segment: 0 },
    { kind: 'buffer', mode: 'input', tiled: true, store: table.store, segment: 0 },
  ] as const;
  // Made here, since `over` would refuse one buffer as both source and target.
  return { kind: 'launch', kernel: copier, size: [targets.length], args };
}

const copiers = new WeakMap<Schema, KernelDefinition>();

function copierOf(schema: typeof real, ofBytes: boolean): KernelDefinition {
  const parameters = { source: incoming(schema), target: local(schema), routes: localInput(Row) };
  const open = (part: object): number[] => {
    'use kernel';
    return (ofBytes ? unpacked(part, byte, 'mixed') : part) as number[];
  };
  const body = (_tile: number, { source, target, routes }: KernelArguments<typeof parameters>): void => {
    'use kernel';
    for (const { from, start, at, count } of routes) {
      const [read, written] = [open(source[from]), open(target)];
      forLanes(count, (k) => {
        written[at + k] = read[start + k];
      });
    }
  };
  return definitionOf('vertex', parameters, body);
}

function rangeOf(
  route: Omit<Range, 'count'> & Route,
  k: number,
  sources: readonly number[],
  targets: readonly number[],
): Range {
  const { from, to, start, at, count = Math.max(0, sources[from] - start) } = route;
  for (const [action, tile, first, lengths] of [
    ['reads', from, start, sources],
    ['writes', to, at, targets],
  ] as const) {
    if (tile >= lengths.length)
      throw new RangeError(`route ${k} ${action} tile ${tile}, and the buffer has ${lengths.length} tiles`);
    if (first + count > lengths[tile])
      throw new RangeError(
        `route ${k} ${action} ${count} elements from ${first} on, and tile ${tile} has ${lengths[tile]}`,
      );
  }
  return { from, to, start, at, count };
}

/** Sweeps along each tile's array, with the read and the write that reach farthest so far. */
function requireApart(ranges: readonly Range[], inPlace: boolean): void {
  const touches = ranges.flatMap(({ from, to, start, at, count }, route) => [
    { route, writes: true, tile: to, first: at, end: at + count },
    ...(inPlace ? [{ route, writes: false, tile: from, first: start, end: start + count }] : []),
  ]);
  const farthest: (typeof touches)[number][] = [];
  for (const touch of touches
    .filter(({ first, end }) => end > first)
    .sort((a, b) => a.tile - b.tile || a.first - b.first)) {
    const { writes, tile, first, end } = touch;
    const other = farthest.find((one) => one.tile === tile && one.end > first && (one.writes || writes));
    if (other) {
      const [writer, second] = other.writes ? [other, touch] : [touch, other];
      throw new RangeError(
        `route ${writer.route} writes element ${first} on tile ${tile}, which route ${second.route} ${second.writes ? 'writes too' : 'reads'}`,
      );
    }
    const slot = farthest.findIndex((one) => one.writes === writes);
    if (slot < 0) farthest.push(touch);
    else if (farthest[slot].tile !== tile || farthest[slot].end < end) farthest[slot] = touch;
  }
}

/** Lists hold offsets into their block, so a block moves only as a whole. */
function inWords(range: Range, k: number, source: PackedBuffer, target: PackedBuffer): Range {
  const { from, to, start, at, count } = range;
  if (source.schema === byte)
    return { from, to, start: (LINK.size + start) / 4, at: (LINK.size + at) / 4, count: count / 4 };
  if (count !== source.lengths[from] || count !== target.lengths[to])
    throw new RangeError(
      `route ${k} copies part of an array that holds lists or raw bytes, which moves only whole and into one of the same length`,
    );
  const [wanted, room] = [source.words.tile(from).length, target.words.tile(to).length];
  if (wanted > room)
    throw new RangeError(
      `route ${k} copies lists of ${4 * wanted - LINK.size} bytes, and tile ${to} has room for ${4 * room - LINK.size}`,
    );
  return { from, to, start: 0, at: 0, count: wanted };
}
