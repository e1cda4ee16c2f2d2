/** A *record* is the whole of a particle, as the host sees it. */

import { f64, type Fields, i32, type StructSchema, struct } from '../../data/schema.ts';
import { WideVector } from '../../tiles/space.ts';

export const BaseRecord = struct({ position: WideVector, velocity: WideVector, mass: f64, id: i32, type: i32 });

export const SPHERE_FIELDS = { radius: f64, angularVelocity: WideVector };

/** For a frame that lacks the field. Any other is 0. */
export const DEFAULTS: ReadonlyMap<string, number> = new Map(Object.entries({ mass: 1, type: 1 }));

/** The kernels are typed for the fields that they name, a sphere's too. A force's own fields travel along with those. */
export type RecordSchema = StructSchema<typeof BaseRecord.fields & typeof SPHERE_FIELDS>;

export function recordSchema({
  fields,
  spheres,
}: {
  readonly fields: Fields;
  readonly spheres: boolean;
}): RecordSchema {
  return struct({ ...BaseRecord.fields, ...fields, ...(spheres && SPHERE_FIELDS) }) as RecordSchema;
}
