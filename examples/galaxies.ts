// Two galaxies pass each other, throw out tidal tails, and merge, as in Toomre and Toomre (1972).
// Watch it with `npx tilework view galaxies.ts`.
import { random, type Vec3, vec3 } from 'tilework';
import { gravity, plummer, scene } from 'tilework/particles';
import type { ViewOptions } from 'tilework/viewer';

const [bulgeCount, diskCount] = [3000, 12_000];
const [bulgeMass, diskMass] = [0.9, 0.1];
const [core, inner, outer] = [0.15, 0.35, 1.5];
const softening = 0.06;

const fields = { position: [] as number[], velocity: [] as number[], mass: [] as number[], type: [] as number[] };

/** A Plummer sphere, and a light disk of stars on circular orbits, which is tilted about the x axis. */
function addGalaxy(type: number, center: Vec3, velocity: Vec3, tilt: number): void {
  const bulge = plummer({ count: bulgeCount, mass: bulgeMass, radius: core, center, velocity, seed: type }).fields;
  fields.position.push(...bulge.position);
  fields.velocity.push(...bulge.velocity);
  fields.mass.push(...bulge.mass);
  fields.type.push(...Array<number>(bulgeCount).fill(3));
  const inDisk = (angle: number) =>
    vec3(Math.cos(angle), Math.sin(angle) * Math.cos(tilt), Math.sin(angle) * Math.sin(tilt));
  for (let star = 0; star < diskCount; star++) {
    const [share, angle] = [random(type + 2, star, 0), 2 * Math.PI * random(type + 2, star, 1)];
    const r = inner + (outer - inner) * share;
    const speed = r * Math.sqrt((bulgeMass + diskMass * share) / (r * r + core ** 2 + softening ** 2) ** 1.5);
    fields.position.push(...Object.values(center.add(inDisk(angle).mul(r))));
    fields.velocity.push(...Object.values(velocity.add(inDisk(angle + Math.PI / 2).mul(speed))));
    fields.mass.push(diskMass / diskCount);
    fields.type.push(type);
  }
}

// They turn in the sense of their orbit, which draws out the longest tails.
addGalaxy(1, vec3(-2.5, 0, 0), vec3(0.12, -0.22, 0), 0.2);
addGalaxy(2, vec3(2.5, 0, 0), vec3(-0.12, 0.22, 0), 0.7);

export default scene({
  particles: { count: fields.mass.length, fields },
  forces: [gravity({ G: 1, softening, theta: 0.7 })],
  timestep: 0.02,
  steps: 2000,
  reportEvery: 100,
});

export const view: ViewOptions = {
  title: 'Two galaxies',
  radius: 0.016,
  focus: { min: vec3(-4, -3, -1), max: vec3(4, 3, 1) },
  stepsPerSecond: 60,
  sliders: { G: { min: 0, max: 2 }, softening: { min: 0.03, max: 0.3 }, theta: { min: 0.2, max: 1 } },
};
