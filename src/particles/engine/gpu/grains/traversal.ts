/**
 * The traversal for grains: one invocation for each, over its neighbours and its walls. Where a law has a state, both
 * grains of a pair run it from the side of the lower id, so their copies of a history stay the same to the bit.
 */

import { atomic, inOut, input, type KernelArguments, scatter, sum } from '../../../../data/access.ts';
import { bool, f64, i32, real, struct, u32 } from '../../../../data/schema.ts';
import type { Vec3 } from '../../../../data/vector.ts';
import { doubleFromWords, highWord, lowWord } from '../../../../math/bits.ts';
import { kernel } from '../../../../program/kernel.ts';
import { ZERO } from '../../../../tiles/space.ts';
import type { History } from '../../../forces/history.ts';
import { pairsRemember } from '../../../forces/interaction.ts';
import { inertiaOf } from '../../motion.ts';
import { vectorBy } from '../fixed.ts';
import { canMove, canTurn, OUT_OF_RANGE, OUT_OF_ROOM } from '../integrate.ts';
import { meeting, neighbourParameters, Totals, type Traverse } from '../neighbours.ts';
import { remainderOf } from '../ruler.ts';
import { type Body, type Build, Counters, kineticOf, particleOf, rangeBetween } from '../schemas.ts';
import { Memos } from './memos.ts';
import { geometryOf } from './overlap.ts';

interface Load {
  readonly force: Vec3;
  readonly torque: Vec3;
  readonly energy: number;
  readonly virial: number;
}

/** A pair is passed over if its narrow separation is this many times its range. */
const CLEARLY_APART = 1.001;

export const byGrains: Traverse = (build, setup, common, own) => {
  const { count } = setup.system;
  const memos = new Memos(build, setup, common, own);
  const { apply, measure } = kernelsFor(build, memos);
  const timestep = { rounded: setup.timestep, high: highWord(setup.timestep), low: lowWord(setup.timestep) };
  const all = () => ({ ...common(), memos: memos.buffer, timestep });
  return {
    applyForces: (advances) => apply.over(count, { ...all(), advances, kicks: advances ? 2 : 0 }),
    measure: () => measure.over(count, all()),
    ...(build.remembers && {
      afterSearch: () => memos.allot(),
      makeRoom: () => memos.makeRoom(),
      histories: () => memos.read(),
    }),
  };
};

function kernelsFor(build: Build, { form: { isBlank }, buffer: { schema: Memo } }: Memos) {
  const { Body, interaction, remembers } = build;
  const { interact, act, touch, spheres, walled } = interaction;
  const paired = pairsRemember(interaction);
  const { parametersOf, forNeighbours } = meeting(build);
  const shared = {
    ...neighbourParameters(build),
    memos: input(Memo),
    counters: input(Counters),
    cutoff: real,
    gap: real,
    /** As an f32, and as the words of an f64. */
    timestep: struct({ rounded: real, high: i32, low: i32 }),
  };

  /** Recalls the histories of the step `recalled`, and hands `keep` each next one that is not blank. */
  const loadOn = (
    given: KernelArguments<typeof shared>,
    i: number,
    body: Body,
    recalled: number,
    elapsed: number,
    keep: (partner: number, face: number, history: History) => void,
  ): Load => {
    'use kernel';
    const { slots, memos, rulers, timestep } = given;
    const [values, mine] = [parametersOf(given), { ...slots[i], traits: { ...slots[i].traits } }];
    const recall = (partner: number, face: number): History => {
      if (!remembers) return {};
      const { first, count } = body.kept[recalled & 1];
      let found = 0;
      for (let k = first; k < first + 2 * count; k += 2) {
        if (memos[k].partner === partner && memos[k].face === face) found = k;
      }
      return { ...memos[found].history };
    };
    let load: Load = { force: ZERO, torque: ZERO, energy: 0, virial: 0 };
    const add = (total: Load, force: Vec3, torque: Vec3, energy: number, virial = 0): Load => ({
      force: total.force.add(force),
      torque: total.torque.add(torque),
      energy: total.energy + energy,
      virial: total.virial + virial,
    });

    forNeighbours(given, i, body, (j, narrow, shift) => {
      const range = rangeBetween(mine, slots[j], given, spheres);
      if (narrow.lengthSquared() > (CLEARLY_APART * range) ** 2) return;
      const theirs = { ...slots[j], traits: { ...slots[j].traits } };
      const flipped = paired && theirs.traits.id < mine.traits.id;
      const [self, other] = flipped ? [theirs, mine] : [mine, theirs];
      const geometry = geometryOf(self, other, flipped ? shift.negate() : shift, rulers, spheres);
      const history = paired ? recall(theirs.traits.id, 0) : {};
      const pair = { ...geometry, self: self.traits, other: other.traits, history, elapsed };
      load = interact(pair, values, load, (total, effect) => {
        const [force, torque] = flipped
          ? [effect.reaction.negate(), effect.otherTorque]
          : [effect.force, effect.torque];
        return add(total, force, torque, effect.energy / 2, effect.virial / 2);
      });
      if (paired && !isBlank(history)) keep(theirs.traits.id, 0, history);
    });

    const particle = particleOf(body, rulers);
    if (walled) {
      const point = particle.position;
      const visit = {
        particle,
        point,
        radius: spheres ? body.fields.radius : 0,
        radiusRest: mine.radiusRest,
        remainder: vectorBy((axis) => remainderOf(body.position[axis], point[axis], rulers[axis])),
        time: f64(u32(given.counters[0].opened)) * doubleFromWords(timestep.high, timestep.low),
        elapsed,
        recall: (wall: number, face: number) => recall(~wall, face),
      };
      load = touch(visit, values, load, (total, { force, torque, energy, wall, face, history }) => {
        if (remembers && !isBlank(history)) keep(~wall, face, history);
        return add(total, force, torque, energy);
      });
    }
    return act(particle, values, load, (total, { force, torque, energy }) => add(total, force, torque, energy));
  };

  const stepping = { bodies: inOut(Body), advances: bool, kicks: real, slowness: real, stuck: atomic(i32) };
  const apply = kernel({ ...shared, ...stepping, memos: scatter(Memo) }, (i, given) => {
    'use kernel';
    const { bodies, memos, stuck, advances } = given;
    const [body, step] = [bodies[i], given.counters[0].opened];
    const first = remembers ? 2 * body.shelf.first + (step & 1) : 0;
    let count = 0;
    const [recalled, elapsed] = advances ? [step - 1, given.timestep.rounded] : [step, 0];
    const { force, torque } = loadOn(given, i, body, recalled, elapsed, (partner, face, history) => {
      if (!advances) return;
      const place = first + 2 * count;
      if (count < body.shelf.count && place < memos.length) memos[place] = { partner, face, history };
      else stuck[0] |= OUT_OF_ROOM;
      count++;
    });
    if (remembers && advances) body.kept[step & 1] = { first, count };
    body.force = force;
    if (spheres) body.torque = torque;
    if (!canMove(body, force, given) || (spheres && !canTurn(body))) stuck[0] |= OUT_OF_RANGE;
  });

  const measure = kernel({ ...shared, bodies: input(Body), totals: sum(Totals) }, (i, given) => {
    'use kernel';
    const body = given.bodies[i];
    const { energy, virial } = loadOn(given, i, body, given.counters[0].opened, 0, () => {});
    const rotational = spheres ? inertiaOf(body.fields) * body.fields.angularVelocity.lengthSquared() : 0;
    given.totals.add({ kinetic: kineticOf(body, given.rulers), rotational, energy, virial });
  });
  return { apply, measure };
}
