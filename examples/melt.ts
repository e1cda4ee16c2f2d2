// The Lennard-Jones melt: a hot crystal of 32,000 atoms turns liquid. Run it with `npx tilework run melt.ts`.
import { lattice, lennardJones, scene } from 'tilework/particles';

export default scene({
  particles: lattice({ kind: 'fcc', cells: 20, density: 0.8442 }),
  velocities: { temperature: 1.44, seed: 1 },
  forces: [lennardJones({ epsilon: 1, sigma: 1, cutoff: 2.5 })],
  timestep: 0.005,
  steps: 1000,
  reportEvery: 100,
});
