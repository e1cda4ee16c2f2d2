/**
 * The traversal for grains: a link to a lane, so that every lane has work however the sizes and the numbers of
 * neighbours vary. Each lane fetches the rows of its two grains, and adds its effects to them.
 */

import { addToRow, fetchRow, forLanes, reserve, storeRow, sumLanes } from '../../../../compiler/intrinsics.ts';
import { type KernelArguments, local, scratch, sum } from '../../../../data/access.ts';
import { bool, real, type Value } from '../../../../data/schema.ts';
import { type Vec3, vec3 } from '../../../../data/vector.ts';
import { vertex } from '../../../../program/kernel.ts';
import { receiveHalo } from '../../../../tiles/halo.ts';
import { ZERO } from '../../../../tiles/space.ts';
import { overlapOf } from '../../../forces/contact.ts';
import type { Pair } from '../../../forces/pair-effect.ts';
import { inertiaOf } from '../../motion.ts';
import { clustersFor, NEGATIVE_ZERO, particleOf, type Slot, slotOf, Totals } from '../schemas.ts';
import { haloParameters } from '../slots.ts';
import { Census, type GrainBuild, Rows } from './schemas.ts';
import { wallParameters, walling } from './walls.ts';

function traversalParameters(build: GrainBuild) {
  return {
    ...haloParameters(build),
    ...wallParameters(build),
    census: local(Census),
    links: local(build.Link),
    rows: scratch(Rows),
    extras: scratch(build.Extra),
  };
}

type Tile = KernelArguments<ReturnType<typeof traversalParameters>>;

/** Leaves the loads on this tile's grains in `forces`, and those on its halo in `reactions`. */
export function applyingContacts(build: GrainBuild) {
  const { lanes, spheres, Load, interaction } = build;
  const { interact, act, walled } = interaction;
  const { pressWalls } = walling(build);
  const parameters = {
    ...traversalParameters(build),
    forces: local(Load),
    reactions: local(Load),
    /** Whether this is a step's, and so keeps the histories that it makes. */
    advances: bool,
  };
  const none = NEGATIVE_ZERO;
  return vertex(parameters, (_, tile) => {
    'use kernel';
    const { records, counts, state, census, links, rows, forces, reactions, advances } = tile;
    const own = fillRows(tile, lanes, spheres);
    const elapsed = real(advances ? tile.timestep : 0);
    const addLoad = (k: number, force: Vec3, torque: Vec3): void =>
      addToRow(rows[k].load, [force.x, force.y, force.z, 0, torque.x, torque.y, torque.z, 0]);
    const loadOn = (k: number): Value<typeof Load> => {
      const row = fetchRow(rows[k].load);
      return { force: vec3(row[0], row[1], row[2]), torque: vec3(row[4], row[5], row[6]) };
    };
    // Walls come first: they may have to grow an array, and then all of this runs again.
    if (walled) pressWalls(tile, elapsed, advances, (k, { force, torque }) => addLoad(k, force, torque));
    const listed = census[0].links;
    for (let first = 0; first < listed; first += lanes) {
      forLanes(lanes, (lane) => {
        const link = links[first + lane];
        const [{ self, other }, pair] = [link, pairOf(tile, link, spheres, elapsed)];
        const zero = { force: none, reaction: none, torque: none, otherTorque: none };
        const total = interact(pair, tile.parameters as never, zero, (sum, effect) => ({
          force: sum.force.add(effect.force),
          reaction: sum.reaction.sub(effect.reaction),
          torque: sum.torque.add(effect.torque),
          otherTorque: sum.otherTorque.add(effect.otherTorque),
        }));
        if (advances) link.history = pair.history as never;
        addLoad(self, total.force, total.torque);
        addLoad(other, total.reaction, total.otherTorque);
      });
    }
    forLanes(counts[0], (k) => {
      const particle = particleOf(records[k], tile.space, spheres);
      forces[k] = act(particle, tile.parameters as never, loadOn(k), (sum, { force, torque }) => ({
        force: sum.force.add(force),
        torque: sum.torque.add(torque),
      }));
    });
    forLanes(state[0].haloClusters, (k) => {
      reactions[k] = loadOn(own + k);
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
    fillRows(tile, lanes, spheres);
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
function fillRows(tile: Tile, lanes: number, spheres: boolean): number {
  'use kernel';
  const { records, counts, state, rows, extras } = tile;
  const own = clustersFor(counts[0], lanes) * lanes;
  const [offset, end] = [state[0].centre.negate(), own + state[0].haloClusters];
  for (const array of [rows, extras]) reserve(array, end + 1);
  const fill = (k: number, slot: Slot): void => {
    const { position, velocity, mass } = slot;
    const [radius, spin] = spheres ? [slot.radius, slot.angularVelocity] : [0, ZERO];
    storeRow(rows[k].shape, [position.x, position.y, position.z, radius]);
    storeRow(rows[k].motion, [velocity.x, velocity.y, velocity.z, mass, spin.x, spin.y, spin.z, 0]);
    storeRow(rows[k].load, Array(8).fill(0));
    extras[k] = slot;
  };
  forLanes(own, (k) => fill(k, slotOf(records[k], offset)));
  receiveHalo(tile, 1, (k, slot) => fill(own + k, slot));
  storeRow(rows[end].shape, Array(4).fill(Number.NaN));
  return own;
}

function pairOf({ rows, extras }: Tile, link: Tile['links'][number], spheres: boolean, elapsed: number): Pair {
  'use kernel';
  const [self, other] = [link.self, link.other];
  const [a, b] = [fetchRow(rows[self].shape), fetchRow(rows[other].shape)];
  const separation = vec3(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
  const grainAt = (k: number, radius: number): object => {
    const row = fetchRow(rows[k].motion);
    const point = { ...extras[k], velocity: vec3(row[0], row[1], row[2]), mass: row[3] };
    return spheres ? { ...point, radius: real(radius), angularVelocity: vec3(row[4], row[5], row[6]) } : point;
  };
  return {
    separation: separation.map(real),
    overlap: overlapOf(separation, a[3] + b[3]),
    self: grainAt(self, a[3]),
    other: grainAt(other, b[3]),
    history: { ...link.history },
    elapsed,
  };
}
