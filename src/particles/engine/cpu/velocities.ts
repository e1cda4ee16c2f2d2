/** Draws seeded velocities for tiled particles. */

import { forLanes } from '../../../compiler/intrinsics.ts';
import { local, sum } from '../../../data/access.ts';
import { f64, i32, struct, u32 } from '../../../data/schema.ts';
import { vertex } from '../../../program/kernel.ts';
import { WideVector } from '../../../tiles/space.ts';
import { adjustmentFor, drawVelocity, type Heat } from '../maxwell.ts';
import type { TiledParticles } from './tiled-particles.ts';

const Motion = struct({ mass: f64, momentum: WideVector, kinetic: f64 });

export async function drawVelocities({ tiles, records, counts }: TiledParticles, heat: Heat): Promise<void> {
  const common = { records: local(records.schema), counts: local(i32) };
  const draw = vertex({ ...common, seed: u32, total: sum(Motion) }, (_, { records, counts, seed, total }) => {
    'use kernel';
    forLanes(counts[0], (k) => {
      const { id, mass } = records[k];
      const velocity = drawVelocity(seed, id, mass);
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
  await tiles.device.run(draw.over(tiles.count, { records, counts, seed: heat.seed, total }));
  const [drawn] = await total.read();
  await tiles.device.run(adjust.over(tiles.count, { records, counts, ...adjustmentFor(heat, drawn) }));
}
