// Soft balls in a bowl, with a jet in the middle. y is up.
import { random, vec3 } from 'tilework';
import { externalForce, pairForce, scene } from 'tilework/particles';

export const bowlRadius = 17;
const count = 4096;

const contact = pairForce({ cutoff: 1, reciprocal: true }, (separation, self, other) => {
  'use kernel';
  const normal = separation.normalize();
  const closing = other.velocity.sub(self.velocity).dot(normal);
  return { force: normal.mul(600 * (1 - separation.length()) + 3 * closing) };
});

const surroundings = externalForce({}, ({ position, velocity }) => {
  'use kernel';
  // Above its rim the bowl goes on as an unseen tube.
  const outwards = vec3(position.x, Math.min(position.y, 0), position.z);
  const wall = outwards.mul(-2000 * Math.max(0, 1 - (bowlRadius - 0.5) / Math.max(outwards.length(), 1)));
  const jet = position.y < -4 && position.x ** 2 + position.z ** 2 < 6 ? 36 : 0;
  return { force: wall.add(vec3(0, jet - 10, 0)).sub(velocity.mul(0.1)) };
});

// A cube of 16 balls a side, a little out of true.
const position = Array.from({ length: 3 * count }, (_, k) => {
  const along = (Math.floor(k / 3) >> (4 * (k % 3))) & 15;
  return 1.1 * (along - 7.5) + 0.1 * random(1, k, 0);
});

export default scene({ particles: { count, fields: { position } }, forces: [contact, surroundings], timestep: 0.008 });
