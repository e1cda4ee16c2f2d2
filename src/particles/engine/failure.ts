/** How a step fails, in the same words on every device. */

import { KernelError } from '../../compiler/diagnostic.ts';
import type { Vec3 } from '../../data/vector.ts';
import type { Device } from '../../devices/device.ts';
import type { Program } from '../../program/program.ts';

/** The particles have done something that no simulation survives. */
export class SimulationError extends Error {
  override readonly name = 'SimulationError';
}

/** Throws unless a particle may take this stride in the step after `step`. */
export function requireSane(step: number, id: number, acceleration: Vec3, stride: Vec3, longest: number): void {
  'use kernel';
  if (stride.lengthSquared() <= longest ** 2) return;
  if (!(acceleration.lengthSquared() < Infinity))
    throw new Error(`step ${step}: the force on particle ${id} is not a finite number`);
  throw new Error(`step ${step}: particle ${id} is running away: it would move ${stride.length()} in the next step`);
}

export function requireFiniteTorque(step: number, id: number, torque: Vec3): void {
  'use kernel';
  if (!(torque.abs().sum() < Infinity))
    throw new Error(`step ${step}: the torque on particle ${id} is not a finite number`);
}

export function simulationError(reason: string): SimulationError {
  const advice = reason.startsWith('step') ? '. Look for particles that overlap, or a timestep that is too long.' : '';
  return new SimulationError(reason + advice);
}

/** A kernel of the engine's calls on the host by throwing one of `requests`. Gives the one that stopped the program. */
export async function runUntil(device: Device, program: Program, requests: string[]): Promise<string | undefined> {
  try {
    await device.run(program);
    return undefined;
  } catch (error) {
    // An error in a user's law points at its line. One of the engine's own points at the particle.
    if (!(error instanceof KernelError) || !error.file.startsWith('tilework/src/particles/engine/')) throw error;
    if (requests.includes(error.reason)) return error.reason;
    throw simulationError(error.reason);
  }
}
