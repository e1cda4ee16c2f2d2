/** A simulation as a reel. */

import type { TypedArray } from '../../data/layout.ts';
import type { Simulation } from '../../particles/simulation.ts';
import type { Reel } from './reel.ts';

export interface SimulationReel extends Reel {
  readonly simulation: Simulation;
}

/** With `start`, which makes another like the first, the reel owns its simulations. */
export async function simulationReel(first: Simulation, start?: () => Promise<Simulation>): Promise<SimulationReel> {
  let simulation = first;
  let index = (await first.observe()).step;
  const arrays = new Map<string, TypedArray>();
  const { kind, threads } = first.device;
  return {
    detail: kind === 'webgpu' || kind === 'js' ? kind : `${kind}, ${threads} thread${threads === 1 ? '' : 's'}`,
    unit: 'step',
    forces: first.forces,
    fields: Object.keys(first.fields),
    get simulation() {
      return simulation;
    },
    get index() {
      return index;
    },
    get count() {
      return simulation.count;
    },
    get box() {
      return simulation.box;
    },
    get setting() {
      const { device, time, walls } = simulation;
      return { device, time, walls: walls.map(({ shape }) => shape) };
    },
    async advance(count) {
      await simulation.step(count);
      index += count;
      // The js device works on this thread, and would otherwise never let an event in.
      if (kind === 'js') await new Promise((resume) => setTimeout(resume));
      return true;
    },
    async read(field) {
      const values = await simulation.read(field, arrays.get(field));
      arrays.set(field, values);
      return values;
    },
    tiles: () => simulation.tiles(),
    async observe() {
      const { step, temperature, kineticEnergy, potentialEnergy, pressure } = await simulation.observe();
      // Its owner may have stepped it too.
      index = step;
      const totalEnergy = kineticEnergy + potentialEnergy;
      const energies: Record<string, number> =
        potentialEnergy === 0 ? { kineticEnergy } : { potentialEnergy, totalEnergy };
      return { temperature, ...energies, ...(pressure !== undefined && { pressure }) };
    },
    restart:
      start &&
      (async () => {
        const spent = simulation;
        simulation = await start();
        index = 0;
        await spent.dispose();
      }),
    close: async () => start && simulation.dispose(),
  };
}
