/**
 * What the GPU holds for each particle, in the order of the last sort. A *body* is its whole state. A *slot* is what its
 * neighbours fetch: its place, and the fields that the pair laws read. An *anchor* is where it was at the last sort.
 */

import { array, i32, type ReadonlyValue, real, struct, type Value } from '../../../data/schema.ts';
import { type Vec3, vec3 } from '../../../data/vector.ts';
import { type Interaction, isGranular, remembers } from '../../forces/interaction.ts';
import { Fixed, threeOf, ticksOf, vectorBy } from './fixed.ts';
import { Cell, type Grid, Place, placeOf } from './grid.ts';
import { coordinateOf, type Rulers } from './ruler.ts';

const BASE_FIELDS = { mass: real, id: i32, type: i32 };
const SPHERE_FIELDS = { radius: real, angularVelocity: vec3 };

const BASE_BODY = {
  position: threeOf(Fixed),
  velocity: threeOf(Fixed),
  force: vec3,
  /** Where it comes in id order. */
  row: i32,
  /** How many particles were within reach at the last search. */
  neighbours: i32,
  /** Where its list starts, or `UNLISTED`. */
  first: i32,
};

/** `rests` are what a sphere's fields lose in rounding to f32s. */
const SPHERE_BODY = { torque: vec3, rests: struct(SPHERE_FIELDS) };

/** Its room for memos, and the memos that it kept in the last even and odd steps. */
const Run = struct({ first: i32, count: i32 });
const REMEMBERING_BODY = { shelf: Run, kept: array(Run, 2) };

const FullBody = struct({
  ...BASE_BODY,
  ...SPHERE_BODY,
  ...REMEMBERING_BODY,
  fields: struct({ ...BASE_FIELDS, ...SPHERE_FIELDS }),
});

const FullSlot = struct({
  place: Place,
  position: threeOf(Fixed),
  radiusRest: real,
  traits: struct({ velocity: vec3, id: i32, ...SPHERE_FIELDS }),
});

/** The kernels are typed for all that they name, and touch what is there. A force's own fields travel along. */
export type BodySchema = typeof FullBody;
export type SlotSchema = typeof FullSlot;
export type Body = ReadonlyValue<BodySchema>;
export type Slot = ReadonlyValue<SlotSchema>;

export const Anchor = struct({ place: Place, cell: Cell });

export const Counters = struct({
  /** The last step that has opened, modulo 2³². */
  opened: i32,
  /** The tiers of the lists that have been asked for so far in this search, and in all of the last. */
  tiers: i32,
  demand: i32,
});

/** What the kernels are specialised for. */
export interface Build {
  readonly Body: BodySchema;
  readonly Slot: SlotSchema;
  readonly interaction: Interaction;
  readonly pairs: boolean;
  /** Whether any law has a state. */
  readonly remembers: boolean;
  readonly mirrored: boolean;
  readonly hashed: boolean;
  /** Whether a particle can meet two images of another. */
  readonly small: boolean;
  /** Whether the parameters come in a buffer. Arguments are limited in size, and slow to index by particle. */
  readonly tabled: boolean;
}

export function bodySchema(interaction: Interaction): BodySchema {
  const { fields, spheres } = interaction;
  return struct({
    ...BASE_BODY,
    ...(spheres && SPHERE_BODY),
    ...(remembers(interaction) && REMEMBERING_BODY),
    fields: struct({ ...BASE_FIELDS, ...fields, ...(spheres && SPHERE_FIELDS) }),
  }) as BodySchema;
}

export function slotSchema(interaction: Interaction): SlotSchema {
  const { traits, spheres } = interaction;
  if (!isGranular(interaction)) return struct({ place: Place, traits: struct(traits) }) as SlotSchema;
  return struct({
    ...FullSlot.fields,
    traits: struct({ ...traits, id: i32, ...(spheres && { radius: real }) }),
  }) as SlotSchema;
}

/** The greatest distance at which some law reaches from one to the other. */
export function rangeBetween(a: Slot, b: Slot, laws: { cutoff: number; gap: number }, spheres: boolean): number {
  'use kernel';
  return spheres ? Math.max(laws.cutoff, a.traits.radius + b.traits.radius + laws.gap) : laws.cutoff;
}

export function velocityOf({ velocity }: Pick<Body, 'velocity'>, rulers: Value<typeof Rulers>): Vec3 {
  'use kernel';
  return vectorBy((axis) => ticksOf(velocity[axis]) * rulers[axis].velocityTick);
}

/** In the box. */
export function pointOf({ position }: Body, rulers: Value<typeof Rulers>): Vec3 {
  'use kernel';
  return vectorBy((axis) => coordinateOf(position[axis], rulers[axis]));
}

/** As an external law sees it. */
export function particleOf(body: Body, rulers: Value<typeof Rulers>): { readonly position: Vec3 } {
  'use kernel';
  const particle = { ...body.fields, position: pointOf(body, rulers), velocity: velocityOf(body, rulers) };
  return particle;
}

/** m v². */
export function kineticOf(body: Body, rulers: Value<typeof Rulers>): number {
  'use kernel';
  const velocity = velocityOf(body, rulers);
  return velocity.mul(body.fields.mass).dot(velocity);
}

/** Storing this in a slot keeps what the slot has. */
export function slotOf(body: Body, rulers: Value<typeof Rulers>, grid: Grid): Value<SlotSchema> {
  'use kernel';
  const { position, fields } = body;
  const traits = { ...fields, velocity: velocityOf(body, rulers) };
  return { place: placeOf(position, grid), position, radiusRest: 'rests' in body ? body.rests.radius : 0, traits };
}
