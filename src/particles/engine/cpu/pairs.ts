/**
 * The traversal: one particle against a whole cluster at a time, with no gather and no shuffle. It runs over the
 * *inner list*, which is pruned from the outer one to a short buffer beyond the cutoff, cheaply and often.
 */

import { forLanes, sumLanes } from '../../../compiler/intrinsics.ts';
import { input, type KernelArguments, local, sum } from '../../../data/access.ts';
import { real, u16 } from '../../../data/schema.ts';
import { vertex } from '../../../program/kernel.ts';
import { RegionSchema } from '../../../tiles/space.ts';
import type { Interaction } from '../../forces/interaction.ts';
import type { Pair } from '../../forces/pair-effect.ts';
import { SAFE_SHARE } from '../backend.ts';
import { type Build, ListEnds, NEGATIVE_ZERO, NOWHERE, particleOf, Totals, type WorkingSlot } from './schemas.ts';
import { fillSlots, keepNear, slotParameters } from './slots.ts';

function traversalParameters(build: Build, { Parameters }: Interaction) {
  return {
    ...slotParameters(build),
    inner: local(u16),
    ends: local(ListEnds),
    parameters: Parameters,
    space: RegionSchema,
  };
}

type Tile = KernelArguments<ReturnType<typeof traversalParameters>>;

/** Leaves the forces from this tile's pairs and the external ones in `forces`, and those on its halo in `reactions`. */
export function applyingForces(build: Build, interaction: Interaction) {
  const { lanes, Load } = build;
  const { interact, act } = interaction;
  const external = interaction.externalTraits !== undefined;
  const parameters = {
    ...traversalParameters(build, interaction),
    outer: local(u16),
    cutoff: real,
    buffer: real,
    strideSquared: input(real),
    forces: local(Load),
    reactions: local(Load),
  };
  return vertex(parameters, (_, tile) => {
    'use kernel';
    const { counts, state, slots, outer, inner, ends, forces, reactions } = tile;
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
    for (let i = 0; i < count; i++) {
      // It counts down, since a masked difference is cheaper than a masked sum.
      const opposite = sumOverNeighbours(tile, lanes, i, NEGATIVE_ZERO, (total, pair) =>
        interact(pair, tile.parameters as never, total, (sum, { force, reaction }) => {
          pair.other.push = pair.other.push.sub(reaction);
          return sum.sub(force);
        }),
      );
      forces[i].force = opposite;
    }
    forLanes(count, (k) => {
      const pairs = slots[k].push.sub(forces[k].force);
      forces[k].force = external
        ? act(particleOf(tile.records[k], tile.space, false), tile.parameters as never, pairs, (sum, { force }) =>
            sum.add(force),
          )
        : pairs;
    });
    forLanes(halo, (k) => {
      reactions[k].force = slots[own + k].push;
    });
  });
}

/** A pass of its own, so that steps pay nothing for energies, and asking for them changes no bit of the state. */
export function measuring(build: Build, interaction: Interaction) {
  const { lanes } = build;
  const { interact, act } = interaction;
  const external = interaction.externalTraits !== undefined;
  return vertex({ ...traversalParameters(build, interaction), totals: sum(Totals) }, (_, tile) => {
    'use kernel';
    const { records, counts, totals } = tile;
    fillSlots(tile, lanes);
    for (let i = 0; i < counts[0]; i++) {
      const pairs = sumOverNeighbours(tile, lanes, i, { energy: 0, virial: 0 }, (total, pair) =>
        interact(pair, tile.parameters as never, total, (sum, { energy, virial }) => ({
          energy: sum.energy + energy,
          virial: sum.virial + virial,
        })),
      );
      const own = external
        ? act(particleOf(records[i], tile.space, false), tile.parameters as never, 0, (sum, { energy }) => sum + energy)
        : -0;
      totals.add({
        ...pairs,
        rotational: 0,
        energy: pairs.energy + own,
        kinetic: records[i].mass * records[i].velocity.lengthSquared(),
      });
    }
  });
}

/** Call it for each particle in turn. It takes the particle out of the slots, so its cluster meets each pair once. */
function sumOverNeighbours<T>(
  { slots, inner, ends }: Tile,
  lanes: number,
  i: number,
  zero: T,
  add: (total: T, pair: Pair & { readonly other: WorkingSlot }) => T,
): T {
  'use kernel';
  const [self, from, to] = [{ ...slots[i] }, ends[i].inner, ends[i + 1].inner];
  slots[i].position = NOWHERE;
  return sumLanes(lanes, zero, (lane) => {
    let total = zero;
    for (let k = from; k < to; k++) {
      const other = slots[inner[k] * lanes + lane];
      total = add(total, { separation: self.position.sub(other.position).map(real), self, other });
    }
    return total;
  });
}
