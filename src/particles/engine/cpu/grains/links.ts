/**
 * The traversal for grains: a link to a lane, so that every lane has work however the sizes and the numbers of
 * neighbours vary. It takes a batch of links in two passes. The first measures them all, and the second runs the laws
 * on the vectors of links that have one in range. A CPU overlaps the turns of two short loops, and not of one long one.
 */

import { anyLane, fetchRow, forLanes, reserve, storeRow } from '../../../../compiler/intrinsics.ts';
import { type KernelArguments, local, scratch } from '../../../../data/access.ts';
import { i32, real, type Value } from '../../../../data/schema.ts';
import { vec3 } from '../../../../data/vector.ts';
import { receiveHalo } from '../../../../tiles/halo.ts';
import { ZERO } from '../../../../tiles/space.ts';
import { overlapOf } from '../../../forces/contact.ts';
import type { Pair } from '../../../forces/pair-effect.ts';
import { clustersFor, type Slot, slotOf } from '../schemas.ts';
import { haloParameters } from '../slots.ts';
import { Census, type GrainBuild, Rows, Span } from './schemas.ts';

/** What the first pass leaves of so many links stays in the nearest cache. */
const BATCH = 256;

export function linkParameters(build: GrainBuild) {
  return {
    ...haloParameters(build),
    census: local(Census),
    links: local(build.Link),
    rows: scratch(Rows),
    extras: scratch(build.Extra),
    spans: scratch(Span),
    hits: scratch(i32),
    cutoff: real,
    gap: real,
  };
}

type Tile = KernelArguments<ReturnType<typeof linkParameters>>;
type Link = Tile['links'][number];

/** The tile's own grains, its halo, and one that is nowhere. Gives the index of the halo's first. */
export function fillRows(tile: Tile, lanes: number, spheres: boolean): number {
  'use kernel';
  const { records, counts, state, rows, extras } = tile;
  const own = clustersFor(counts[0], lanes) * lanes;
  const [offset, end] = [state[0].centre.negate(), own + state[0].haloClusters];
  for (const array of [rows, extras]) reserve(array, end + 1);
  reserve(tile.spans, BATCH);
  reserve(tile.hits, 2 * BATCH);
  const fill = (k: number, slot: Slot): void => {
    const { position, velocity, mass } = slot;
    const [radius, spin] = spheres ? [slot.radius, slot.angularVelocity] : [0, ZERO];
    storeRow(rows[k].shape, [position.x, position.y, position.z, radius]);
    storeRow(rows[k].motion, [velocity.x, velocity.y, velocity.z, mass, spin.x, spin.y, spin.z, 0]);
    storeRow(rows[k].load, Array(8).fill(0));
    extras[k] = slot;
  };
  forLanes(own, (k) => fill(k, slotOf(records[k], offset)));
  receiveHalo(tile, 1, (k, slot) => fill(own + k, slot));
  storeRow(rows[end].shape, Array(4).fill(Number.NaN));
  return own;
}

export function visitingLinks({ lanes, spheres, pair: { blank }, interaction }: GrainBuild) {
  const [touches, hasCutoff] = [interaction.gap >= 0, interaction.cutoff > 0];
  const pairOf = ({ rows, extras }: Tile, link: Link, span: Value<typeof Span>, elapsed: number): Pair => {
    'use kernel';
    const grainAt = (k: number, radius: number): object => {
      const row = fetchRow(rows[k].motion);
      const point = { ...extras[k], velocity: vec3(row[0], row[1], row[2]), mass: row[3] };
      return spheres ? { ...point, radius, angularVelocity: vec3(row[4], row[5], row[6]) } : point;
    };
    const { separation, inverseDistance, overlap, radius, otherRadius } = span;
    const [self, other] = [grainAt(link.self, radius), grainAt(link.other, otherRadius)];
    return { separation, inverseDistance, overlap, self, other, history: { ...link.history }, elapsed };
  };

  /** Runs `visit` in lanes, for at least each link that a law reaches. With `forgets`, the others lose their histories. */
  return (tile: Tile, elapsed: number, forgets: boolean, visit: (link: Link, pair: Pair) => void): void => {
    'use kernel';
    const { census, links, rows, spans, hits } = tile;
    const count = census[0].links;
    for (let from = 0; from < count; from += BATCH) {
      let [found, missed] = [0, 0];
      for (let first = 0; first < Math.min(BATCH, count - from); first += lanes) {
        hits[found] = first;
        hits[BATCH + missed] = first;
        const some = anyLane(lanes, (lane) => {
          const link = links[from + first + lane];
          const [a, b] = [fetchRow(rows[link.self].shape), fetchRow(rows[link.other].shape)];
          const wide = vec3(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
          const span = {
            separation: wide.map(real),
            inverseDistance: 1 / wide.map(real).length(),
            overlap: overlapOf(wide, a[3] + b[3]),
            radius: real(a[3]),
            otherRadius: real(b[3]),
          };
          spans[first + lane] = span;
          return (
            (touches && span.overlap > -tile.gap) || (hasCutoff && span.separation.lengthSquared() < tile.cutoff ** 2)
          );
        });
        found += Number(some);
        missed += Number(!some);
      }
      for (let k = 0; forgets && k < missed; k++) {
        const first = from + hits[BATCH + k];
        forLanes(lanes, (lane) => {
          links[first + lane].history = blank;
        });
      }
      for (let k = 0; k < found; k++) {
        const first = hits[k];
        forLanes(lanes, (lane) => {
          const link = links[from + first + lane];
          visit(link, pairOf(tile, link, spans[first + lane], elapsed));
        });
      }
    }
  };
}
