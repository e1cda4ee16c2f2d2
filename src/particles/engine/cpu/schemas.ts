/**
 * What a tile holds. A *record* is the whole of a particle, in wide floats. A *slot* is what a pair law needs of it:
 * its position relative to the tile's centre, and the fields that the law reads. A tile's records are ordered so that
 * each *cluster*, a run of one for each lane, is compact in space. The last is filled up with records that are nowhere.
 */

import { f64, type Fields, i32, type StructSchema, struct, type Value } from '../../../data/schema.ts';
import { type Vec3, vec3 } from '../../../data/vector.ts';
import { WideVector } from '../../../tiles/space.ts';
import type { RecordSchema } from '../record.ts';

export type SlotSchema = StructSchema<{ position: typeof vec3 }>;

export type Slot = Value<SlotSchema>;

/** A slot while a thread works on its tile. `push` collects the reactions of the pairs that other particles list. */
export type WorkingSlot = Slot & { push: Vec3 };

/** What acts on a particle in this step. */
export const Load = struct({ force: vec3 });

export const TileState = struct({
  centre: WideVector,
  step: f64,
  haloClusters: i32,
  /** A bound on how far any particle has moved since the inner lists were pruned. */
  travelled: f64,
});

/** Where a particle's neighbours end in the outer and the inner list. They start where the particle before's end. */
export const ListEnds = struct({ outer: i32, inner: i32 });

/** Every comparison with it is false, so it is near nothing. */
export const NOWHERE: Vec3 = vec3(Number.NaN, Number.NaN, Number.NaN);

export const ZERO: Vec3 = vec3(0, 0, 0);

/** What the engine's kernels are specialised for. */
export interface Build {
  readonly lanes: number;
  readonly Record: RecordSchema;
  readonly Slot: SlotSchema;
}

export function slotSchema(traits: Fields, wide: boolean): SlotSchema {
  return struct({ ...traits, position: wide ? WideVector : vec3 });
}

export function workingSlotSchema({ Slot }: Build): StructSchema<SlotSchema['fields'] & { push: typeof vec3 }> {
  return struct({ ...Slot.fields, push: vec3 });
}

/** Storing this in a slot keeps the slot's fields, and rounds them. */
export function slotOf(record: Value<RecordSchema>, offset: Vec3): Slot {
  'use kernel';
  return { ...record, position: record.position.add(offset) };
}

export function clustersFor(count: number, lanes: number): number {
  'use kernel';
  return Math.floor((count + lanes - 1) / lanes);
}
