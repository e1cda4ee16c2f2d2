/** What a scene lists under `forces`, and what each becomes once the particles are known. */

import type { Fields, Schema, StructSchema } from '../../data/schema.ts';
import type { Vec3 } from '../../data/vector.ts';
import type { PairCoefficients } from '../../formats/frame.ts';
import type { Program } from '../../program/program.ts';
import type { Setup } from '../engine/backend.ts';
import type { UnitSystem } from '../units.ts';
import type { Interaction } from './interaction.ts';

/** What a force may need to know of the particles. */
export interface Population {
  readonly typeCount: number;
  readonly units: UnitSystem;
  readonly pairCoefficients?: PairCoefficients;
}

export interface Force<P = object> {
  /** Change any of these between steps. It holds from the next step, and compiles nothing. */
  readonly parameters: P;
  /** @internal */
  bind(population: Population): BoundForce;
}

/** What a law gives for one pair. */
export interface PairResult {
  /** On `self`. */
  readonly force: Vec3;
  /** Of the whole pair. */
  readonly energy?: number;
  /** On `self`. */
  readonly torque?: Vec3;
  /** On `other`. A reciprocal law that gives `torque` gives this too. */
  readonly otherTorque?: Vec3;
}

/** What an external law gives for one particle. */
export interface ExternalResult {
  readonly force: Vec3;
  readonly energy?: number;
  readonly torque?: Vec3;
}

export interface BoundLaw<P = unknown> {
  /** What it adds to each particle. */
  readonly fields: Fields;
  readonly Parameters: Schema;
  /** The parameters as they are now. */
  values(): P;
}

export interface BoundPairForce extends BoundLaw {
  readonly kind: 'pair';
  /** It has this or `gap`. */
  readonly cutoff?: number;
  readonly gap?: number;
  readonly State?: StructSchema;
  readonly reciprocal: boolean;
  readonly law: (separation: Vec3, self: object, other: object, parameters: unknown, contact: object) => PairResult;
}

export interface BoundExternalForce extends BoundLaw {
  readonly kind: 'external';
  readonly law: (particle: object, parameters: unknown) => ExternalResult;
}

export type BoundForce = BoundPairForce | BoundExternalForce | SystemForce;

/** A force that depends on every position and mass at once, such as gravity. */
export interface SystemForce extends Pick<BoundLaw, 'values'> {
  readonly kind: 'system';
  load(setup: Pick<Setup, 'device' | 'system'>): Promise<Solver>;
}

export interface Solver {
  /** Copies the parameters as they are now, for the calls that follow. */
  hold(): void;
  /** Adds to the forces that a backend has just worked out. It takes what it needs of that backend's arguments. */
  addForces(common: object): Program;
  /** As of the last forces. */
  energy(): Promise<number>;
  dispose(): void;
}

export interface BoundWall {
  readonly contact: BoundPairForce;
  readonly Shape: Schema;
  /** It throws if the shape's fields have been spoilt. */
  readonly shape: () => object;
  readonly nears: Interaction['nears'];
  /** Its effects as the wall of this index, whose law has this key in a history. */
  readonly touching: (index: number, key: string) => Interaction['touch'];
}
