/** The forces on grains, and their energies: from the walls, from the links, and from outside. */

import { addToRow, fetchRow, forLanes } from '../../../../compiler/intrinsics.ts';
import { local, sum } from '../../../../data/access.ts';
import { bool, real, type Value } from '../../../../data/schema.ts';
import { type Vec3, vec3 } from '../../../../data/vector.ts';
import { vertex } from '../../../../program/kernel.ts';
import { ZERO } from '../../../../tiles/space.ts';
import { inertiaOf } from '../../motion.ts';
import { particleOf, Totals } from '../schemas.ts';
import { fillRows, linkParameters, visitingLinks } from './links.ts';
import type { GrainBuild } from './schemas.ts';
import { wallParameters, walling } from './walls.ts';

/** Leaves the loads on this tile's grains in `forces`, and those on its halo in `reactions`. */
export function applyingContacts(build: GrainBuild) {
  const { lanes, spheres, Load, interaction } = build;
  const { interact, act, walled } = interaction;
  const [pressWalls, forLinks] = [walling(build), visitingLinks(build)];
  const parameters = {
    ...linkParameters(build),
    ...wallParameters(build),
    forces: local(Load),
    reactions: local(Load),
    /** Whether this is a step's, and so keeps the histories that it makes. */
    advances: bool,
  };
  return vertex(parameters, (_, tile) => {
    'use kernel';
    const { records, counts, state, rows, forces, reactions, advances } = tile;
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
    const none = { force: ZERO, reaction: ZERO, torque: ZERO, otherTorque: ZERO };
    forLinks(tile, elapsed, advances, (link, pair) => {
      const { self, other } = link;
      const total = interact(pair, tile.parameters as never, { ...none }, (sum, effect) => ({
        force: sum.force.add(effect.force),
        reaction: sum.reaction.sub(effect.reaction),
        torque: sum.torque.add(effect.torque),
        otherTorque: sum.otherTorque.add(effect.otherTorque),
      }));
      if (advances) link.history = pair.history as never;
      addLoad(self, total.force, total.torque);
      addLoad(other, total.reaction, total.otherTorque);
    });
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
  const [pressWalls, forLinks] = [walling(build), visitingLinks(build)];
  return vertex({ ...linkParameters(build), ...wallParameters(build), totals: sum(Totals) }, (_, tile) => {
    'use kernel';
    const { records, counts, totals } = tile;
    const nothing = { kinetic: 0, rotational: 0, energy: 0, virial: 0 };
    fillRows(tile, lanes, spheres);
    if (walled) pressWalls(tile, 0, false, (_, { energy }) => totals.add({ ...nothing, energy }));
    forLinks(tile, 0, false, (_, pair) => {
      const effects = interact(pair, tile.parameters as never, { energy: 0, virial: 0 }, (sum, { energy, virial }) => ({
        energy: sum.energy + energy,
        virial: sum.virial + virial,
      }));
      totals.add({ ...nothing, ...effects });
    });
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
