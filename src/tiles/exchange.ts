/**
 * Moves each record to the tile that holds its position. A tile has a *port* for each of its peers, and each port has
 * a *mailbox* for one batch. Rounds of offering and accepting repeat until nothing is left to move: what does not fit
 * a mailbox stays with its sender, and what is bound for a distant tile is forwarded.
 */

import { reserve } from '../compiler/intrinsics.ts';
import { any, incoming, input, local, type ReadonlyElements } from '../data/access.ts';
import type { TileBuffer } from '../data/buffer.ts';
import { bool, i32, type StructSchema, struct } from '../data/schema.ts';
import type { Vec3 } from '../data/vector.ts';
import { vertex } from '../program/kernel.ts';
import { type Program, repeatWhile, sequence } from '../program/program.ts';
import type { Cut } from './partition.ts';
import { contains, type WideVector, wrap } from './space.ts';
import type { TileSet } from './tile-set.ts';

/** Any struct with a finite position. The tiles' borders are rounded to its type. */
export type Located = StructSchema<{ position: typeof WideVector }>;

/** `back` is the peer's port for this tile. */
const Port = struct({ peer: i32, back: i32, filled: i32 });

/** A fluid's tile sends about 10 records through a face at a time, so one round is usually enough. */
const BATCH = 24;

/** By schema, so that the exchange for another set of tiles compiles nothing. */
const kernels = new WeakMap<Located, { offer: ReturnType<typeof offering>; accept: ReturnType<typeof accepting> }>();

/** `counts` holds the number of records in each tile. They come out in no particular order. */
export function createExchange<S extends Located>(
  tiles: TileSet,
  buffer: TileBuffer<S>,
  counts: TileBuffer<typeof i32>,
  batch = BATCH,
): Program {
  const records = buffer as unknown as TileBuffer<Located>;
  const { space, regions, cuts } = tiles.partition;
  const peers = peersOf(tiles);
  const ports = tiles.tables(
    Port,
    peers.map((list, tile) => list.map((peer) => ({ peer, back: peers[peer].indexOf(tile), filled: 0 }))),
  );
  const mailboxes = tiles.arrays(records.schema, (tile) => batch * peers[tile].length);
  const more = tiles.shared(bool, 1);
  const { schema } = records;
  const { Region, Cut } = mapSchemas(schema);
  const map = { space, regions: tiles.shared(Region, regions), cuts: tiles.shared(Cut, cuts) };
  const { offer, accept } = kernels.get(schema) ?? { offer: offering(schema), accept: accepting(schema) };
  kernels.set(schema, { offer, accept });
  const round = sequence(
    offer.over(tiles.count, { records, counts, ports, mailboxes, batch, more, ...map }),
    accept.over(tiles.count, { records, counts, ports, mailboxes, batch }),
  );
  return repeatWhile(round, more, sequence());
}

/** A tile's neighbours, and the tiles whose numbers differ from its own by a power of two: these bound the hops. */
function peersOf({ count, links }: TileSet): number[][] {
  const peers = Array.from({ length: count }, () => new Set<number>());
  const join = (a: number, b: number): unknown => a !== b && peers[a].add(b) && peers[b].add(a);
  for (const { from, to } of links) join(from, to);
  for (let step = 1; step < count; step *= 2) for (let tile = step; tile < count; tile++) join(tile - step, tile);
  return peers.map((set) => [...set].sort((a, b) => a - b));
}

function mapSchemas({ fields: { position } }: Located) {
  return {
    Region: struct({ low: position, high: position }),
    Cut: struct({ axis: i32, at: position.fields.x, below: i32, above: i32 }),
  };
}

function offering(Record: Located) {
  const { Region, Cut } = mapSchemas(Record);
  const parameters = {
    records: local(Record),
    counts: local(i32),
    ports: local(Port),
    mailboxes: local(Record),
    batch: i32,
    more: any(),
    space: Region,
    regions: input(Region),
    cuts: input(Cut),
  };
  return vertex(parameters, (tile, { records, counts, ports, mailboxes, batch, more, space, regions, cuts }) => {
    'use kernel';
    const region = { ...regions[tile] };
    for (const port of ports) port.filled = 0;
    let count = counts[0];
    for (let k = count - 1; k >= 0; k--) {
      if (contains(region, records[k].position)) continue;
      records[k].position = wrap(space, records[k].position);
      const home = locate(cuts, records[k].position);
      if (home === tile) continue;
      let best = 0;
      for (let port = 1; port < ports.length; port++) {
        if (Math.abs(ports[port].peer - home) < Math.abs(ports[best].peer - home)) best = port;
      }
      more.add(ports[best].peer !== home || ports[best].filled === batch);
      if (ports[best].filled === batch) continue;
      mailboxes[best * batch + ports[best].filled++] = records[k];
      records[k] = records[--count];
    }
    counts[0] = count;
  });
}

function accepting(Record: Located) {
  const parameters = {
    records: local(Record),
    counts: local(i32),
    ports: incoming(Port),
    mailboxes: incoming(Record),
    batch: i32,
  };
  return vertex(parameters, (tile, { records, counts, ports, mailboxes, batch }) => {
    'use kernel';
    let count = counts[0];
    let coming = 0;
    for (const { peer, back } of ports[tile]) coming += ports[peer][back].filled;
    reserve(records, count + coming);
    for (const { peer, back } of ports[tile]) {
      for (let k = 0; k < ports[peer][back].filled; k++) records[count++] = mailboxes[peer][back * batch + k];
    }
    counts[0] = count;
  });
}

/** The tile that holds a point of the space. */
export function locate(cuts: ReadonlyElements<Cut>, { x, y, z }: Vec3): number {
  'use kernel';
  let node = cuts.length - 1;
  while (node >= 0) {
    const { axis, at, below, above } = cuts[node];
    node = (axis === 0 ? x : axis === 1 ? y : z) < at ? below : above;
  }
  return ~node;
}
