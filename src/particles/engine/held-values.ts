/** The user may change a parameter at any moment, and a run must not see that half way. So backends read a copy. */

import { fingerprintOf } from '../../data/image.ts';
import { isTarget } from '../../data/objects.ts';
import type { Interaction } from '../forces/interaction.ts';

type Values = ReturnType<Interaction['values']>;

export class HeldValues {
  /** Its `values` are the copy. */
  readonly interaction: Interaction;
  private readonly live: () => Values;
  private copy: Values;

  constructor(interaction: Interaction) {
    this.live = interaction.values;
    this.copy = copyOf(this.live()) as Values;
    this.interaction = { ...interaction, values: () => this.copy };
  }

  update(): void {
    this.copy = copyOf(this.live()) as Values;
  }

  /** Differs for different values. */
  get text(): string {
    return JSON.stringify(this.copy, (_, value) => {
      if (isTarget(value)) return fingerprintOf(value);
      // JSON has one spelling for both infinities.
      return value === -Infinity ? String(value) : value;
    });
  }
}

/** An object of an interface stays itself, since a device keeps its state by its identity. */
function copyOf(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || isTarget(value)) return value;
  if (ArrayBuffer.isView(value)) return (value as Float64Array).slice();
  if (Array.isArray(value)) return value.map(copyOf);
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, copyOf(part)]));
}
