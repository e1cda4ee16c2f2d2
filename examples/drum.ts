// Small and large beads tumble in a drum, in SI units. Watch it with `npx tilework view drum.ts`.
import { vec3 } from 'tilework';
import { CappedCylinder, Complement, Moving } from 'tilework/geometry';
import { fill, hertz, scene, uniformGravity, wall } from 'tilework/particles';

const barrel = new CappedCylinder({ start: vec3(0, -0.025, 0), end: vec3(0, 0.025, 0), radius: 0.1 });
const drum = new Moving({ shape: new Complement({ shape: barrel }), angularVelocity: vec3(0, 3, 0) });

const contact = hertz({ youngsModulus: 5e6, poissonsRatio: 0.3, restitution: 0.4, friction: 0.6 });

export default scene({
  particles: fill({
    min: vec3(-0.105, -0.03, -0.105),
    max: vec3(0.105, 0.03, 0.105),
    inside: barrel,
    radius: [0.0015, 0.003],
    density: 2500,
  }),
  units: 'si',
  forces: [contact, uniformGravity({ acceleration: vec3(0, 0, -9.81) })],
  walls: [wall({ shape: drum, contact })],
  timestep: 3e-5,
  steps: 50_000,
  reportEvery: 5000,
});
