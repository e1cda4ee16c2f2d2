/**
 * What the GPU holds for each particle, in the order of the last sort. A *body* is its whole state. A *slot* is what its
 * neighbours fetch: its place, and the fields that the pair laws read. An *anchor* is where it was at the last sort.
 */

import { type Fields, i32, real, struct, type Value } from '../../../data/schema.ts';
import { type Vec3, vec3 } from '../../../data/vector.ts';
import type { Interaction } from '../../forces/interaction.ts';
import { Fixed, threeOf, ticksOf, vectorBy } from './fixed.ts';
import { Cell, type Grid, Place, placeOf } from './grid.ts';
import { coordinateOf, type Rulers } from './ruler.ts';

const BaseFields = struct({ mass: real, id: i32, type: i32 });

const BaseBody = struct({
  position: threeOf(Fixed),
  velocity: threeOf(Fixed),
  force: vec3,
  /** Where it comes in id order. */
  row: i32,
  /** How many particles were within reach at the last search. */
  neighbours: i32,
  /** Where its list starts, or `UNLISTED`. */
  first: i32,
  fields: BaseFields,
});

const BaseSlot = struct({ place: Place, traits: struct({ velocity: vec3 }) });

/** The kernels are typed for the fields that they name. A force's own fields travel along with those. */
export type BodySchema = typeof BaseBody;
export type SlotSchema = typeof BaseSlot;
export type Body = Value<BodySchema>;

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
  readonly hashed: boolean;
  /** Whether a particle can meet two images of another. */
  readonly small: boolean;
  /** Whether the parameters come in a buffer. Arguments are limited in size, and slow to index by particle. */
  readonly tabled: boolean;
}

export function bodySchema(fields: Fields): BodySchema {
  return struct({ ...BaseBody.fields, fields: struct({ ...BaseFields.fields, ...fields }) }) as BodySchema;
}

export function slotSchema(traits: Fields): SlotSchema {
  return struct({ place: Place, traits: struct(traits) }) as SlotSchema;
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

/** Storing this in a slot keeps the slot's traits. */
export function slotOf(body: Body, rulers: Value<typeof Rulers>, grid: Grid): Value<SlotSchema> {
  'use kernel';
  return { place: placeOf(body.position, grid), traits: { ...body.fields, velocity: velocityOf(body, rulers) } };
}
