// Particle life: each of six species chases the next and follows the last, and striped worms appear.
// Watch it with `npx tilework view particle-life.ts`, and hold the mouse button to draw them in.
import { random, vec3 } from 'tilework';
import { externalForce, pairForce, scene } from 'tilework/particles';
import type { ViewOptions } from 'tilework/viewer';

const count = 50_000;
const [width, height] = [68, 52];

// How much the species of a row is drawn to that of a column. It is not symmetric, so the force is not reciprocal.
const attraction = [
  [1, 0.9, 0.4, 0, 0.2, 0.5],
  [0.5, 1, 0.9, 0.4, 0, 0.2],
  [0.2, 0.5, 1, 0.9, 0.4, 0],
  [0, 0.2, 0.5, 1, 0.9, 0.4],
  [0.4, 0, 0.2, 0.5, 1, 0.9],
  [0.9, 0.4, 0, 0.2, 0.5, 1],
];

const life = pairForce(
  { cutoff: 1, parameters: { strength: 3, core: 0.5, attraction } },
  (separation, self, other, { strength, core, attraction }) => {
    'use kernel';
    const r = Math.max(separation.length(), 1e-6);
    // All repel inside the core. Beyond it the pull rises to the table's value, and falls to 0 at the cutoff.
    const tent = 1 - Math.abs(2 * r - 1 - core) / (1 - core);
    const pull = r < core ? 6 * (r / core - 1) : attraction[self.type - 1][other.type - 1] * tent;
    return { force: separation.mul((-strength * pull) / r) };
  },
);

const drag = externalForce({ parameters: { drag: 15 } }, ({ velocity }, { drag }) => {
  'use kernel';
  return { force: velocity.mul(-drag) };
});

const attractor = externalForce(
  { parameters: { mousePull: 60, mouseReach: 7, mouse: vec3(0, 0, 0), held: false } },
  ({ position }, { mousePull, mouseReach, mouse, held }) => {
    'use kernel';
    const towards = mouse.sub(position).div(mouseReach);
    return { force: towards.mul(held ? mousePull * Math.exp(-towards.lengthSquared()) : 0) };
  },
);

export default scene({
  particles: {
    count,
    box: {
      origin: [0, 0, -0.5],
      vectors: [
        [width, 0, 0],
        [0, height, 0],
        [0, 0, 1],
      ],
      periodic: [true, true, false],
    },
    fields: {
      position: Float64Array.from({ length: 3 * count }, (_, k) => [width, height, 0][k % 3] * random(1, k, 0)),
      type: Int32Array.from({ length: count }, (_, k) => 1 + (k % attraction.length)),
    },
  },
  forces: [life, drag, attractor],
  timestep: 0.03,
  steps: 1000,
  reportEvery: 100,
});

export const view: ViewOptions = {
  title: 'Particle life',
  radius: 0.075,
  stepsPerSecond: 100,
  sliders: {
    core: { min: 0.4, max: 0.7 },
    attraction: { min: -1, max: 1 },
    drag: { min: 10, max: 40 },
    mouseReach: { min: 1, max: 21 },
    mouse: false,
    held: false,
  },
  onPointer(pointer) {
    attractor.parameters.held = pointer?.pressed ?? false;
    if (pointer) attractor.parameters.mouse = pointer.position;
  },
};
