/**
 * What a tile of grains holds besides its records. A *link* is a listed pair, and a *touch* a contact with a wall. Each
 * has its history beside it. During a rebuild the histories become *memos*, which are records in their own right: each
 * lies where one of its grains does, and so travels with that grain.
 */

import { array, f64, i32, real, type Schema, struct } from '../../../../data/schema.ts';
import { vec3 } from '../../../../data/vector.ts';
import { WideVector } from '../../../../tiles/space.ts';
import { historyForm } from '../../../forces/history.ts';
import { type Interaction, remembers, statesOf } from '../../../forces/interaction.ts';
import type { Build } from '../schemas.ts';

/** How many of each a tile has. The links are followed by empty ones, up to a whole vector. */
export const Census = struct({ links: i32, touches: i32 });

/** A grain is listed with those whose *extents* overlap its own. */
export const Place = struct({ position: WideVector, extent: f64, id: i32 });

/**
 * While a thread works on a tile, each grain is a few rows, so that a lane fetches it in a few loads: its position and
 * radius, its velocity, mass and angular velocity, and the force and torque on it so far.
 */
export const Rows = struct({ shape: array(f64, 4), motion: array(real, 8), load: array(real, 8) });

/** How the two grains of a link lie. */
export const Span = struct({ separation: vec3, inverseDistance: real, overlap: real, radius: real, otherRadius: real });

/** A link as the search finds it. It is *tight* if its grains are in range, or nearly. */
export const Find = struct({ self: i32, other: i32, tight: i32 });

const IN_ROWS = ['velocity', 'mass', 'angularVelocity'];

export type GrainBuild = ReturnType<typeof grainBuild>;

export function grainBuild(build: Build, interaction: Interaction) {
  const { pairStates, wallStates, traits } = interaction;
  const [pair, wall, memo] = [pairStates, wallStates, statesOf(interaction)].map(historyForm);
  return {
    ...build,
    interaction,
    pair,
    wall,
    memo,
    paired: interaction.cutoff > 0 || interaction.gap >= 0,
    remembers: remembers(interaction),
    /** `self` is the slot of the grain with the lower `id`, and `other` that of its `partner`. */
    Link: struct({ self: i32, other: i32, id: i32, partner: i32, history: pair.History }),
    /** In the order of their slots, from index 1. The first is blank, for a contact that is new. */
    Touch: struct({ slot: i32, wall: i32, face: i32, history: wall.History }),
    Memo: struct({ position: WideVector, id: i32, partner: i32, face: i32, history: memo.History }),
    /** What the laws read of a grain besides its rows. */
    Extra: struct(
      Object.fromEntries(
        Object.entries(traits).filter(([name]) => !IN_ROWS.includes(name) && !(name === 'radius' && build.spheres)),
      ) as Record<never, Schema>,
    ),
  };
}
