/** The backend of the CPU devices. It runs the stepper's programs, and splits space anew when a tile gets crowded. */

import type { TypedArray } from '../../../data/layout.ts';
import { type Program, sequence } from '../../../program/program.ts';
import type { Region } from '../../../tiles/space.ts';
import { type FlatFields, widthOf } from '../../system.ts';
import type { Backend, Histories, Setup, Totals } from '../backend.ts';
import { runUntil } from '../failure.ts';
import type { Heat } from '../maxwell.ts';
import { CROWDED } from './arrange.ts';
import { type Kernels, kernelsFor } from './kernels.ts';
import { Stepper } from './stepper.ts';
import { TiledParticles } from './tiled-particles.ts';
import { drawVelocities } from './velocities.ts';

export class CpuBackend implements Backend {
  private readonly setup: Setup;
  private readonly kernels: Kernels;
  private particles: TiledParticles;
  private stepper: Stepper;

  private constructor(setup: Setup, kernels: Kernels, particles: TiledParticles) {
    this.setup = setup;
    this.particles = particles;
    this.kernels = kernels;
    this.stepper = new Stepper(particles, setup, this.kernels, 0);
  }

  static async place(setup: Setup, fields: FlatFields): Promise<CpuBackend> {
    return new CpuBackend(setup, await kernelsFor(setup), await TiledParticles.place(setup, fields));
  }

  async start(heat?: Heat): Promise<void> {
    const { stepper } = this;
    await this.setup.device.compile(sequence(stepper.steps(1), stepper.traversal.measure()));
    await this.run(stepper.list);
    if (heat) await drawVelocities(this.particles, heat);
  }

  async refresh(): Promise<void> {
    await this.run(this.stepper.refresh());
  }

  async advance(step: number, count: number): Promise<void> {
    let program = this.stepper.steps(count);
    while (!(await this.run(program))) {
      const opened = await this.splitAnew();
      program = sequence(this.stepper.list, this.stepper.resume(step + count - opened + 1));
    }
  }

  async measure(): Promise<Totals> {
    await this.run(this.stepper.traversal.measure());
    return (await this.stepper.common.totals.read())[0];
  }

  read(name: string, into: TypedArray): Promise<void> {
    return this.particles.read(name, into);
  }

  async write(name: string, values: ArrayLike<number>): Promise<void> {
    await this.particles.write(name, values);
    const resized = name === 'radius' && this.setup.interaction.spheres;
    if (name !== 'position' && !resized) return;
    // Which tiles are peers depends on the radii.
    if ((await this.run(this.stepper.rebuild)) && !resized) return;
    do await this.splitAnew();
    while (!(await this.run(this.stepper.list)));
  }

  async histories(): Promise<Histories | undefined> {
    const { pack, readMemos } = this.stepper.traversal;
    if (readMemos) await this.run(pack);
    return readMemos?.();
  }

  async tiles(): Promise<readonly Region[]> {
    return this.particles.tiles.partition.regions;
  }

  dispose(): void {
    this.particles.tiles.dispose();
  }

  /** False if a crowded tile stopped the program. */
  private async run(program: Program): Promise<boolean> {
    return !(await runUntil(this.setup.device, program, [CROWDED]));
  }

  /** Comes after a rebuild has packed the histories. Gives the last step that has opened. */
  private async splitAnew(): Promise<number> {
    const { setup, particles: crowded } = this;
    const fields: Record<string, Float64Array> = {};
    for (const [name, schema] of Object.entries(setup.Record.fields)) {
      fields[name] = new Float64Array(setup.system.count * widthOf(schema));
      await crowded.read(name, fields[name]);
    }
    const [step, memos] = [await this.stepper.step(), await this.stepper.traversal.readMemos?.()];
    this.particles = await TiledParticles.place(setup, fields);
    crowded.tiles.dispose();
    this.stepper = new Stepper(this.particles, setup, this.kernels, step, memos);
    return step;
  }
}
