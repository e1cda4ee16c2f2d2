/** The traversal: one invocation for each particle, over all of its neighbours, so that nothing is written twice. */

import { atomic, inOut, input, type KernelArguments, sum } from '../../../data/access.ts';
import { i32, real, struct } from '../../../data/schema.ts';
import { vec3 } from '../../../data/vector.ts';
import { kernel } from '../../../program/kernel.ts';
import type { PairEffect } from '../../forces/pair-effect.ts';
import { bucketOf, forCellsAround, Grid, sameCell, separationOf } from './grid.ts';
import { canMove } from './integrate.ts';
import { BLOCK, UNLISTED } from './lists.ts';
import { Rulers } from './ruler.ts';
import { Anchor, type Body, type Build, pointOf, velocityOf } from './schemas.ts';

export const Totals = struct({ kinetic: real, energy: real, virial: real });

const ZERO = vec3(0, 0, 0);

export function traversing({ Body, Slot, interaction, hashed, small, tabled }: Build) {
  const { interact, act, Parameters } = interaction;
  const pairs = interaction.cutoff > 0;
  const shared = {
    slots: input(Slot),
    anchors: input(Anchor),
    starts: input(i32),
    lists: input(i32),
    grid: Grid,
    rulers: Rulers,
    parameters: tabled ? struct({}) : Parameters,
    tables: input(Parameters),
  };
  type Shared = KernelArguments<typeof shared>;

  const parametersOf = ({ parameters, tables }: Shared): never => {
    'use kernel';
    return (tabled ? tables[0] : parameters) as never;
  };

  /** Listed and unlisted particles share one loop, and so one copy of the law, which rounds in one way. */
  const sumOverPairs = <T>(
    given: Shared,
    i: number,
    { first, neighbours }: Body,
    zero: T,
    add: (total: T, effect: PairEffect) => T,
  ): T => {
    'use kernel';
    if (!pairs) return zero;
    const [{ slots, anchors, starts, lists, grid }, parameters] = [given, parametersOf(given)];
    const [place, self] = [[...slots[i].place], { ...slots[i].traits }];
    const listed = first !== UNLISTED;
    let total = zero;
    const meet = (j: number): void => {
      const [nearest, other] = [separationOf(place, slots[j].place, grid), slots[j].traits];
      if (!small) {
        total = interact({ separation: nearest, self, other }, parameters, total, add);
        return;
      }
      const { x, y, z } = grid.axes;
      for (let c = -z.images; c <= z.images; c++) {
        for (let b = -y.images; b <= y.images; b++) {
          for (let a = -x.images; a <= x.images; a++) {
            if (j === i && (a | b | c) === 0) continue;
            const separation = nearest.add(vec3(a * x.span, b * y.span, c * z.span));
            total = interact({ separation, self, other }, parameters, total, add);
          }
        }
      }
    };
    forCellsAround({ ...anchors[i].cell }, grid, listed ? 1 : 3, (cell) => {
      const bucket = bucketOf(cell, grid);
      const from = listed ? first : starts[bucket];
      const count = listed ? neighbours : starts[bucket + 1] - from;
      const entry = (k: number): number => (listed && k < count ? lists[from + k * BLOCK] : from + k);
      // Each entry is fetched a turn early, so that the wait for it overlaps the wait for a slot.
      let next = entry(0);
      for (let k = 0; k < count; k++) {
        const j = next;
        next = entry(k + 1);
        if (listed || ((j !== i || small) && (!hashed || sameCell(anchors[j].cell, cell)))) meet(j);
      }
    });
    return total;
  };

  const particleOf = (body: Body, { rulers }: Shared): object => {
    'use kernel';
    return { ...body.fields, position: pointOf(body, rulers), velocity: velocityOf(body, rulers) };
  };

  /** `kicks` is how many half kicks the forces will give before the next drift. */
  const apply = kernel(
    { ...shared, bodies: inOut(Body), kicks: real, slowness: real, stuck: atomic(i32) },
    (i, given) => {
      'use kernel';
      const body = given.bodies[i];
      const paired = sumOverPairs(given, i, body, ZERO, (total, { force }) => total.add(force));
      const all = act(particleOf(body, given), parametersOf(given), paired, (total, { force }) => total.add(force));
      body.force = all;
      if (!canMove(body, all, given)) given.stuck[0] |= 1;
    },
  );

  /** A pass of its own, so that steps pay nothing for energies, and asking for them changes no bit of the state. */
  const measure = kernel({ ...shared, bodies: input(Body), totals: sum(Totals) }, (i, given) => {
    'use kernel';
    const body = given.bodies[i];
    const paired = sumOverPairs(given, i, body, { energy: 0, virial: 0 }, (total, { energy, virial }) => ({
      energy: total.energy + energy,
      virial: total.virial + virial,
    }));
    const velocity = velocityOf(body, given.rulers);
    given.totals.add({
      kinetic: velocity.mul(body.fields.mass).dot(velocity),
      energy: act(
        particleOf(body, given),
        parametersOf(given),
        paired.energy / 2,
        (total, { energy }) => total + energy,
      ),
      virial: paired.virial / 2,
    });
  });
  return { apply, measure };
}
