/** The buffers and the programs of the traversal for grains. */

import { i32 } from '../../../../data/schema.ts';
import { sequence } from '../../../../program/program.ts';
import { createExchange } from '../../../../tiles/exchange.ts';
import { createChannels } from '../../../../tiles/halo.ts';
import { RegionSchema } from '../../../../tiles/space.ts';
import type { Interaction } from '../../../forces/interaction.ts';
import { boundsBuffers } from '../bounds.ts';
import type { Build } from '../schemas.ts';
import type { Traverse } from '../traversal.ts';
import { placeMemos, readMemos } from './flat-memos.ts';
import { linking } from './linking.ts';
import { packing, postingMemos } from './memos.ts';
import { Census, Find, grainBuild, Place, Rows, Span } from './schemas.ts';
import { applyingContacts, measuringContacts } from './traverse.ts';
import { Visitor } from './walls.ts';

/** A grain in a dense flow has about three memos. */
const MEMO_BATCH = 64;

export function byLinks(base: Build, interaction: Interaction): Traverse {
  const build = grainBuild(base, interaction);
  const { Memo, remembers } = build;
  const [pack, post, link] = [packing(build), postingMemos(build), linking(build)];
  const [apply, measure] = [applyingContacts(build), measuringContacts(build)];
  return (tiles, common, carried) => {
    const { count } = tiles;
    const memoChannels = { ...createChannels(tiles), mailbox: tiles.arrays(Memo) };
    const all = {
      ...common,
      ...boundsBuffers(tiles, RegionSchema),
      cutoff: interaction.cutoff,
      gap: interaction.gap,
      census: tiles.arrays(Census, () => 1),
      links: tiles.arrays(build.Link),
      touches: tiles.arrays(build.Touch),
      memoCounts: tiles.arrays(i32, () => 1),
      memoInlets: memoChannels.inlets,
      memoOutlets: memoChannels.outlets,
      memoMailbox: memoChannels.mailbox,
      known: tiles.scratch(Memo),
      table: tiles.scratch(i32),
      places: tiles.scratch(Place),
      hits: tiles.scratch(i32),
      rows: tiles.scratch(Rows),
      spans: tiles.scratch(Span),
      finds: tiles.scratch(Find),
      extras: tiles.scratch(build.Extra),
      visitors: tiles.scratch(Visitor),
      touched: tiles.scratch(build.Touch),
    };
    const memos = placeMemos(tiles, Memo, all.memoCounts, carried);
    const withValues = () => ({ ...all, parameters: interaction.values() });
    return {
      pack: remembers ? pack.over(count, { ...all, memos }) : sequence(),
      carry: remembers
        ? sequence(
            createExchange(tiles, memos, all.memoCounts, MEMO_BATCH),
            post.over(count, { ...all, ...memoChannels, memos }),
          )
        : sequence(),
      search: link.over(count, { ...all, memos }),
      applyForces: (advances) => apply.over(count, { ...withValues(), advances }),
      measure: () => measure.over(count, withValues()),
      readMemos: remembers ? () => readMemos(memos, all.memoCounts) : undefined,
    };
  };
}
