import { pairForce, scene } from 'tilework/particles';

const softRepulsion = pairForce(
  { cutoff: 1.5, parameters: { strength: 10 } },
  (separation, self, other, { strength }) => {
    'use kernel';
    const r = separation.length(); // separation is self's position minus other's
    const overlap = 1 - r / 1.5;
    return { force: separation.mul((strength * overlap) / r), energy: 0.75 * strength * overlap * overlap };
  },
);
softRepulsion.parameters.strength = 5;

export default scene({
  particles: { count: 2, fields: { position: [0, 0, 0, 1, 0, 0], mass: [1, 1] } },
  forces: [softRepulsion],
  timestep: 0.005,
  steps: 400,
});
