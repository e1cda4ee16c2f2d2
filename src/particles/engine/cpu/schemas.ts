/**
 * What a tile holds. A *record* is the whole of a particle, in wide floats. A *slot* is what a pair law needs of it:
 * its position relative to the tile's centre, and the fields that the law reads. A tile's records are ordered so that
 * each *cluster*, a run of one for each lane, is compact in space. The last is filled up with records that are nowhere.
 */

import { f64, type Fields, i32, real, type StructSchema, struct, type Value } from '../../../data/schema.ts';
import { type Vec3, vec3 } from '../../../data/vector.ts';
import { type Region, WideVector, wrap } from '../../../tiles/space.ts';
import type { RecordSchema } from '../record.ts';

/** The kernels are typed for all of these fields. Only grains are sure to have more than the position. */
export type SlotSchema = RecordSchema;

export type Slot = Value<SlotSchema>;

/** A slot while a thread works on its tile. `push` collects the reactions of the pairs that other particles list. */
export type WorkingSlot = Slot & { push: Vec3 };

/** What acts on a particle in this step. Only spheres have a torque. */
const Load = struct({ force: vec3, torque: vec3 });

export const Totals = struct({ kinetic: f64, rotational: f64, energy: f64, virial: f64 });

/** A particle's *extent* is its share of the reach: `least`, or its radius and `beyondRadius` if that is more. */
export const Extents = struct({ least: f64, beyondRadius: f64 });

export const TileState = struct({
  centre: WideVector,
  step: f64,
  /** The halo of grains is counted in single ones. */
  haloClusters: i32,
  /** A bound on how far any particle has moved since the inner lists were pruned. */
  travelled: f64,
});

/** Where a particle's neighbours end in the outer and the inner list. They start where the particle before's end. */
export const ListEnds = struct({ outer: i32, inner: i32 });

/** Every comparison with it is false, so it is near nothing. */
export const NOWHERE: Vec3 = vec3(Number.NaN, Number.NaN, Number.NaN);

/** Adding this changes no float, so the compiler drops the addition. */
export const NEGATIVE_ZERO: Vec3 = vec3(-0, -0, -0);

/** What the engine's kernels are specialised for. */
export interface Build {
  readonly lanes: number;
  /** How many records go into a halo together: a cluster, or one. */
  readonly parcel: number;
  readonly spheres: boolean;
  readonly mirrored: boolean;
  readonly Record: RecordSchema;
  readonly Slot: SlotSchema;
  readonly Load: LoadSchema;
}

export type LoadSchema = typeof Load;

export function loadSchema(spheres: boolean): LoadSchema {
  return spheres ? Load : (struct({ force: vec3 }) as LoadSchema);
}

export function slotSchema(traits: Fields, wide: boolean): SlotSchema {
  return struct({ ...traits, position: wide ? WideVector : vec3 }) as SlotSchema;
}

export function workingSlotSchema({ Slot }: Build): StructSchema<SlotSchema['fields'] & { push: typeof vec3 }> {
  return struct({ ...Slot.fields, push: vec3 });
}

/** Storing this in a slot keeps the slot's fields, and rounds them. */
export function slotOf(record: Value<RecordSchema>, offset: Vec3): Slot {
  'use kernel';
  return { ...record, position: record.position.add(offset) };
}

/** A particle as an external law sees it, in the precision that laws work in. */
export function particleOf(record: Value<RecordSchema>, space: Region, spheres: boolean): object {
  'use kernel';
  const { position, velocity, mass } = record;
  const point = {
    ...record,
    position: wrap(space, position).map(real),
    velocity: velocity.map(real),
    mass: real(mass),
  };
  return spheres ? { ...point, radius: real(record.radius), angularVelocity: record.angularVelocity.map(real) } : point;
}

export function extentOf(
  particle: { readonly radius: number },
  extents: Value<typeof Extents>,
  spheres: boolean,
): number {
  'use kernel';
  return spheres ? Math.max(extents.least, particle.radius + extents.beyondRadius) : extents.least;
}

export function clustersFor(count: number, lanes: number): number {
  'use kernel';
  return Math.floor((count + lanes - 1) / lanes);
}
