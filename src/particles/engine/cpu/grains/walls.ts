/**
 * A tile's contacts with walls. Every grain is tested in every step, in lanes, so a wall may move or change freely.
 * The few that touch then go one at a time, and their touches are listed anew.
 */

import { anyLane, forLanes, reserve } from '../../../../compiler/intrinsics.ts';
import { type KernelArguments, local, scratch } from '../../../../data/access.ts';
import { f64, i32 } from '../../../../data/schema.ts';
import { RegionSchema, wrap, wrapNearby, ZERO } from '../../../../tiles/space.ts';
import type { WallEffect, WallVisit } from '../../../forces/interaction.ts';
import { particleOf, TileState } from '../schemas.ts';
import { Census, type GrainBuild } from './schemas.ts';

export function wallParameters({ Record, Touch, interaction }: GrainBuild) {
  return {
    records: local(Record),
    counts: local(i32),
    state: local(TileState),
    census: local(Census),
    touches: local(Touch),
    touched: scratch(Touch),
    marks: scratch(i32),
    parameters: interaction.Parameters,
    space: RegionSchema,
    timestep: f64,
  };
}

type Tile = KernelArguments<ReturnType<typeof wallParameters>>;

export function walling({ lanes, spheres, paired, wall: { blank, isBlank }, interaction: { touch } }: GrainBuild) {
  const visitOf = (tile: Tile, k: number, elapsed: number, recall: WallVisit['recall']): WallVisit => {
    'use kernel';
    const { records, state, space } = tile;
    const [{ position }, time] = [records[k], state[0].step * tile.timestep];
    // Each rebuild wraps the positions, and without pairs there is none.
    const point = paired ? wrapNearby(space, position) : wrap(space, position);
    const radius = spheres ? records[k].radius : 0;
    return { particle: particleOf(records[k], space, spheres), point, radius, remainder: ZERO, time, elapsed, recall };
  };

  /** Hands `take` each effect, with its grain's slot. It is safe to repeat until it returns. */
  return (tile: Tile, elapsed: number, keeps: boolean, take: (slot: number, effect: WallEffect) => void): void => {
    'use kernel';
    const { counts, census, touches, touched, marks, parameters } = tile;
    const [count, before] = [counts[0], census[0].touches];
    reserve(marks, lanes);
    let [cursor, kept] = [1, 0];
    for (let first = 0; first < count; first += lanes) {
      const some = anyLane(lanes, (lane) => {
        const visit = visitOf(tile, first + lane, 0, () => ({ ...blank }));
        const near = first + lane < count && touch(visit, parameters as never, false, () => true);
        marks[lane] = Number(near);
        return near;
      });
      for (let slot = first; some && slot < first + lanes; slot++) {
        if (marks[slot - first] === 0) continue;
        while (cursor <= before && touches[cursor].slot < slot) cursor++;
        const visit = visitOf(tile, slot, elapsed, (wall, face) => {
          let found = 0;
          for (let k = cursor; k <= before && touches[k].slot === slot; k++) {
            if (touches[k].wall === wall && touches[k].face === face) found = k;
          }
          return { ...touches[found].history };
        });
        kept = touch(visit, parameters as never, kept, (listed, effect) => {
          const { wall, face, history } = effect;
          take(slot, effect);
          if (keeps && listed < touched.length) touched[listed] = { slot, wall, face, history };
          return listed + Number(!isBlank(history));
        });
      }
    }
    if (!keeps) return;
    reserve(touched, kept);
    reserve(touches, kept + 1);
    forLanes(kept, (k) => {
      touches[k + 1] = touched[k];
    });
    census[0].touches = kept;
  };
}
