/** A *backend* keeps particles on one sort of device and moves them. The engine makes one call of it at a time. */

import type { TypedArray } from '../../data/layout.ts';
import type { Device } from '../../devices/device.ts';
import type { Region } from '../../tiles/space.ts';
import type { Solver } from '../forces/force.ts';
import type { Interaction } from '../forces/interaction.ts';
import type { System } from '../system.ts';
import type { Heat } from './maxwell.ts';
import type { RecordSchema } from './record.ts';

export interface Setup {
  readonly device: Device;
  readonly system: System;
  readonly Record: RecordSchema;
  /** The default follows from the number of particles. */
  readonly tileCount?: number;
  readonly interaction: Interaction;
  readonly solvers: readonly Solver[];
  readonly timestep: number;
  /** The change in velocity that a unit of force over mass makes in half a step. */
  readonly halfKick: number;
  /** A particle that would move further in one step has run away. */
  readonly longestStride: number;
}

/** `kinetic` is the sum of m v², and `virial` that of separation · force over the pairs. */
export interface Totals {
  readonly kinetic: number;
  readonly energy: number;
  readonly virial: number;
  /** Of spheres: the sum of I ω². */
  readonly rotational?: number;
}

/** The histories that are not blank, in any order: flat arrays with a row for each. */
export interface Histories {
  /** The lower id of a pair, or the id of a particle at a wall. */
  readonly id: ArrayLike<number>;
  /** The higher id, or `~index` of the wall. */
  readonly partner: ArrayLike<number>;
  /** The wall's face, and 0 for a pair. */
  readonly face: ArrayLike<number>;
  /** Every number of `{ ...pairStates, ...wallStates }`. */
  readonly history: ArrayLike<number>;
}

export interface Backend {
  /** Compiles the kernels, lists the neighbours, and draws the velocities if `heat` is given. */
  start(heat?: Heat): Promise<void>;
  /** Works out the forces again, for particles that have not moved. No time elapses, and no history changes. */
  refresh(): Promise<void>;
  /** Takes at least one step, from `step`. The forces are up to date. */
  advance(step: number, count: number): Promise<void>;
  measure(): Promise<Totals>;
  /** A field of the record, `force`, `torque` or `tile`, in id order. A position may be any image of the particle's. */
  read(name: string, into: TypedArray): Promise<void>;
  write(name: string, values: ArrayLike<number>): Promise<void>;
  /** Undefined if no law has a state. */
  histories?(): Promise<Histories | undefined>;
  tiles(): Promise<readonly Region[]>;
  /** Only a GPU has this. It may be called at any time, and the next call of `publish` fills the buffer. */
  positionBuffer?(): GPUBuffer;
  publish?(): Promise<void>;
  dispose(): void;
}

/** Two particles may each cover half of a list's margin. The rest allows for rounding. */
export const SAFE_SHARE = 0.499;
