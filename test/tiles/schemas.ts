import fc from 'fast-check';
import { array, bool, f32, f64, i32, mat3, real, struct, u8, u16, u32, vec2, vec3 } from 'tilework';

const Bounds = struct({ min: vec3, max: vec3 });
const Particle = struct({ kind: u8, position: vec3, alive: bool, cell: u16, charge: f64, mass: f32 });
export const TileData = struct({
  numParticles: i32,
  local: Bounds,
  particles: array(Particle, 21),
  myRank: i32,
});

const { record } = fc.letrec((tie) => ({
  any: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(f32, f64, i32, u32, u16, u8, u8, bool, real, vec2, vec3, vec3.of(f64), mat3),
    fc.tuple(tie('any'), fc.integer({ min: 1, max: 5 })).map(([element, length]) => array(element, length)),
    tie('record'),
  ),
  record: fc
    .array(tie('any'), { minLength: 1, maxLength: 5 })
    .map((parts) => struct(Object.fromEntries(parts.map((part, k) => [`f${k}`, part])))),
}));

export const randomStructs = (seed, numRuns) => fc.sample(record, { seed, numRuns });

/** The paths to every field, by way of each array's last entry, with the scalar that ends them if one does. */
export function partsOf(schema, path = []) {
  if (schema.kind === 'scalar') return [{ path, scalar: schema }];
  const inner = schema.kind === 'array' ? [[schema.length - 1, schema.element]] : Object.entries(schema.fields);
  return [...(path.length > 0 ? [{ path }] : []), ...inner.flatMap(([key, part]) => partsOf(part, [...path, key]))];
}
