/** A *report* is what a run prints: its observations and then a summary, as a table for people or as JSON lines. */

import type { Device } from '../devices/device.ts';
import type { Observation } from '../particles/simulation.ts';
import { print } from './output.ts';

export interface Summary {
  readonly device: string;
  readonly threads: number;
  readonly ranks: number;
  readonly steps: number;
  readonly loopSeconds: number;
  readonly stateHash: string;
}

export interface Report {
  begin(device: Device, first: Observation): Promise<void>;
  observe(observation: Observation): Promise<void>;
  end(summary: Summary, count: number): Promise<void>;
}

export const JSON_LINES: Report = {
  begin: async () => {},
  observe: (observation) => print(JSON.stringify(observation)),
  end: (summary) => print(JSON.stringify({ summary })),
};

export const TABLE: Report = {
  async begin({ kind, threads, precision }, { count, pressure }) {
    await print(`${counted(count, 'particle')} on ${kind}, ${counted(threads, 'thread')}, ${precision} precision\n`);
    const headings = ['time', 'temperature', 'kinetic', 'potential', 'total'];
    await print(row('step', pressure === undefined ? headings : [...headings, 'pressure']));
  },
  observe({ step, time, temperature, kineticEnergy, potentialEnergy, pressure }) {
    const measured = [temperature, kineticEnergy, potentialEnergy, kineticEnergy + potentialEnergy, pressure];
    const cells = measured.filter((value) => value !== undefined).map(figure);
    return print(row(String(step), [String(Number(time.toPrecision(6))), ...cells]));
  },
  end({ steps, loopSeconds, stateHash }, count) {
    const rate = steps > 0 ? `, ${((count * steps) / loopSeconds / 1e6).toPrecision(3)} M particle-steps/s` : '';
    return print(`\n${counted(steps, 'step')} in ${loopSeconds.toFixed(2)} s${rate}\nstate hash ${stateHash}`);
  },
};

/** The widest row fills 80 columns. */
function row(step: string, cells: readonly string[]): string {
  return [step.padStart(8), ...cells.map((cell) => cell.padStart(11))].join(' ');
}

function figure(value: number): string {
  const size = Math.abs(value);
  return size === 0 || (size >= 0.01 && size < 1e7) ? value.toPrecision(7) : value.toExponential(4);
}

function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
