import { createDevice, real, vec3 } from 'tilework';
import { createSimulation, fromFile, lattice, lennardJones, pairForce, scene } from 'tilework/particles';
import { afterAll, expect, test } from 'vitest';
import { boxOf, plainLennardJones, twoParticles } from './samples.ts';

// All of these are refused before any kernel runs, so one device serves.
const device = await createDevice({ kind: 'js' });
afterAll(() => device.dispose());

const good = { particles: twoParticles(), forces: [plainLennardJones()], timestep: 0.005 };
const law = () => {
  'use kernel';
  return { force: vec3(0, 0, 0) };
};

const withScene = (changes: object) => () => scene({ ...good, ...changes });
const withFrame = (changes: object) => () =>
  createSimulation({ ...good, particles: { ...twoParticles(), ...changes } }, { device });
const withFields = (fields: object) => withFrame(twoParticles(fields));
const withLattice = (changes: object) => () => lattice({ kind: 'fcc', cells: 2, density: 1, ...changes });
const withForce = (changes: object) => () => pairForce({ cutoff: 1, ...changes }, law);
const withMixture =
  (options: object, notes = {}) =>
  () =>
    createSimulation(
      { ...good, particles: { ...twoParticles({ type: [1, 2] }), ...notes }, forces: [lennardJones(options)] },
      { device },
    );
const coefficients = (style: string, ...values: number[]) => ({
  pairCoefficients: { style, rows: [{ types: [1, 1], values }] },
});

test.each<[string, () => unknown]>([
  ["scene: there is no option 'timeStep'", withScene({ timestep: undefined, timeStep: 1 })],
  ['scene: timestep is missing', withScene({ timestep: undefined })],
  ['scene: timestep must be more than 0, not -1', withScene({ timestep: -1 })],
  ['scene: particles must be fromFile(...), lattice(...) or a frame, not "a.data"', withScene({ particles: 'a.data' })],
  ['scene: forces must be an array', withScene({ forces: plainLennardJones() })],
  ['scene: forces.0 must be a force, such as lennardJones(...)', withScene({ forces: [lennardJones] })],
  ['scene: velocities.temperature must not be negative', withScene({ velocities: { temperature: -1 } })],
  ['scene: velocities must be an object, not 1.44', withScene({ velocities: 1.44 })],
  ['scene: reportEvery must be a whole number from 1, not 0', withScene({ reportEvery: 0 })],
  ['scene: units must be ("lj" | "real" | "metal" | "si"), not "cgs"', withScene({ units: 'cgs' })],
  [
    'device must be what `await createDevice()` gives',
    () => createSimulation(good, { device: Promise.resolve(device) as never }),
  ],
  ['fromFile takes a path or a URL', () => fromFile(undefined as never)],
  ['test/particles/absent.data', () => createSimulation({ ...good, particles: fromFile('absent.data') }, { device })],

  ["a frame's count must be a whole number from 0, not undefined", withFrame({ count: undefined })],
  ["the field 'position' has 6 numbers, and 3 particles need 9", withFrame({ count: 3 })],
  ['the particles are in cgs units', withFrame({ units: 'cgs' })],
  ['the particles have no masses, and only lj units have a default, not metal', withFrame({ units: 'metal' })],
  ['a box must be { origin', withFrame({ box: [10, 10, 10] })],
  ['a box whose edges run along x, y and z', withFrame({ box: boxOf([5, 5, 0]) })],
  [
    'a box whose edges run along x, y and z',
    withFrame({
      box: {
        ...boxOf([5, 5, 5]),
        vectors: [
          [5, 0, 0],
          [1, 5, 0],
          [0, 0, 5],
        ],
      },
    }),
  ],
  ['is too small for the cutoff', withFrame({ box: boxOf([3e-9, 3e-9, 3e-9]) })],
  ["the particles have no field 'position'", withFields({ position: undefined })],
  [
    'the position of particle 2 must be a finite number, not NaN',
    withFields({ position: [0, 0, 0, 1, Number.NaN, 1] }),
  ],
  ["the field 'mass' must be a flat array of numbers, not 1", withFields({ mass: 1 })],
  ['the mass of particle 8 must be a finite number above 0, not 0', withFields({ mass: [1, 0], id: [9, 8] })],
  ['has fields.velocities, which nothing reads: give it as fields.velocity', withFields({ velocities: [] })],
  ['the frame has mass, which nothing reads: give it as fields.mass', withFrame({ mass: [2, 2] })],
  ['are not frames, and take no box', withFrame({ ...fromFile('absent.data'), box: boxOf([5, 5, 5]) })],
  [
    'scene: particles is missing',
    () => createSimulation({ ...good, particles: Promise.resolve() as never }, { device }),
  ],
  ['two particles have the id 3', withFields({ id: [3, 3] })],
  ['the type of row 0 must be a whole number from 1', withFields({ type: [0, 1] })],

  ['lattice: kind must be ("sc" | "bcc" | "fcc"), not "hcp"', withLattice({ kind: 'hcp' })],
  ['lattice: cells must be a whole number from 1', withLattice({ cells: [2, 2] })],
  ['lattice: give either density or spacing', withLattice({ spacing: 1 })],

  ['pairForce: cutoff must be a finite number', withForce({ cutoff: Infinity })],
  [
    'pairForce: parameters.name must be a number, a boolean, a vector or a table',
    withForce({ parameters: { name: 'x' } }),
  ],
  ['pairForce: fields.charge must be a schema', withForce({ fields: { charge: 1 } })],
  ["pairForce: every particle has the field 'mass' already", withForce({ fields: { mass: real } })],
  ["Start its body with 'use kernel'", () => pairForce({ cutoff: 1 }, (force) => ({ force }))],

  ['lennardJones: there is no cutoff for types 1 and 1', withMixture({ epsilon: 1, sigma: 1 })],
  ['lennardJones: sigma is missing', withMixture({ epsilon: 1, cutoff: 2 })],
  ['lennardJones: epsilon has 1 values, and there are 2 types', withMixture({ epsilon: [1], sigma: 1, cutoff: 2 })],
  ['lennardJones: there are no coefficients for type 1', withMixture({ cutoff: 2 })],
  ['lennardJones: there are no coefficients for type 2', withMixture({ cutoff: 2 }, coefficients('lj/cut', 1, 1))],
  ["the file's pair coefficients are for morse", withMixture({ cutoff: 2 }, coefficients('morse', 1, 1, 1))],
])('says: %s', async (message, attempt) => {
  await expect(async () => attempt()).rejects.toThrow(message);
});

test("refuses a change of parameters that would drop the file's cutoffs", async () => {
  const force = lennardJones({ cutoff: 2.5, shift: true });
  const particles = { ...twoParticles(), ...coefficients('lj/cut', 1, 1, 2) } as never;
  const simulation = await createSimulation({ ...good, particles, forces: [force] }, { device });
  Object.assign(force.parameters, { epsilon: 1, sigma: 1 });
  await expect(simulation.step()).rejects.toThrow('would change the cutoff of types 1 and 1 from 2 to 2.5');
});
