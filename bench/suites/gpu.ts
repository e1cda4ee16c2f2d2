/** The melt on a GPU, beside the CPU. WebGPU in software only shows that the suite runs, so it gets a small melt. */

import { createDevice } from 'tilework';
import { createSimulation, lattice, type Simulation } from 'tilework/particles';
import { contest, type Entrants, figure, target, timed } from '../contest.ts';
import { physics } from '../liquid.ts';
import { type Settings, THREADS } from '../settings.ts';

export async function gpuMelt({ gpu, rounds, quick }: Settings): Promise<void> {
  if (gpu === undefined) return;
  const real = !quick && !/in software|swiftshader|llvmpipe/i.test(gpu);
  const device = await createDevice({ kind: 'webgpu' });
  const cpu = await createDevice({ threads: THREADS });
  const particles = lattice({ kind: 'fcc', cells: real ? 63 : 10, density: 0.8442 });
  const onGpu = await createSimulation({ ...physics(), particles, velocities: { temperature: 1.44 } }, { device });
  await onGpu.step(real ? 2000 : 100);
  const onCpu = await createSimulation({ ...physics(), particles: await onGpu.frame() }, { device: cpu });
  const start = await energyOf(onCpu);
  const entrant = (simulation: Simulation, steps: number) => async (): Promise<number> => {
    const seconds = await timed(() => simulation.step(steps));
    const energy = await energyOf(simulation);
    if (!(Math.abs(energy - start) < 0.01)) throw new Error(`its energy is ${energy} an atom, from ${start}`);
    return seconds / steps;
  };
  const entrants: Entrants = { webgpu: entrant(onGpu, real ? 1000 : 50), [cpu.kind]: entrant(onCpu, 60) };
  const rate = (seconds: number): string => `${figure(onGpu.count / seconds / 1e6)} M atom-steps/s`;
  const best = await contest(`Melt on ${gpu}, ${onGpu.count.toLocaleString('en')} atoms`, entrants, rounds, rate);
  if (real) target(`webgpu / ${cpu.kind}`, best(cpu.kind) / best('webgpu'), 'x', { least: 50 });
  else console.log('  These figures say nothing about a hardware GPU.');
  await Promise.all([device.dispose(), cpu.dispose()]);
}

async function energyOf(simulation: Simulation): Promise<number> {
  const { kineticEnergy, potentialEnergy, count } = await simulation.observe();
  return (kineticEnergy + potentialEnergy) / count;
}
