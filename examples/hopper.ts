// Beads of 4 to 6 mm drain through a funnel, in SI units. Watch it with `npx tilework view hopper.ts`.
import { vec3 } from 'tilework';
import { CappedCylinder, Cone, Difference } from 'tilework/geometry';
import { fill, hertz, scene, uniformGravity, wall } from 'tilework/particles';

// A block with a conical hole, which is 36 mm wide at the bottom.
const hole = new Cone({ start: vec3(0, 0, -0.01), end: vec3(0, 0, 0.15), startRadius: 0.013, endRadius: 0.093 });
const block = new CappedCylinder({ start: vec3(0, 0, 0), end: vec3(0, 0, 0.14), radius: 0.096 });
const funnel = new Difference({ shape: block, minus: hole });

// Soft beads allow a long timestep, and flow much as hard ones do.
const contact = hertz({ youngsModulus: 5e6, poissonsRatio: 0.3, restitution: 0.4, friction: 0.4 });

export default scene({
  particles: fill({
    min: vec3(-0.1, -0.1, -0.06),
    max: vec3(0.1, 0.1, 0.2),
    inside: hole,
    outside: [funnel],
    radius: [0.002, 0.003],
    density: 2500,
  }),
  units: 'si',
  forces: [contact, uniformGravity({ acceleration: vec3(0, 0, -9.81) })],
  walls: [wall({ shape: funnel, contact })],
  // What falls out at the bottom comes in again at the top.
  sides: 'periodic',
  timestep: 4e-5,
  steps: 25_000,
  reportEvery: 2500,
});
