/**
 * The traversal for grains: a link to a lane, so that every lane has work however the sizes and the numbers of
 * neighbours vary. The lanes fetch both grains and leave an outcome, and a plain loop then adds those to the grains.
 */

import { forLanes, reserve, sumLanes } from '../../../../compiler/intrinsics.ts';
import { type KernelArguments, local, scratch, sum } from '../../../../data/access.ts';
import { bool, f64, real } from '../../../../data/schema.ts';
import { vertex } from '../../../../program/kernel.ts';
import { receiveHalo } from '../../../../tiles/halo.ts';
import { RegionSchema, ZERO } from '../../../../tiles/space.ts';
import { overlapOf } from '../../../forces/contact.ts';
import type { Pair } from '../../../forces/pair-effect.ts';
import { inertiaOf } from '../../motion.ts';
import { clustersFor, NEGATIVE_ZERO, NOWHERE, particleOf, slotOf, Totals } from '../schemas.ts';
import { haloParameters } from '../slots.ts';
import { Census, type GrainBuild } from './schemas.ts';
import { wallParameters, walling } from './walls.ts';

/** So many outcomes stay in the nearest cache until they are added. */
export const BATCH = 128;

function traversalParameters(build: GrainBuild) {
  return {
    ...haloParameters(build),
    ...wallParameters(build),
    census: local(Census),
    links: local(build.Link),
    grains: scratch(build.Grain),
    space: RegionSchema,
  };
}

type Tile = KernelArguments<ReturnType<typeof traversalParameters>>;

/** Leaves the loads on this tile's grains in `forces`, and those on its halo in `reactions`. */
export function applyingContacts(build: GrainBuild) {
  const { lanes, spheres, Load, Outcome, interaction } = build;
  const { interact, act, reciprocal, walled } = interaction;
  const { pressWalls } = walling(build);
  const parameters = {
    ...traversalParameters(build),
    loads: scratch(Load),
    outcomes: scratch(Outcome),
    forces: local(Load),
    reactions: local(Load),
    /** Whether this is a step's, and so keeps the histories that it makes. */
    advances: bool,
    timestep: f64,
  };
  const none = Object.freeze({
    force: NEGATIVE_ZERO,
    reaction: NEGATIVE_ZERO,
    torque: NEGATIVE_ZERO,
    otherTorque: NEGATIVE_ZERO,
  });
  return vertex(parameters, (_, tile) => {
    'use kernel';
    const { records, counts, state, census, links, loads, outcomes, forces, reactions, advances } = tile;
    const [count, own, halo] = [counts[0], fillGrains(tile, lanes), state[0].haloClusters];
    const elapsed = real(advances ? tile.timestep : 0);
    reserve(loads, own + halo + 1);
    reserve(outcomes, BATCH);
    forLanes(own + halo + 1, (k) => {
      loads[k] = { force: ZERO, torque: ZERO };
    });
    // Walls come first: they may have to grow an array, and then all of this runs again.
    if (walled) {
      pressWalls(tile, elapsed, advances, (k, { force, torque }) => {
        loads[k].force = loads[k].force.add(force);
        if (spheres) loads[k].torque = loads[k].torque.add(torque);
      });
    }
    const listed = clustersFor(census[0].links, lanes) * lanes;
    for (let from = 0; from < listed; from += BATCH) {
      const size = Math.min(BATCH, listed - from);
      for (let first = 0; first < size; first += lanes) {
        forLanes(lanes, (lane) => {
          const link = links[from + first + lane];
          const pair = pairOf(tile, link, spheres, elapsed);
          outcomes[first + lane] = interact(pair, tile.parameters as never, { ...none }, (sum, effect) => ({
            force: sum.force.add(effect.force),
            reaction: sum.reaction.add(effect.reaction),
            torque: sum.torque.add(effect.torque),
            otherTorque: sum.otherTorque.add(effect.otherTorque),
          }));
          if (advances) link.history = pair.history as never;
        });
      }
      for (let k = 0; k < size; k++) {
        const [self, other, outcome] = [loads[links[from + k].self], loads[links[from + k].other], outcomes[k]];
        const { force } = outcome;
        self.force = self.force.add(force);
        other.force = other.force.sub(reciprocal ? force : outcome.reaction);
        if (!spheres) continue;
        self.torque = self.torque.add(outcome.torque);
        other.torque = other.torque.add(outcome.otherTorque);
      }
    }
    forLanes(count, (k) => {
      const load = { force: loads[k].force, torque: spheres ? loads[k].torque : ZERO };
      forces[k] = act(particleOf(records[k], tile.space, spheres), tile.parameters as never, load, (sum, effect) => ({
        force: sum.force.add(effect.force),
        torque: sum.torque.add(effect.torque),
      }));
    });
    forLanes(halo, (k) => {
      reactions[k] = loads[own + k];
    });
  });
}

