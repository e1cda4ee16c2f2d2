/** Seeded velocities. Each particle's are keyed by the seed and its id, so they do not depend on tiles or threads. */

import { forLanes } from '../../compiler/intrinsics.ts';
import { local, sum } from '../../data/access.ts';
import { f64, i32, struct, u32 } from '../../data/schema.ts';
import { vec3 } from '../../data/vector.ts';
import { randomNormal } from '../../math/random.ts';
import { vertex } from '../../program/kernel.ts';
import { WideVector } from '../../tiles/space.ts';
import type { TiledParticles } from './tiled-particles.ts';

const Motion = struct({ mass: f64, momentum: WideVector, kinetic: f64 });

/** Leaves no net momentum, and `kinetic` as the sum of m v². */
export async function drawVelocities(
  { tiles, records, counts }: TiledParticles,
  seed: number,
  kinetic: number,
): Promise<void> {
  const common = { records: local(records.schema), counts: local(i32) };
  const draw = vertex({ ...common, seed: u32, total: sum(Motion) }, (_, { records, counts, seed, total }) => {
    'use kernel';
    forLanes(counts[0], (k) => {
      const { id, mass } = records[k];
      let velocity = vec3(0, 0, 0);
      for (let draw = 0; draw < 3; draw++)
        velocity = vec3(velocity.y, velocity.z, randomNormal(seed, id, draw) / Math.sqrt(mass));
      records[k].velocity = velocity;
      total.add({ mass, momentum: velocity.mul(mass), kinetic: mass * velocity.lengthSquared() });
    });
  });
  const adjust = vertex({ ...common, drift: WideVector, scale: f64 }, (_, { records, counts, drift, scale }) => {
    'use kernel';
    forLanes(counts[0], (k) => {
      records[k].velocity = records[k].velocity.sub(drift).mul(scale);
    });
  });
  const total = tiles.shared(Motion, 1);
  await tiles.device.run(draw.over(tiles.count, { records, counts, seed, total }));
  const [drawn] = await total.read();
  const drift = drawn.momentum.div(drawn.mass);
  const scale = kinetic > 0 ? Math.sqrt(kinetic / (drawn.kinetic - drift.dot(drawn.momentum))) : 0;
  await tiles.device.run(adjust.over(tiles.count, { records, counts, drift, scale }));
}
