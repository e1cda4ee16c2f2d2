/** How far beyond the laws' ranges the lists reach. */

import type { Value } from '../../../data/schema.ts';
import { type Interaction, isGranular, rangeOf } from '../../forces/interaction.ts';
import type { FlatFields } from '../../system.ts';
import type { Extents } from './schemas.ts';

export interface Margins {
  readonly skin: number;
  readonly extents: Value<typeof Extents>;
  /** The greatest extent of any particle, which is half the reach. */
  readonly widest: number;
}

/** In cutoffs. A liquid rebuilds every 19 steps. */
const SKIN = 0.3;

/** In the mean radius or half the cutoff. A link costs far more than a place in a cluster, and grains move slowly. */
const GRAIN_SKIN = 0.3;

export function marginsOf(interaction: Interaction, fields: FlatFields): Margins {
  const { cutoff, gap } = interaction;
  const range = rangeOf(interaction, fields);
  const radii = gap >= 0 ? Float64Array.from(fields.radius ?? []) : new Float64Array();
  const size = Math.max(
    cutoff / 2,
    radii.reduce((total, radius) => total + radius / radii.length, gap / 2),
  );
  const skin = isGranular(interaction) ? GRAIN_SKIN * size : SKIN * cutoff;
  return {
    skin: range > 0 ? skin : Infinity,
    extents: { least: (cutoff + skin) / 2, beyondRadius: (gap + skin) / 2 },
    widest: (range + skin) / 2,
  };
}
