/** Draws seeded velocities on the GPU. The host adjusts them, since it has f64 sums. */

import { nextTask } from '#threads';
import { input, output } from '../../../data/access.ts';
import { i32, u32 } from '../../../data/schema.ts';
import { vec3 } from '../../../data/vector.ts';
import { kernel } from '../../../program/kernel.ts';
import { AXES } from '../../../tiles/space.ts';
import type { Setup } from '../backend.ts';
import { adjustmentFor, drawVelocity, type Heat } from '../maxwell.ts';

const draw = kernel({ ids: input(i32), seed: u32, draws: output(vec3) }, (i, { ids, seed, draws }) => {
  'use kernel';
  draws[i] = drawVelocity(seed, ids[i], 1);
});

/** In id order, as `masses` are. */
export async function drawVelocities(
  { device, system }: Setup,
  masses: Float64Array,
  heat: Heat,
): Promise<Float64Array> {
  const [ids, draws] = [device.buffer(i32, system.ids), device.buffer(vec3, system.count)];
  const velocities = new Float64Array(3 * system.count);
  try {
    await device.run(draw.over(system.count, { ids, seed: heat.seed, draws }));
    await draws.read(velocities);
  } finally {
    for (const buffer of [ids, draws]) buffer.dispose();
  }
  const momentum: Parameters<typeof vec3> = [0, 0, 0];
  let kinetic = 0;
  for (let k = 0; k < velocities.length; k++) {
    const mass = masses[Math.floor(k / 3)];
    velocities[k] /= Math.sqrt(mass);
    momentum[k % 3] += mass * velocities[k];
    kinetic += mass * velocities[k] ** 2;
  }
  const mass = masses.reduce((a, b) => a + b, 0);
  const { drift, scale } = adjustmentFor(heat, { mass, momentum: vec3(...momentum), kinetic });
  const drifts = AXES.map((axis) => drift[axis]);
  for (let k = 0; k < velocities.length; k++) velocities[k] = (velocities[k] - drifts[k % 3]) * scale;
  await nextTask();
  return velocities;
}
