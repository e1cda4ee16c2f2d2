/**
 * The traversal: one particle against a whole cluster at a time, with no gather and no shuffle. It runs over the
 * *inner list*, which is pruned from the outer one to a short buffer beyond the cutoff, cheaply and often.
 */

import { forLanes, sumLanes } from '../../compiler/intrinsics.ts';
import { input, type KernelArguments, local, scratch, sum } from '../../data/access.ts';
import { f64, real, struct, u16 } from '../../data/schema.ts';
import { type Vec3, vec3 } from '../../data/vector.ts';
import { vertex } from '../../program/kernel.ts';
import type { Interaction } from '../forces/interaction.ts';
import { type Build, Load, ListEnds, NOWHERE, type Slot, ZERO } from './schemas.ts';
import { fillSlots, keepNear, slotParameters } from './slots.ts';

/** `kinetic` is the sum of m v², and `virial` that of separation · force over the pairs. */
export const Totals = struct({ kinetic: f64, energy: f64, virial: f64 });

function traversalParameters(build: Build, { Parameters }: Interaction) {
  return { ...slotParameters(build), inner: local(u16), ends: local(ListEnds), parameters: Parameters };
}

type Tile = KernelArguments<ReturnType<typeof traversalParameters>>;

/** Leaves the forces from this tile's pairs in `forces`, and those on its halo in `reactions`. */
export function applyingForces(build: Build, interaction: Interaction) {
  const { lanes } = build;
  const { interact } = interaction;
  const parameters = {
    ...traversalParameters(build, interaction),
    outer: local(u16),
    cutoff: real,
    buffer: real,
    strideSquared: input(real),
    forces: local(Load),
    reactions: local(vec3),
    pushes: scratch(vec3),
  };
  return vertex(parameters, (_, tile) => {
    'use kernel';
    const { counts, state, slots, outer, inner, ends, forces, reactions, pushes } = tile;
    const [count, own, halo] = [counts[0], fillSlots(tile, lanes), state[0].haloClusters * lanes];
    state[0].travelled += Math.sqrt(tile.strideSquared[0]);
    if (state[0].travelled > SAFE_SHARE * tile.buffer) {
      state[0].travelled = 0;
      let end = 0;
      for (let i = 0; i < count; i++) {
        end = keepNear(
          slots,
          lanes,
          slots[i].position,
          tile.cutoff + tile.buffer,
          { list: outer, from: ends[i].outer, to: ends[i + 1].outer },
          inner,
          end,
        );
        ends[i + 1].inner = end;
      }
    }
    forLanes(own + halo, (k) => {
      pushes[k] = ZERO;
    });
    for (let i = 0; i < count; i++) {
      forces[i].force = sumOverNeighbours(tile, lanes, i, ZERO, (total, separation, self, j) => {
        const { force, reaction } = interact(separation, self, slots[j], tile.parameters);
        pushes[j] = pushes[j].sub(reaction);
        return total.add(force);
      });
    }
    forLanes(count, (k) => {
      forces[k].force = forces[k].force.add(pushes[k]);
    });
    forLanes(halo, (k) => {
      reactions[k] = pushes[own + k];
    });
  });
}

/** A pass of its own, so that steps pay nothing for energies, and asking for them changes no bit of the state. */
export function measuring(build: Build, interaction: Interaction) {
  const { lanes } = build;
  const { interact } = interaction;
  return vertex({ ...traversalParameters(build, interaction), totals: sum(Totals) }, (_, tile) => {
    'use kernel';
    const { records, counts, slots, totals } = tile;
    fillSlots(tile, lanes);
    for (let i = 0; i < counts[0]; i++) {
      const pairs = sumOverNeighbours(tile, lanes, i, { energy: 0, virial: 0 }, (total, separation, self, j) => {
        const { energy, virial } = interact(separation, self, slots[j], tile.parameters);
        return { energy: total.energy + energy, virial: total.virial + virial };
      });
      totals.add({ ...pairs, kinetic: records[i].mass * records[i].velocity.lengthSquared() });
    }
  });
}

/** Two particles may each cover half of a list's margin. The rest allows for rounding. */
export const SAFE_SHARE = 0.499;

/** Call it for each particle in turn. It takes the particle out of the slots, so its cluster meets each pair once. */
function sumOverNeighbours<T>(
  { slots, inner, ends }: Tile,
  lanes: number,
  i: number,
  zero: T,
  add: (total: T, separation: Vec3, self: Slot, j: number) => T,
): T {
  'use kernel';
  const [self, from, to] = [{ ...slots[i] }, ends[i].inner, ends[i + 1].inner];
  slots[i].position = NOWHERE;
  return sumLanes(lanes, zero, (lane) => {
    let total = zero;
    for (let k = from; k < to; k++) {
      const j = inner[k] * lanes + lane;
      total = add(total, self.position.sub(slots[j].position).map(real), self, j);
    }
    return total;
  });
}
