import { fromFile, lennardJones, scene } from 'tilework/particles';

export default scene({
  particles: fromFile('liquid.data'),
  forces: [lennardJones({ epsilon: 1, sigma: 1, cutoff: 2.5 })],
  timestep: 0.005,
  steps: 1000,
  reportEvery: 100,
});
