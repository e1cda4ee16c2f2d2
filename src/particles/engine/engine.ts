/** What stepping means on every device: counting steps, keeping forces up to date, and staying stopped after a failure. */

import type { TypedArray } from '../../data/layout.ts';
import type { Solver } from '../forces/force.ts';
import type { Backend, Totals } from './backend.ts';
import type { HeldValues } from './held-values.ts';
import type { Heat } from './maxwell.ts';

export class Engine {
  step = 0;
  readonly backend: Backend;
  private readonly values: HeldValues;
  private readonly solvers: readonly Solver[];
  /** The parameters that the forces were worked out with. Undefined when the particles have been changed since. */
  private forcesFor: string | undefined;
  /** What stopped a step half way. The particles can still be read. */
  private failure: unknown;

  constructor(backend: Backend, values: HeldValues, solvers: readonly Solver[]) {
    this.backend = backend;
    this.values = values;
    this.solvers = solvers;
  }

  async start(heat?: Heat): Promise<void> {
    await this.backend.start(heat);
    await this.refresh();
  }

  async advance(count: number): Promise<void> {
    await this.refresh();
    if (count === 0) return;
    try {
      await this.backend.advance(this.step, count);
    } catch (error) {
      this.failure = error;
      throw error;
    }
    this.step += count;
    // A shape is not copied, so the last steps may have seen a change to it.
    if (this.values.text !== this.forcesFor) this.forcesFor = undefined;
  }

  async measure(): Promise<Totals> {
    await this.refresh();
    const totals = await this.backend.measure();
    const energies = await Promise.all(this.solvers.map((solver) => solver.energy()));
    return { ...totals, energy: energies.reduce((a, b) => a + b, totals.energy) };
  }

  async read(name: string, into: TypedArray): Promise<void> {
    if ((name === 'force' || name === 'torque') && !this.failure) await this.refresh();
    await this.backend.read(name, into);
  }

  async write(name: string, values: ArrayLike<number>): Promise<void> {
    if (this.failure) throw this.failure;
    const { traits, externalTraits } = this.values.interaction;
    if (name === 'position' || Object.hasOwn({ ...traits, ...externalTraits }, name)) this.forcesFor = undefined;
    if (name === 'mass' && this.solvers.length > 0) this.forcesFor = undefined;
    await this.backend.write(name, values);
  }

  dispose(): void {
    for (const part of [this.backend, ...this.solvers]) part.dispose();
  }

  private async refresh(): Promise<void> {
    if (this.failure) throw this.failure;
    this.values.update();
    for (const solver of this.solvers) solver.hold();
    const parameters = this.values.text;
    if (parameters === this.forcesFor) return;
    this.forcesFor = undefined;
    await this.backend.refresh();
    this.forcesFor = parameters;
  }
}
