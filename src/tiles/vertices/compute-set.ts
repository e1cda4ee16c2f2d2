/** A *compute set* runs vertices side by side. It is checked when it is made, so that their order cannot matter. */

import { KernelError, locationOf } from '../../compiler/diagnostic.ts';
import { isTiled } from '../../data/access.ts';
import { type BufferArgument, declarationOf, isWritten } from '../../program/launch.ts';
import { type Program, sequence } from '../../program/program.ts';
import { dispatch } from './dispatch.ts';
import type { Placement } from './placement.ts';
import { placements } from './vertex.ts';

/** A launch holds the code of all its vertices, and has a seat for each on every tile. A larger set takes several. */
const MOST_IN_A_LAUNCH = 8;

/** What one vertex of a set does with one buffer. */
interface Use {
  /** Its place in the set, from 1. */
  readonly number: number;
  readonly placement: Placement;
  readonly name: string;
  readonly argument: BufferArgument;
  /** The tiles of a tile buffer that it touches, or the one segment of any other. */
  readonly segments: readonly number[];
}

/**
 * Runs these vertices side by side. It refuses a set in which one could write what another touches, or one reaches
 * into another tile.
 *
 * @example
 * computeSet(produce.over(tiles.only([0]), { items }), consume.over(tiles.only([1, 2]), { items }));
 */
export function computeSet(...vertices: readonly Program[]): Program {
  const members = vertices.map((vertex, k) => {
    const placement = placements.get(vertex);
    if (placement) return placement;
    throw new TypeError(
      `argument ${k + 1} of computeSet must be a vertex on its tiles, such as myVertex.over(tiles, { ... })`,
    );
  });
  const counts = new Set(members.map(({ launch }) => launch.size[1]));
  if (counts.size > 1)
    throw new RangeError(
      `the vertices of a compute set must be on the same tiles, not on ${[...counts].join(' and ')} of them`,
    );
  const uses = members.flatMap((placement, k) => usesOf(placement, k + 1));
  for (const use of uses) requireWithinTile(use);
  requireApart(uses);
  const launches = Array.from({ length: Math.ceil(members.length / MOST_IN_A_LAUNCH) }, (_, k) =>
    dispatch(members.slice(k * MOST_IN_A_LAUNCH, (k + 1) * MOST_IN_A_LAUNCH)),
  );
  return sequence(...launches);
}

function tilesOf({ chosen, launch }: Placement): readonly number[] {
  return chosen ?? [...Array(launch.size[1]).keys()];
}

/** Scratch is left out, since each thread has its own. */
function usesOf(placement: Placement, number: number): Use[] {
  const names = Object.keys(placement.vertex.parameters);
  return placement.launch.args.flatMap((argument, k) => {
    if (argument.kind !== 'buffer' || argument.mode === 'scratch') return [];
    const segments = isTiled(argument) ? tilesOf(placement) : [argument.segment];
    return [{ number, placement, name: names[k], argument, segments }];
  });
}

function requireWithinTile(use: Use): void {
  const { number, name, argument, placement } = use;
  const subject = `vertex ${number} of this compute set`;
  const copy = 'Bring the data to its own tile with copyBetweenTiles(...), and declare it as localInput(...).';
  if (argument.mode === 'incoming')
    refuse(use, `${subject} reaches into other tiles: '${name}' is declared as incoming(...)`, copy);
  if (isTiled(argument)) return;
  const tiles = tilesOf(placement);
  const stranger = argument.store.lengths.length > 1 ? tiles.find((tile) => tile !== argument.segment) : undefined;
  if (stranger !== undefined)
    refuse(
      use,
      `${subject} reaches into another tile: it runs on tile ${stranger}, and '${name}' lies on tile ${argument.segment}`,
      copy,
    );
  if (argument.mode === 'scatter' && tiles.length > 1) {
    refuse(
      use,
      `${subject} could write the same element of '${name}' from tiles ${tiles[0]} and ${tiles[1]}`,
      'Declare it as local(...) or atomic(...).',
    );
  }
}

/** Uses that can go together are all reads or all atomic, so it is enough to compare each with the first at its place. */
function requireApart(uses: readonly Use[]): void {
  const firsts = new Map<unknown, Use[]>();
  for (const use of uses) {
    const { store } = use.argument;
    const bySegment = firsts.get(store) ?? [];
    firsts.set(store, bySegment);
    for (const segment of use.segments) {
      bySegment[segment] ??= use;
      const first = bySegment[segment];
      const both = [first.argument, use.argument];
      if (first === use || !both.some(isWritten) || both.every((one) => declarationOf(one) === 'atomic')) continue;
      const action = both.every(isWritten) ? 'could both write' : 'could write and read';
      const tile = both.some(isTiled) || store.lengths.length > 1 ? ` on tile ${segment}` : '';
      refuse(
        use,
        `vertices ${first.number} and ${use.number} of this compute set ${action} the same memory${tile}: '${first.name}' and '${use.name}' are one buffer`,
        'Place them on different tiles with tiles.only(...), or run them in a sequence.',
      );
    }
  }
}

function refuse({ placement }: Use, reason: string, advice: string): never {
  throw new KernelError(locationOf(placement.vertex.kernel.capture), reason, advice);
}
