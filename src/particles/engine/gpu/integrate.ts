/**
 * Velocity Verlet in fixed point. As on a CPU, one launch *closes* a step with half a kick, and *opens* the next with
 * another and a drift. That launch cannot be run twice, so it must never fail half way: the launch before it, which can,
 * tests every move. If any particle is *stuck*, none moves, and the host either widens the ranges or reports the fault.
 */

import { atomic, inOut, input, output } from '../../../data/access.ts';
import { bool, i32, real, struct, type Value } from '../../../data/schema.ts';
import type { Vec3 } from '../../../data/vector.ts';
import { bitsOfSingle } from '../../../math/bits.ts';
import { wideSum } from '../../../math/wide.ts';
import { kernel } from '../../../program/kernel.ts';
import type { Axis } from '../../../tiles/space.ts';
import { isGranular } from '../../forces/interaction.ts';
import { SAFE_SHARE } from '../backend.ts';
import { inertiaOf } from '../motion.ts';
import { byAxis, Fixed, fixedOf, minus, plus, shifted, threeOf, ticksOf, vectorBy } from './fixed.ts';
import { Grid, placeOf, separationOf } from './grid.ts';
import { MOST_TICKS, Rulers } from './ruler.ts';
import { Anchor, type Body, type BodySchema, type Build, Counters, slotOf, velocityOf } from './schemas.ts';

export const STUCK = 'a particle is stuck';

/** The bits of `stuck`: a move is not sane or leaves the ranges, or a history had no room. */
export const OUT_OF_RANGE = 1;
export const OUT_OF_ROOM = 2;

/** The sides that reflect, as positions. One that does not lies beyond any particle. */
export const Mirrors = threeOf(struct({ low: Fixed, high: Fixed }));

const STILL = Object.freeze({ high: 0, low: 0 });

interface Move {
  readonly rulers: Value<typeof Rulers>;
  readonly kicks: number;
  /** The inverse of a speed a little short of running away. */
  readonly slowness: number;
}

/** Whether the force is finite, and the next stride is sane and stays within the ranges. */
export function canMove(body: Body, force: Vec3, { rulers, kicks, slowness }: Move): boolean {
  'use kernel';
  const acceleration = force.div(body.fields.mass);
  const ticks = vectorBy((axis) => ticksOf(body.velocity[axis]) + kicks * acceleration[axis] * rulers[axis].kick);
  const fits = (axis: Axis): boolean =>
    isBelow(acceleration[axis], Infinity) &&
    isBelow(ticks[axis], MOST_TICKS) &&
    (!rulers[axis].open || isBelow(body.position[axis].high + ticks[axis] * rulers[axis].stride, MOST_TICKS));
  const haste = vectorBy((axis) => ticks[axis] * rulers[axis].velocityTick * slowness);
  return fits('x') && fits('y') && fits('z') && isBelow(haste.lengthSquared(), 1);
}

export function canTurn({ torque, fields }: Body): boolean {
  'use kernel';
  return isBelow(torque.abs().sum() / inertiaOf(fields), Infinity);
}

