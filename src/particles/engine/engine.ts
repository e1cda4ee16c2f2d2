/** What stepping means on every device: counting steps, keeping forces up to date, and staying stopped after a failure. */

import { fingerprintOf } from '../../data/image.ts';
import type { TypedArray } from '../../data/layout.ts';
import { isTarget } from '../../data/objects.ts';
import type { Interaction } from '../forces/interaction.ts';
import type { Backend, Totals } from './backend.ts';
import type { Heat } from './maxwell.ts';

export class Engine {
  step = 0;
  readonly backend: Backend;
  private readonly interaction: Interaction;
  /** The parameters that the forces were worked out with. Undefined when the particles have been changed since. */
  private forcesFor: string | undefined;
  /** What stopped a step half way. The particles can still be read. */
  private failure: unknown;

  constructor(backend: Backend, interaction: Interaction) {
    this.backend = backend;
    this.interaction = interaction;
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
  }

  async measure(): Promise<Totals> {
    await this.refresh();
    return this.backend.measure();
  }

  async read(name: string, into: TypedArray): Promise<void> {
    if ((name === 'force' || name === 'torque') && !this.failure) await this.refresh();
    await this.backend.read(name, into);
  }

  async write(name: string, values: ArrayLike<number>): Promise<void> {
    if (this.failure) throw this.failure;
    const { traits, externalTraits } = this.interaction;
    if (name === 'position' || Object.hasOwn({ ...traits, ...externalTraits }, name)) this.forcesFor = undefined;
    await this.backend.write(name, values);
  }

  private async refresh(): Promise<void> {
    if (this.failure) throw this.failure;
    const parameters = JSON.stringify(this.interaction.values(), (_, value) => {
      if (isTarget(value)) return fingerprintOf(value);
      // JSON has one spelling for both infinities.
      return value === -Infinity ? String(value) : value;
    });
    if (parameters === this.forcesFor) return;
    this.forcesFor = undefined;
    await this.backend.refresh();
    this.forcesFor = parameters;
  }
}
