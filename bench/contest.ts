/**
 * A *contest* times *entrants* on the same work. They take turns, so that a slow spell of the machine falls on all
 * alike, and each keeps its best time. A *target* is a bound on a figure worked out from those times.
 */

/** Each function does the work once, and gives the seconds that it took. */
export type Entrants = Record<string, () => Promise<number>>;

/** An entrant that is not installed, and cannot be. It is skipped, where any other error fails the run. */
export class Unavailable extends Error {}

/** Prints each entrant's best time as `show` words it, and gives a way to look one up: NaN if there is none. */
export async function contest(
  title: string,
  entrants: Entrants,
  rounds: number,
  show = milliseconds,
): Promise<(name: string) => number> {
  console.log(`\n${title}`);
  const times = new Map(Object.keys(entrants).map((name) => [name, [] as number[]]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, taken] of times) {
      try {
        taken.push(await entrants[name]());
      } catch (error) {
        line(name, `${error instanceof Unavailable ? 'skipped' : 'FAILED'}: ${(error as Error).message}`);
        if (!(error instanceof Unavailable)) process.exitCode = 1;
        times.delete(name);
      }
    }
  }
  const best = (name: string): number => Math.min(...(times.get(name) ?? [NaN]));
  for (const [name, taken] of times) {
    const spread = Math.round(100 * (Math.max(...taken) / best(name) - 1));
    line(name, `${show(best(name))}${rounds > 1 ? `   slowest round +${spread}%` : ''}`);
  }
  return best;
}

/** Prints nothing for a figure whose entrant did not run. With no bound, the figure is only for information. */
export function target(
  label: string,
  value: number,
  unit: string,
  bound: { least?: number; most?: number } = {},
): void {
  if (Number.isNaN(value)) return;
  const { least, most } = bound;
  const wanted = least === undefined ? `at most ${most}` : `at least ${least}`;
  const met = value >= (least ?? -Infinity) && value <= (most ?? Infinity);
  const verdict = (least ?? most) === undefined ? '' : `   target ${wanted}: ${met ? 'met' : 'MISSED'}`;
  line(`> ${label}`, `${figure(value)} ${unit}${verdict}`);
}

export function figure(value: number): string {
  return value.toFixed(value < 100 ? 2 : 0).padStart(8);
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

function milliseconds(seconds: number): string {
  return `${figure(seconds * 1000)} ms`;
}

function line(label: string, text: string): void {
  console.log(`  ${label.padEnd(48)}${text}`);
}
