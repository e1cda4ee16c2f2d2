/** A program flattens to *steps* with jumps, so that a run can be suspended at one of them and resumed. */

import type { BufferArgument, Launch } from './launch.ts';
import type { Flag, Program } from './program.ts';

/** Each device puts its own forms of launches and flags in the steps. */
export type Step<L = Launch, F = BufferArgument> =
  | { readonly kind: 'launch'; readonly launch: L }
  | { readonly kind: 'setCounter'; readonly count: number }
  /** Counts down the counter that the step before it set, or jumps if that has reached 0. */
  | { readonly kind: 'countDown'; readonly target: number }
  | { readonly kind: 'jumpUnless'; readonly flag: F; readonly target: number }
  | { readonly kind: 'jump'; readonly target: number };

/** How far a run has come. */
export interface Progress {
  at: number;
  /** By the index of their `countDown` step. */
  readonly counters: number[];
}

export function flatten(program: Program): Step[] {
  const steps: Step[] = [];
  const skipping = (build: () => void, jump: (target: number) => Step): void => {
    const at = steps.length++;
    build();
    steps[at] = jump(steps.length);
  };
  const unless = ({ store, segment }: Flag, build: () => void): void =>
    skipping(build, (target) => ({
      kind: 'jumpUnless',
      flag: { kind: 'buffer', mode: 'input', store, segment },
      target,
    }));
  const loopBody = (body: Program, target: number): void => {
    add(body);
    steps.push({ kind: 'jump', target });
  };
  const add = (part: Program): void => {
    const start = steps.length;
    if (part.kind === 'launch') steps.push({ kind: 'launch', launch: part });
    else if (part.kind === 'sequence') for (const inner of part.parts) add(inner);
    else if (part.kind === 'repeat') {
      steps.push({ kind: 'setCounter', count: part.count });
      skipping(
        () => loopBody(part.body, start + 1),
        (target) => ({ kind: 'countDown', target }),
      );
    } else if (part.kind === 'repeatWhile') {
      add(part.condition);
      unless(part.flag, () => loopBody(part.body, start));
    } else {
      let over = 0;
      unless(part.flag, () => {
        add(part.body);
        over = steps.length++;
      });
      add(part.otherwise);
      steps[over] = { kind: 'jump', target: steps.length };
    }
  };
  add(program);
  return steps;
}

/** Takes one step. It gives that step's launch, if it has one, for the caller to run before the next. */
export function advance<L, F>(
  steps: readonly Step<L, F>[],
  progress: Progress,
  isSet: (flag: F) => boolean,
): L | undefined {
  const { at, counters } = progress;
  const step = steps[progress.at++];
  if (step.kind === 'launch') return step.launch;
  if (step.kind === 'setCounter') counters[at + 1] = step.count;
  else if (step.kind === 'jump' || (step.kind === 'countDown' ? counters[at]-- <= 0 : !isSet(step.flag)))
    progress.at = step.target;
  return undefined;
}

export function launchesOf(steps: readonly Step[]): Launch[] {
  return [...new Set(steps.flatMap((step) => (step.kind === 'launch' ? [step.launch] : [])))];
}

/** Every buffer that the steps touch. */
export function buffersOf(steps: readonly Step[]): BufferArgument[] {
  const flags = steps.flatMap((step) => (step.kind === 'jumpUnless' ? [step.flag] : []));
  return [...flags, ...launchesOf(steps).flatMap(({ args }) => args.filter((arg) => arg.kind === 'buffer'))];
}
