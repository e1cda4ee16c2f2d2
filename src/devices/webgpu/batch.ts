/**
 * A *batch* is a stretch of a program that the GPU runs with no word from the host. The host lays it out as if every
 * flag were true: both arms of a `when`, and some rounds of a `repeatWhile`. A *gate* then switches off, on the GPU,
 * what is not to run. A *halt* ends the batch early, if the program gets to it: there the host knew no more.
 */

import type { BufferArgument, Launch } from '../../program/launch.ts';
import { advance, type Progress, type Step } from '../../program/steps.ts';

export interface Gate {
  readonly kind: 'gate';
  /** The gate lets the program through if this is true. With none, it never does. */
  readonly flag?: BufferArgument;
  /** The step that the program otherwise jumps to, and its place among the items. */
  readonly target: number;
  until: number;
}

export type Item =
  | Gate
  /** `next` is where the program goes on if it stops here. */
  | { readonly kind: 'launch'; readonly launch: Launch; readonly gated: boolean; readonly next: Progress }
  | { readonly kind: 'halt'; readonly next: Progress; readonly loop?: number };

export interface Batch {
  readonly items: Item[];
  /** Where the program goes on if nothing stops the batch. */
  readonly next: Progress;
}

/** About 250 steps of the particle engine. The host takes some tens of milliseconds to encode as many. */
const MOST_STEPS = 4096;

/** The rounds of a `repeatWhile` that are laid out, until it proves to need more. */
const FIRST_ROUNDS = 8;

export class Planner {
  private readonly steps: readonly Step[];
  /** By the index of the loop's backward jump. */
  private readonly rounds: number[] = [];

  constructor(steps: readonly Step[]) {
    this.steps = steps;
  }

  /** `share` is the part of a batch's memory that a launch takes. */
  plan(start: Progress, share: (launch: Launch) => number): Batch {
    const { steps, rounds } = this;
    const progress = copyOf(start);
    const items: Item[] = [];
    const taken: number[] = [];
    let open: Gate[] = [];
    const gate = (target: number, flag?: BufferArgument): void => {
      items.push(open[open.push({ kind: 'gate', flag, target, until: 0 }) - 1]);
    };
    const arriveAt = (step: number): void => {
      progress.at = step;
      for (const gate of open) gate.until = items.length;
      open = open.filter(({ target }) => target !== step);
    };
    for (let filled = 0; progress.at < steps.length && filled < 1; filled += 1 / MOST_STEPS) {
      const { at } = progress;
      const step = steps[at];
      const launch = advance(steps, progress, () => true);
      if (launch) {
        items.push({ kind: 'launch', launch, gated: open.length > 0, next: copyOf(progress) });
        filled += share(launch);
      } else if (step.kind === 'jumpUnless') gate(step.target, step.flag);
      else if (step.kind === 'jump' && step.target > at) {
        if (step.target > at + 1) gate(step.target);
        progress.at = at + 1;
      } else if (step.kind === 'jump' && steps[step.target].kind !== 'countDown') {
        taken[at] = (taken[at] ?? 0) + 1;
        if (taken[at] % (rounds[at] ?? FIRST_ROUNDS) === 0) {
          items.push({ kind: 'halt', next: copyOf(progress), loop: at });
          progress.at = at + 1;
        }
      }
      arriveAt(progress.at);
    }
    // The batch ends behind gates. Which of these halts is reached tells the host which gate was shut.
    while (open.length > 0) {
      items.push({ kind: 'halt', next: copyOf(progress) });
      arriveAt(Math.min(...open.map(({ target }) => target)));
    }
    return { items, next: progress };
  }

  /** The loop had not ended after the rounds that were laid out. */
  lengthen(loop: number): void {
    this.rounds[loop] = 2 * (this.rounds[loop] ?? FIRST_ROUNDS);
  }
}

function copyOf({ at, counters }: Progress): Progress {
  return { at, counters: counters.slice() };
}
