/** The buffers and the programs of the traversal by clusters. */

import { u16 } from '../../../data/schema.ts';
import { sequence } from '../../../program/program.ts';
import type { Interaction } from '../../forces/interaction.ts';
import { boundsBuffers } from './bounds.ts';
import { applyingForces, measuring } from './pairs.ts';
import { type Build, ListEnds, workingSlotSchema } from './schemas.ts';
import { boundsSchema, searching } from './search.ts';
import type { Traverse } from './traversal.ts';

/** The margin of the inner lists, in cutoffs. A liquid prunes every 6 steps. */
const BUFFER = 0.1;

export function byClusters(build: Build, interaction: Interaction): Traverse {
  const [search, apply, measure] = [
    searching(build),
    applyingForces(build, interaction),
    measuring(build, interaction),
  ];
  const { cutoff } = interaction;
  return (tiles, common) => {
    const all = {
      ...common,
      ...boundsBuffers(tiles, boundsSchema(build)),
      outer: tiles.arrays(u16),
      inner: tiles.arrays(u16),
      ends: tiles.arrays(ListEnds),
      slots: tiles.scratch(workingSlotSchema(build)),
      cutoff,
      buffer: BUFFER * cutoff,
    };
    return {
      pack: sequence(),
      carry: sequence(),
      search: search.over(tiles.count, all),
      applyForces: () => apply.over(tiles.count, { ...all, parameters: interaction.values() }),
      measure: () => measure.over(tiles.count, { ...all, parameters: interaction.values() }),
    };
  };
}
