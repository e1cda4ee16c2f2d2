/** `tilework/particles`: scenes, forces and simulations. */

export type { Region } from '../tiles/space.ts';
export { createSimulation, type SimulationOptions } from './create-simulation.ts';
export { SimulationError } from './engine/failure.ts';
export { type FillOptions, fill } from './fill.ts';
export type { Contact, Recollection } from './forces/contact.ts';
export { type ExternalForceOptions, type ExternalLaw, externalForce } from './forces/external-force.ts';
export type { ExternalResult, Force, PairResult } from './forces/force.ts';
export { hertz, hooke } from './forces/granular.ts';
export type { HertzOptions, HookeOptions } from './forces/granular-options.ts';
export type { Parameter, Particle } from './forces/law.ts';
export { type LennardJonesParameters, lennardJones } from './forces/lennard-jones.ts';
export type { LennardJonesOptions, LennardJonesPair } from './forces/lennard-jones-table.ts';
export { type PairForceOptions, type PairLaw, pairForce } from './forces/pair-force.ts';
export { uniformGravity } from './forces/uniform-gravity.ts';
export { type Wall, type WallOptions, wall } from './forces/wall.ts';
export { fromFile } from './from-file.ts';
export { type GravityOptions, type GravityParameters, gravity } from './gravity/gravity.ts';
export { type PlummerOptions, plummer } from './gravity/plummer.ts';
export { type LatticeOptions, lattice } from './lattice.ts';
export { type ParticleSource, type Scene, scene } from './scene.ts';
export type { AxisSides, Sides } from './sides.ts';
export type { Observation, Simulation } from './simulation.ts';
export type { Units } from './units.ts';
