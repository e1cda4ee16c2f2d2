/** Runs the stepper's programs, and splits space anew when a tile gets crowded. One call at a time. */

import { KernelError } from '../../compiler/diagnostic.ts';
import type { TypedArray } from '../../data/layout.ts';
import type { Value } from '../../data/schema.ts';
import { type Program, sequence } from '../../program/program.ts';
import type { Region } from '../../tiles/space.ts';
import type { FlatFields } from '../system.ts';
import { CROWDED } from './arrange.ts';
import { type Kernels, kernelsFor } from './kernels.ts';
import type { Totals } from './pairs.ts';
import { type Dynamics, Stepper } from './stepper.ts';
import { type Placement, TiledParticles } from './tiled-particles.ts';
import { drawVelocities } from './velocities.ts';

/** The particles have done something that no simulation survives. */
export class SimulationError extends Error {
  override readonly name = 'SimulationError';
}

export class Engine {
  step = 0;
  private readonly placement: Placement;
  private readonly dynamics: Dynamics;
  private readonly kernels: Kernels;
  private particles: TiledParticles;
  private stepper: Stepper;
  /** The parameters that the forces were worked out with. Undefined when the particles have been changed since. */
  private forcesFor: string | undefined;
  /** What stopped a step half way. The particles can still be read. */
  private failure: unknown;

  constructor(placement: Placement, dynamics: Dynamics, particles: TiledParticles) {
    this.placement = placement;
    this.dynamics = dynamics;
    this.particles = particles;
    this.kernels = kernelsFor(placement.device.lanes, placement.Record, dynamics.interaction);
    this.stepper = new Stepper(particles, dynamics, this.kernels, 0);
  }

  /** `velocities.kinetic` is the sum of m v² to give the particles. */
  async start(velocities?: { seed: number; kinetic: number }): Promise<void> {
    const { stepper } = this;
    await this.placement.device.compile(sequence(stepper.steps(1), stepper.measure()));
    await this.run(stepper.rebuild);
    if (velocities) await drawVelocities(this.particles, velocities.seed, velocities.kinetic);
    await this.refresh();
  }

  async advance(count: number): Promise<void> {
    await this.refresh();
    if (count === 0) return;
    const last = this.step + count;
    let program = this.stepper.steps(count);
    try {
      while (!(await this.run(program))) {
        await this.splitAnew();
        program = sequence(this.stepper.rebuild, this.stepper.resume(last - this.step + 1));
      }
    } catch (error) {
      this.failure = error;
      throw error;
    }
    this.step = last;
  }

  async measure(): Promise<Value<typeof Totals>> {
    await this.refresh();
    await this.run(this.stepper.measure());
    return (await this.stepper.totals.read())[0];
  }

  async read(name: string, memory?: ArrayBuffer): Promise<TypedArray> {
    if (name === 'force' && !this.failure) await this.refresh();
    return this.particles.read(name, memory);
  }

  async write(name: string, values: ArrayLike<number>): Promise<void> {
    if (this.failure) throw this.failure;
    await this.particles.write(name, values);
    const { traits, externalTraits } = this.dynamics.interaction;
    if (name === 'position' || Object.hasOwn({ ...traits, ...externalTraits }, name)) this.forcesFor = undefined;
    while (name === 'position' && !(await this.run(this.stepper.rebuild))) await this.splitAnew();
  }

  tiles(): Region[] {
    return this.particles.tiles.partition.regions.map(({ low, high }) => ({ low, high }));
  }

  dispose(): void {
    this.particles.tiles.dispose();
  }

  private async refresh(): Promise<void> {
    if (this.failure) throw this.failure;
    const parameters = JSON.stringify(this.dynamics.interaction.values(), (_, value) =>
      // JSON has one spelling for both infinities.
      value === -Infinity ? String(value) : value,
    );
    if (parameters === this.forcesFor) return;
    this.forcesFor = undefined;
    await this.run(this.stepper.refresh());
    this.forcesFor = parameters;
  }

  /** False if a crowded tile stopped the program. */
  private async run(program: Program): Promise<boolean> {
    try {
      await this.placement.device.run(program);
      return true;
    } catch (error) {
      // An error in a user's law points at its line. One of the engine's own points at the particle.
      if (!(error instanceof KernelError) || !error.file.startsWith('tilework/src/particles/engine/')) throw error;
      if (error.reason === CROWDED) return false;
      const advice = error.reason.startsWith('step')
        ? '. Look for particles that overlap, or a timestep that is too long.'
        : '';
      throw new SimulationError(error.reason + advice);
    }
  }

  private async splitAnew(): Promise<void> {
    const fields: Record<string, FlatFields[string]> = {};
    for (const name of Object.keys(this.placement.Record.fields)) fields[name] = await this.particles.read(name);
    this.step = await this.stepper.step();
    const crowded = this.particles;
    this.particles = await TiledParticles.place(this.placement, fields);
    crowded.tiles.dispose();
    this.stepper = new Stepper(this.particles, this.dynamics, this.kernels, this.step);
  }
}
