/**
 * The second half of a rebuild: lists every particle within reach of each. The lists of a *block* of consecutive
 * particles are interleaved in *tiers*, of one entry each, so that neighbouring invocations read neighbouring words.
 *
 * A block gets as many tiers as its particles' last counts suggest, so one pass of the search is enough. A list only saves
 * time. A particle whose list does not fit is *unlisted*, and walks its cells, where it meets the same neighbours in the
 * same order. So no pair is missed and no bit changes, whenever the host makes more room, and even if it cannot.
 */

import { atomic, inOut, input, output, scatter } from '../../../data/access.ts';
import { i32, real, struct } from '../../../data/schema.ts';
import { kernel } from '../../../program/kernel.ts';
import { bucketOf, forCellsAround, Grid, sameCell, separationOf } from './grid.ts';
import { Anchor, type Build, Counters, rangeBetween } from './schemas.ts';

export const BLOCK = 32;
export const UNLISTED = -1;

/** How the end of a run asks the host for longer lists. */
export const CRAMPED = 'the lists are cramped';

/** With more neighbours than this, a list would take much memory and save little. */
const MOST_TIERS = 2048;

export const Block = struct({ first: i32, tiers: i32 });

export const checkRoom = kernel({ counters: input(Counters), enough: i32 }, (_, { counters, enough }) => {
  'use kernel';
  if (counters[0].demand > enough) throw new Error(CRAMPED);
});

export function listing({ Body, Slot, hashed, small, interaction: { spheres } }: Build) {
  const allot = kernel(
    { bodies: input(Body), room: i32, counters: atomic(Counters), blocks: output(Block) },
    (block, { bodies, room, counters, blocks }) => {
      'use kernel';
      let most = 0;
      for (let i = block * BLOCK; i < Math.min(bodies.length, block * BLOCK + BLOCK); i++)
        most = Math.max(most, bodies[i].neighbours);
      const tiers = most > MOST_TIERS ? 0 : most + (most >> 3) + 6;
      const end = (counters[0].tiers += tiers);
      blocks[block] = end >= tiers && end <= room ? { first: (end - tiers) * BLOCK, tiers } : { first: 0, tiers: 0 };
    },
  );
  const parameters = {
    bodies: inOut(Body),
    anchors: input(Anchor),
    starts: input(i32),
    blocks: input(Block),
    lists: scatter(i32),
    counters: scatter(Counters),
    grid: Grid,
    slots: input(Slot),
    cutoff: real,
    gap: real,
    skin: real,
  };
  const search = kernel(parameters, (i, given) => {
    'use kernel';
    const { bodies, slots, anchors, starts, blocks, lists, counters, grid } = given;
    const [place, home] = [[...anchors[i].place], { ...anchors[i].cell }];
    const block = blocks[Math.floor(i / BLOCK)];
    const [first, tiers] = [block.first + (i % BLOCK), block.tiers];
    let found = 0;
    forCellsAround(home, grid, 3, (cell) => {
      const bucket = bucketOf(cell, grid);
      const end = starts[bucket + 1];
      for (let j = starts[bucket]; j < end; j++) {
        const reach = rangeBetween(slots[i], slots[j], given, spheres) + given.skin;
        if (separationOf(place, anchors[j].place, grid).lengthSquared() >= reach * reach) continue;
        if ((j === i && !small) || (hashed && !sameCell(anchors[j].cell, cell))) continue;
        if (found < tiers) lists[first + found * BLOCK] = j;
        found++;
      }
    });
    bodies[i].neighbours = found;
    bodies[i].first = found <= tiers ? first : UNLISTED;
    if (i === 0) counters[0] = { opened: counters[0].opened, tiers: 0, demand: counters[0].tiers };
  });
  return { allot, search };
}
