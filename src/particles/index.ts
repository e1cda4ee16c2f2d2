/** `tilework/particles`: scenes, forces and simulations. */

export { createSimulation, type SimulationOptions } from './create-simulation.ts';
export { SimulationError } from './engine/engine.ts';
export type { Force, PairResult } from './forces/force.ts';
export { type LennardJonesParameters, lennardJones } from './forces/lennard-jones.ts';
export type { LennardJonesOptions, LennardJonesPair } from './forces/lennard-jones-table.ts';
export { type PairForceOptions, type PairLaw, type Parameter, type Particle, pairForce } from './forces/pair-force.ts';
export { fromFile } from './from-file.ts';
export { type LatticeOptions, lattice } from './lattice.ts';
export { type ParticleSource, type Scene, scene } from './scene.ts';
export type { Observation, Simulation } from './simulation.ts';
export type { Units } from './units.ts';
