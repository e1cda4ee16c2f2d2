// The melt, with Lennard-Jones as a user would write it.
import { pairForce, scene } from 'tilework/particles';
import { CUTOFF } from '../liquid.ts';
import melt from './melt.ts';

const force = pairForce(
  { cutoff: CUTOFF, parameters: { epsilon: 1, sigma: 1 }, reciprocal: true },
  (separation, _self, _other, { epsilon, sigma }) => {
    'use kernel';
    const r2 = separation.lengthSquared();
    const s6 = ((sigma * sigma) / r2) ** 3;
    return {
      force: separation.mul((24 * epsilon * (2 * s6 * s6 - s6)) / r2),
      energy: 4 * epsilon * (s6 * s6 - s6),
    };
  },
);

export default scene({ ...melt, forces: [force] });
