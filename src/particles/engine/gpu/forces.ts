/** The traversal for points: one invocation for each particle, over all of its neighbours, so that nothing is written twice. */

import { atomic, inOut, input, sum } from '../../../data/access.ts';
import { i32, real } from '../../../data/schema.ts';
import { kernel } from '../../../program/kernel.ts';
import { ZERO } from '../../../tiles/space.ts';
import type { PairEffect } from '../../forces/pair-effect.ts';
import { canMove, OUT_OF_RANGE } from './integrate.ts';
import { meeting, type Neighbourhood, neighbourParameters, Totals, type Traverse } from './neighbours.ts';
import { type Body, kineticOf, particleOf } from './schemas.ts';

export const byPoints: Traverse = (build, { system: { count } }, common) => {
  const { Body, interaction } = build;
  const { interact, act } = interaction;
  const { parametersOf, forNeighbours } = meeting(build);
  const shared = neighbourParameters(build);

  const sumOverPairs = <T>(
    given: Neighbourhood,
    i: number,
    body: Body,
    zero: T,
    add: (total: T, effect: PairEffect) => T,
  ): T => {
    'use kernel';
    const self = { ...given.slots[i].traits };
    let total = zero;
    forNeighbours(given, i, body, (j, separation) => {
      total = interact({ separation, self, other: given.slots[j].traits }, parametersOf(given), total, add);
    });
    return total;
  };

  const apply = kernel(
    { ...shared, bodies: inOut(Body), kicks: real, slowness: real, stuck: atomic(i32) },
    (i, given) => {
      'use kernel';
      const [body, values] = [given.bodies[i], parametersOf(given)];
      const paired = sumOverPairs(given, i, body, ZERO, (total, { force }) => total.add(force));
      const all = act(particleOf(body, given.rulers), values, paired, (total, { force }) => total.add(force));
      body.force = all;
      if (!canMove(body, all, given)) given.stuck[0] |= OUT_OF_RANGE;
    },
  );

  /** A pass of its own, so that steps pay nothing for energies, and asking for them changes no bit of the state. */
  const measure = kernel({ ...shared, bodies: input(Body), totals: sum(Totals) }, (i, given) => {
    'use kernel';
    const [body, values] = [given.bodies[i], parametersOf(given)];
    const paired = sumOverPairs(given, i, body, { energy: 0, virial: 0 }, (total, { energy, virial }) => ({
      energy: total.energy + energy,
      virial: total.virial + virial,
    }));
    given.totals.add({
      kinetic: kineticOf(body, given.rulers),
      rotational: 0,
      energy: act(particleOf(body, given.rulers), values, paired.energy / 2, (total, { energy }) => total + energy),
      virial: paired.virial / 2,
    });
  });

  return {
    applyForces: (advances) => apply.over(count, { ...common(), kicks: advances ? 2 : 0 }),
    measure: () => measure.over(count, common()),
  };
};