export function integrating({ Body, Slot, interaction, pairs, mirrored }: Build) {
  const [{ spheres }, granular] = [interaction, isGranular(interaction)];
  const readsVelocity = Object.hasOwn(interaction.traits, 'velocity');
  const parameters = {
    bodies: inOut(Body),
    slots: output(Slot),
    anchors: input(Anchor),
    stuck: input(i32),
    stale: atomic(i32),
    counters: atomic(Counters),
    rulers: Rulers,
    grid: Grid,
    closes: bool,
    opens: bool,
    timestep: real,
    halfKick: real,
    mirrors: Mirrors,
    skin: real,
  };
  const integrate = kernel(parameters, (i, given) => {
    'use kernel';
    const { bodies, slots, rulers, grid, closes, opens, skin } = given;
    if (given.stuck[0] !== 0) throw new Error(STUCK);
    const body = bodies[i];
    const acceleration = body.force.div(body.fields.mass);
    const kicked = byAxis((axis) => {
      const kick = fixedOf(acceleration[axis] * rulers[axis].kick);
      const closed = plus(body.velocity[axis], { high: closes ? kick.high : 0, low: closes ? kick.low : 0 });
      return plus(closed, { high: opens ? kick.high : 0, low: opens ? kick.low : 0 });
    });
    if (spheres) turn(body, given.halfKick, closes, opens);
    const next = byAxis((axis) => {
      const drifted = plus(body.position[axis], shifted(kicked[axis], rulers[axis].power));
      const moved = { position: opens ? drifted : { ...body.position[axis] }, velocity: kicked[axis] };
      return mirrored && rulers[axis].open ? reflected(moved, given.mirrors[axis]) : moved;
    });
    const [position, velocity] = [byAxis((axis) => next[axis].position), byAxis((axis) => next[axis].velocity)];
    body.position = position;
    body.velocity = velocity;
    if (granular) slots[i] = slotOf(body, rulers, grid);
    else if (readsVelocity) slots[i].traits.velocity = velocityOf({ velocity }, rulers);
    if (!opens) return;
    if (i === 0) given.counters[0].opened += 1;
    if (!pairs) return;
    const place = placeOf(position, grid);
    if (!granular) slots[i].place = place;
    // Places wrap, so they would not show a long stride.
    const stride = velocityOf({ velocity }, rulers).mul(given.timestep);
    const moved = separationOf(place, given.anchors[i].place, grid);
    if (moved.lengthSquared() > (SAFE_SHARE * skin) ** 2 || stride.lengthSquared() > skin ** 2) given.stale[0] |= 1;
  });

  /** Tests the moves after a write or a refresh, when no step has. */
  const vet = kernel(
    { bodies: input(Body), rulers: Rulers, kicks: real, slowness: real, stuck: atomic(i32) },
    (i, given) => {
      'use kernel';
      if (!canMove(given.bodies[i], given.bodies[i].force, given) || (spheres && !canTurn(given.bodies[i])))
        given.stuck[0] |= OUT_OF_RANGE;
    },
  );

  /** Fills the slots after a write. */
  const post = kernel(
    { bodies: input(Body), rulers: Rulers, grid: Grid, slots: output(Slot) },
    (i, { bodies, rulers, grid, slots }) => {
      'use kernel';
      slots[i] = slotOf(bodies[i], rulers, grid);
    },
  );
  return { integrate, vet, post };
}

/** Kicks the angular velocity. The two half kicks are added one at a time, as when the step stops between them. */
function turn({ torque, fields, rests }: Value<BodySchema>, halfKick: number, closes: boolean, opens: boolean): void {
  'use kernel';
  const kick = torque.mul(halfKick / inertiaOf(fields));
  for (let kicks = Number(closes) + Number(opens); kicks > 0; kicks--) {
    const spin = byAxis((axis) =>
      wideSum([fields.angularVelocity[axis], rests.angularVelocity[axis]], [kick[axis], 0]),
    );
    fields.angularVelocity = vectorBy((axis) => spin[axis][0]);
    rests.angularVelocity = vectorBy((axis) => spin[axis][1]);
  }
}

/** As `reflect` does for floats. */
function reflected(
  { position, velocity }: { readonly position: Fixed; readonly velocity: Fixed },
  mirrors: { readonly low: Fixed; readonly high: Fixed },
): { position: Fixed; velocity: Fixed } {
  'use kernel';
  const [low, high] = [{ ...mirrors.low }, { ...mirrors.high }];
  const isBehind = (a: Fixed, b: Fixed): boolean => minus(a, b).high < 0;
  if (!isBehind(position, low) && !isBehind(high, position)) return { position, velocity };
  const mirror = isBehind(position, low) ? low : high;
  const image = plus(mirror, minus(mirror, position));
  return {
    position: isBehind(image, low) ? low : isBehind(high, image) ? high : image,
    velocity: minus(STILL, velocity),
  };
}

/** Whether a number is smaller in size than `limit`. It goes by the bits, since a GPU may assume that there is no NaN. */
function isBelow(value: number, limit: number): boolean {
  'use kernel';
  return (bitsOfSingle(value) & 0x7fffffff) < bitsOfSingle(limit);
}
