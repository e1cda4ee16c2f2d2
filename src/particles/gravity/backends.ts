/**
 * The way between each backend's particles and the flat list of sources. A source's mass is times `strength`, the size
 * of G, which in SI units takes it further from the end of an f32's range.
 */

import { bySchemas } from '../../collections/steps/workspace.ts';
import { forLanes } from '../../compiler/intrinsics.ts';
import { incoming, inOut, input, local, output, type ReadonlyElements, scatter } from '../../data/access.ts';
import type { DeviceBuffer, TileBuffer } from '../../data/buffer.ts';
import { f64, i32, real, type Value } from '../../data/schema.ts';
import { vec3 } from '../../data/vector.ts';
import { greater, lesser } from '../../math/extremes.ts';
import { kernel, vertex } from '../../program/kernel.ts';
import type { Program } from '../../program/program.ts';
import type { LoadSchema } from '../engine/cpu/schemas.ts';
import { fixedOf, plus, ticksOf, vectorBy } from '../engine/gpu/fixed.ts';
import { Rulers } from '../engine/gpu/ruler.ts';
import type { BodySchema } from '../engine/gpu/schemas.ts';
import type { RecordSchema } from '../engine/record.ts';
import { Source } from './moments.ts';

interface Flat {
  readonly sources: DeviceBuffer<typeof Source>;
  readonly accelerations: DeviceBuffer<typeof vec3>;
  readonly strength: number;
}

type Trip = Readonly<Record<'gather' | 'scatter', Program>>;

/** A coordinate beyond this would not fit an f32. */
const FURTHEST = 1e38;

/** On a CPU, the sources are in tile order. */
export function onTiles(
  tiles: { records: TileBuffer<RecordSchema>; counts: TileBuffer<typeof i32>; forces: TileBuffer<LoadSchema> },
  flat: Flat,
): Trip {
  const { gather, push } = tileKernels(tiles.records.schema, tiles.forces.schema);
  const [count, all] = [tiles.counts.lengths.length, { ...tiles, ...flat }];
  return { gather: gather.over(count, all), scatter: push.over(count, all) };
}

export function onBodies(gpu: { bodies: DeviceBuffer<BodySchema>; rulers: Value<typeof Rulers> }, flat: Flat): Trip {
  const { gather, push } = bodyKernels(gpu.bodies.schema);
  const [count, all] = [gpu.bodies.length, { ...gpu, ...flat }];
  return { gather: gather.over(count, all), scatter: push.over(count, all) };
}

function firstOf(tile: number, counts: ReadonlyElements<ReadonlyElements<number>>): number {
  'use kernel';
  let first = 0;
  for (let before = 0; before < tile; before++) first += counts[before][0];
  return first;
}

const tileKernels = bySchemas((Record: RecordSchema, Load: LoadSchema) => {
  const Tile = { records: local(Record), counts: incoming(i32) };
  return {
    gather: vertex({ ...Tile, sources: scatter(Source), strength: f64 }, (tile, { records, counts, ...flat }) => {
      'use kernel';
      const first = firstOf(tile, counts);
      forLanes(counts[tile][0], (k) => {
        const source = flat.sources[first + k];
        const position = records[k].position.map((part) => lesser(greater(part, -FURTHEST), FURTHEST));
        source.coarse = position;
        source.fine = position.sub(source.coarse);
        source.mass = records[k].mass * flat.strength;
        source.index = first + k;
      });
    }),
    push: vertex({ ...Tile, forces: local(Load), accelerations: input(vec3) }, (tile, args) => {
      'use kernel';
      const { records, counts, forces, accelerations } = args;
      const first = firstOf(tile, counts);
      forLanes(counts[tile][0], (k) => {
        forces[k].force = forces[k].force.add(accelerations[first + k].mul(records[k].mass));
      });
    }),
  };
});

const bodyKernels = bySchemas((Body: BodySchema) => ({
  gather: kernel(
    { bodies: input(Body), rulers: Rulers, sources: output(Source), strength: real },
    (index, { bodies, rulers, sources, strength }) => {
      'use kernel';
      const { position, fields } = bodies[index];
      const coarse = vectorBy((axis) => ticksOf(position[axis]));
      const fine = vectorBy((axis) => ticksOf(plus(position[axis], fixedOf(-coarse[axis]))));
      // On an open axis a tick is a power of two, so these products are exact.
      const tick = vectorBy((axis) => rulers[axis].tick);
      sources[index] = { coarse: coarse.mul(tick), fine: fine.mul(tick), mass: fields.mass * strength, index };
    },
  ),
  push: kernel({ bodies: inOut(Body), accelerations: input(vec3) }, (k, { bodies, accelerations }) => {
    'use kernel';
    bodies[k].force = bodies[k].force.add(accelerations[k].mul(bodies[k].fields.mass));
  }),
}));