/** A pass of its own, so that steps pay nothing for energies, and asking for them changes no bit of the state. */
export function measuringContacts(build: GrainBuild) {
  const { lanes, spheres, interaction } = build;
  const { interact, act, walled } = interaction;
  const { pressWalls } = walling(build);
  return vertex({ ...traversalParameters(build), totals: sum(Totals) }, (_, tile) => {
    'use kernel';
    const { records, counts, census, links, totals } = tile;
    const nothing = { kinetic: 0, rotational: 0, energy: 0, virial: 0 };
    fillGrains(tile, lanes);
    if (walled) pressWalls(tile, 0, false, (_, { energy }) => totals.add({ ...nothing, energy }));
    for (let first = 0; first < census[0].links; first += lanes) {
      const pairs = sumLanes(lanes, { energy: 0, virial: 0 }, (lane) =>
        interact(
          pairOf(tile, links[first + lane], spheres, 0),
          tile.parameters as never,
          { energy: 0, virial: 0 },
          (sum, { energy, virial }) => ({ energy: sum.energy + energy, virial: sum.virial + virial }),
        ),
      );
      totals.add({ ...nothing, ...pairs });
    }
    for (let k = 0; k < counts[0]; k++) {
      const record = records[k];
      const particle = particleOf(record, tile.space, spheres);
      totals.add({
        kinetic: record.mass * record.velocity.lengthSquared(),
        rotational: spheres ? inertiaOf(record) * record.angularVelocity.lengthSquared() : 0,
        energy: act(particle, tile.parameters as never, 0, (sum, { energy }) => sum + energy),
        virial: 0,
      });
    }
  });
}

/** The tile's own grains, its halo, and one that is nowhere. Gives the index of the halo's first. */
function fillGrains(tile: Tile, lanes: number): number {
  'use kernel';
  const { records, counts, state, grains } = tile;
  const own = clustersFor(counts[0], lanes) * lanes;
  const [offset, end] = [state[0].centre.negate(), own + state[0].haloClusters];
  reserve(grains, end + 1);
  forLanes(own, (k) => {
    grains[k] = slotOf(records[k], offset);
  });
  receiveHalo(tile, 1, (k, slot) => {
    grains[own + k] = slot;
  });
  grains[end].position = NOWHERE;
  return own;
}

function pairOf({ grains }: Tile, link: Tile['links'][number], spheres: boolean, elapsed: number): Pair {
  'use kernel';
  const [self, other] = [{ ...grains[link.self] }, { ...grains[link.other] }];
  const separation = self.position.sub(other.position);
  const pair = { separation: separation.map(real), self, other, history: { ...link.history }, elapsed };
  if (!spheres) return pair;
  return {
    ...pair,
    self: { ...self, radius: real(self.radius) },
    other: { ...other, radius: real(other.radius) },
    overlap: overlapOf(separation, self.radius + other.radius),
  };
}
