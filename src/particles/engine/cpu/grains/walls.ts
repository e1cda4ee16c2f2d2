/**
 * A tile's contacts with walls. Every grain is tested in every step, so a wall may move or change freely. Those that are
 * near one are *visitors*. They then fill vectors of their own, and their touches are listed anew.
 */

import { anyLane, maxLanes, reserve } from '../../../../compiler/intrinsics.ts';
import { type KernelArguments, local, scratch } from '../../../../data/access.ts';
import { f64, i32, real, struct, type Value } from '../../../../data/schema.ts';
import { vec3 } from '../../../../data/vector.ts';
import { RegionSchema, wrap, wrapNearby, ZERO } from '../../../../tiles/space.ts';
import type { History } from '../../../forces/history.ts';
import { particleOf, TileState } from '../schemas.ts';
import { Census, type GrainBuild } from './schemas.ts';

const Total = struct({ force: vec3, torque: vec3, energy: real, count: i32 });

type Total = Value<typeof Total>;

/** Its touches of the step before lie between `from` and `to`. */
export const Visitor = struct({ slot: i32, from: i32, to: i32, total: Total });

/** For the touches of one visitor. If one has more, the tile's visitors are all taken again. */
const FIRST_ROOM = 4;

export function wallParameters({ Record, Touch, interaction }: GrainBuild) {
  return {
    records: local(Record),
    counts: local(i32),
    state: local(TileState),
    census: local(Census),
    touches: local(Touch),
    touched: scratch(Touch),
    visitors: scratch(Visitor),
    marks: scratch(i32),
    parameters: interaction.Parameters,
    space: RegionSchema,
    timestep: f64,
  };
}

type Tile = KernelArguments<ReturnType<typeof wallParameters>>;

export function walling({ lanes, spheres, paired, interaction: { nears, touch } }: GrainBuild) {
  const ballOf = ({ records, state, space, timestep }: Tile, slot: number) => {
    'use kernel';
    const { position } = records[slot];
    // Each rebuild wraps the positions, and without pairs there is none.
    const point = paired ? wrapNearby(space, position) : wrap(space, position);
    return { point, radius: spheres ? records[slot].radius : 0, time: state[0].step * timestep };
  };

  /** Lists the grains that are near a wall, and gives their number. The list is filled up to a whole vector. */
  const findVisitors = (tile: Tile): number => {
    'use kernel';
    const { counts, census, touches, visitors, marks, parameters } = tile;
    const count = counts[0];
    reserve(marks, lanes);
    reserve(visitors, count + lanes);
    let found = 0;
    for (let first = 0; first < count; first += lanes) {
      const some = anyLane(lanes, (lane) => {
        const near = nears(ballOf(tile, first + lane), parameters as never, false, (any, one) => any || one);
        marks[lane] = Number(near);
        return near;
      });
      for (let slot = first; some && slot < Math.min(count, first + lanes); slot++) {
        visitors[found].slot = slot;
        found += marks[slot - first];
      }
    }
    let cursor = 1;
    for (let k = 0; k < found; k++) {
      const visitor = visitors[k];
      while (cursor <= census[0].touches && touches[cursor].slot < visitor.slot) cursor++;
      visitor.from = cursor;
      while (cursor <= census[0].touches && touches[cursor].slot === visitor.slot) cursor++;
      visitor.to = cursor;
    }
    for (let k = found; found > 0 && k % lanes > 0; k++) visitors[k] = visitors[found - 1];
    return found;
  };

  /** Works out the effects on one visitor, and leaves up to `room` of its touches in `touched`. Gives their number. */
  const visit = (tile: Tile, index: number, room: number, elapsed: number): number => {
    'use kernel';
    const { records, touches, touched, visitors } = tile;
    const { slot, from, to } = visitors[index];
    const recall = (wall: number, face: number): History => {
      let found = 0;
      for (let k = from; k < to; k++) if (touches[k].wall === wall && touches[k].face === face) found = k;
      return { ...touches[found].history };
    };
    const particle = particleOf(records[slot], tile.space, spheres);
    const total = touch(
      { ...ballOf(tile, slot), particle, remainder: ZERO, elapsed, recall },
      tile.parameters as never,
      { force: ZERO, torque: ZERO, energy: 0, count: 0 },
      (sum, { force, torque, energy, wall, face, history }) => {
        if (sum.count < room) touched[index * room + sum.count] = { slot, wall, face, history };
        return {
          force: sum.force.add(force),
          torque: sum.torque.add(torque),
          energy: sum.energy + energy,
          count: sum.count + 1,
        };
      },
    );
    visitors[index].total = total;
    return total.count;
  };

  /** Hands `take` the sum of the effects on each grain that is near a wall. Until then it is safe to repeat. */
  return (tile: Tile, elapsed: number, keeps: boolean, take: (slot: number, total: Total) => void): void => {
    'use kernel';
    const { census, touches, touched, visitors } = tile;
    const found = findVisitors(tile);
    let [room, most] = [0, FIRST_ROOM];
    while (room < most) {
      room = most;
      reserve(touched, (found + lanes) * room);
      for (let first = 0; first < found; first += lanes)
        most = maxLanes(lanes, most, (lane) => visit(tile, first + lane, room, elapsed));
    }
    reserve(touches, found * room + 1);
    let kept = 0;
    for (let k = 0; k < found; k++) {
      const { slot, total } = visitors[k];
      take(slot, total);
      for (let n = 0; keeps && n < total.count; n++) touches[++kept] = touched[k * room + n];
    }
    if (keeps) census[0].touches = kept;
  };
}
