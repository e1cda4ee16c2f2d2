// A user's own kernels and force. The same module runs in Node and in every kind of page.
import { createDevice, type DeviceOptions, f32, i32, inOut, input, kernel, output, sum } from 'tilework';
import { forLanes, local, reserve, vertex } from 'tilework/tiles';
import { createSimulation, lattice, pairForce, scene } from 'tilework/particles';

const FREQUENCY = 0.01;

const wave = kernel({ heights: output(f32), total: sum(f32) }, (i, { heights, total }) => {
  'use kernel';
  const height = 2 + Math.sin(FREQUENCY * i);
  heights[i] = height;
  total.add(height);
});

export const add = kernel({ values: inOut(i32), amount: i32 }, (i, { values, amount }) => {
  'use kernel';
  values[i] += amount;
});

export const extend = vertex({ values: local(i32), from: i32, to: i32 }, (tile, { values, from, to }) => {
  'use kernel';
  reserve(values, to);
  forLanes(to - from, (k) => {
    values[from + k] = tile + from + k;
  });
});

const shift = kernel({ from: input(f32), to: output(f32) }, (i, { from, to }) => {
  'use kernel';
  to[i] = from[i + 1];
});

export function softSpheres() {
  const repulsion = pairForce(
    { cutoff: 1.5, parameters: { strength: 10 } },
    (separation, _self, _other, { strength }) => {
      'use kernel';
      const r: number = separation.length();
      const overlap = 1 - r / 1.5;
      return { force: separation.mul((strength * overlap) / r), energy: 0.75 * strength * overlap * overlap };
    },
  );
  return scene({
    particles: lattice({ kind: 'fcc', cells: 10, density: 0.8442 }),
    velocities: { temperature: 1.44, seed: 1 },
    forces: [repulsion],
    timestep: 0.005,
    steps: 40,
  });
}

export async function results(options: DeviceOptions) {
  const device = await createDevice(options);
  const [heights, total] = [device.buffer(f32, 1000), device.buffer(f32, 1)];
  await device.run(wave.over(1000, { heights, total }));
  const failure = await device
    .run(shift.over(1000, { from: heights, to: device.buffer(f32, 1000) }))
    .catch((error) => error.message);
  const simulation = await createSimulation(softSpheres(), { device });
  await simulation.step(40);
  const found = {
    kind: device.kind,
    heights: [...(await heights.read())],
    total: (await total.read())[0],
    failure,
    observed: await simulation.observe(),
    hash: await simulation.stateHash(),
  };
  await device.dispose();
  return found;
}
