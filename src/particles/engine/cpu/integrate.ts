/**
 * Velocity Verlet (Swope, Andersen, Berens and Wilson, 1982). A step *opens* with half a kick and a drift, and
 * *closes*, once its forces are known, with the other half. One launch closes a step and opens the next. The two half
 * kicks stay apart even then, so that stopping between them to look changes no bit.
 */

import { maxLanes } from '../../../compiler/intrinsics.ts';
import { any, incoming, local, max } from '../../../data/access.ts';
import { bool, f64, i32, real } from '../../../data/schema.ts';
import { vertex } from '../../../program/kernel.ts';
import { collectReactions, Inlet, Outlet, postHalo } from '../../../tiles/halo.ts';
import { RegionSchema } from '../../../tiles/space.ts';
import { SAFE_SHARE } from '../backend.ts';
import { requireFiniteTorque, requireSane } from '../failure.ts';
import { inertiaOf, reflect } from '../motion.ts';
import { type Build, slotOf, TileState } from './schemas.ts';

export function integrating({ parcel, spheres, mirrored, Record, Slot, Load }: Build) {
  const parameters = {
    records: local(Record),
    counts: local(i32),
    state: local(TileState),
    forces: local(Load),
    anchors: local(Slot.fields.position),
    outlets: local(Outlet),
    picks: local(i32),
    mailbox: local(Slot),
    inlets: incoming(Inlet),
    reactions: incoming(Load),
    closes: bool,
    opens: bool,
    closingKick: f64,
    openingKick: f64,
    timestep: f64,
    longestStride: f64,
    mirrors: RegionSchema,
    skin: real,
    stale: any(),
    strideSquared: max(real),
  };
  return vertex(parameters, (_, tile) => {
    'use kernel';
    const { records, counts, state, forces, anchors, closes, opens, timestep } = tile;
    const { step, centre } = state[0];
    if (closes) {
      collectReactions(tile, parcel, (k, reaction) => {
        forces[k].force = forces[k].force.add(reaction.force);
        if (spheres) forces[k].torque = forces[k].torque.add(reaction.torque);
      });
    }
    const greatest = maxLanes(counts[0], { stride: 0, moved: 0 }, (k) => {
      const record = records[k];
      const acceleration = forces[k].force.mul(1 / record.mass);
      const closed = closes ? record.velocity.add(acceleration.mul(tile.closingKick)) : record.velocity;
      // A step that only closes tests the next stride too, so the same particle fails however the steps are split.
      const opened = closed.add(acceleration.mul(opens ? tile.openingKick : tile.closingKick));
      const stride = opened.mul(timestep);
      if (closes || opens) requireSane(step, record.id, acceleration, stride, tile.longestStride);
      record.velocity = opens ? opened : closed;
      if (spheres) {
        const turning = forces[k].torque.mul(1 / inertiaOf(record));
        if (closes || opens) requireFiniteTorque(step, record.id, forces[k].torque);
        const spin = closes ? record.angularVelocity.add(turning.mul(tile.closingKick)) : record.angularVelocity;
        record.angularVelocity = opens ? spin.add(turning.mul(tile.openingKick)) : spin;
      }
      if (!opens) return { stride: 0, moved: 0 };
      const drifted = { position: record.position.add(stride), velocity: opened };
      const { position, velocity } = mirrored ? reflect(tile.mirrors, drifted.position, opened) : drifted;
      record.position = position;
      if (mirrored) record.velocity = velocity;
      return {
        stride: stride.map(real).lengthSquared(),
        moved: position.sub(centre).sub(anchors[k]).map(real).lengthSquared(),
      };
    });
    if (opens) state[0].step = step + 1;
    tile.strideSquared.add(greatest.stride);
    tile.stale.add(greatest.moved > (SAFE_SHARE * tile.skin) ** 2);
    postHalo(tile, tile.mailbox, parcel, (k, offset) => slotOf(records[k], offset));
  });
}
