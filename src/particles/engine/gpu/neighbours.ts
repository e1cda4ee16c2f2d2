/** How a particle meets its neighbours, whatever it does with them, and what a traversal gives the stepper. */

import { input, type KernelArguments } from '../../../data/access.ts';
import { i32, real, struct } from '../../../data/schema.ts';
import { type Vec3, vec3 } from '../../../data/vector.ts';
import type { Program } from '../../../program/program.ts';
import { ZERO } from '../../../tiles/space.ts';
import type { Histories, Setup } from '../backend.ts';
import { bucketOf, forCellsAround, Grid, sameCell, separationOf } from './grid.ts';
import { BLOCK, UNLISTED } from './lists.ts';
import { Rulers } from './ruler.ts';
import { Anchor, type Body, type Build } from './schemas.ts';
import type { Allocate, Common } from './stepper.ts';

export const Totals = struct({ kinetic: real, rotational: real, energy: real, virial: real });

export interface Traversal {
  /** A step's forces give two half kicks before the next drift. Those between steps give none, and change no history. */
  applyForces(advances: boolean): Program;
  /** Fills `totals`. */
  measure(): Program;
  /** Comes after each search. */
  afterSearch?(): Program;
  /** Answers a step whose forces had no room for their histories. Then those forces can run again. */
  makeRoom?(): Promise<void>;
  histories?(): Promise<Histories>;
}

/** `common` gives the stepper's arguments as they are now. */
export type Traverse = (build: Build, setup: Setup, common: () => Common, own: Allocate) => Traversal;

export function neighbourParameters({ Slot, interaction: { Parameters }, tabled }: Build) {
  return {
    slots: input(Slot),
    anchors: input(Anchor),
    starts: input(i32),
    lists: input(i32),
    grid: Grid,
    rulers: Rulers,
    parameters: tabled ? struct({}) : Parameters,
    tables: input(Parameters),
  };
}

export type Neighbourhood = KernelArguments<ReturnType<typeof neighbourParameters>>;

export function meeting({ pairs, hashed, small, tabled }: Build) {
  const parametersOf = ({ parameters, tables }: Neighbourhood): never => {
    'use kernel';
    return (tabled ? tables[0] : parameters) as never;
  };

  /**
   * `meet` gets a neighbour's slot, its separation, and how far that is from the nearest image's.
   * Listed and unlisted particles share one loop, and so one copy of the law, which rounds in one way.
   */
  const forNeighbours = (
    { slots, anchors, starts, lists, grid }: Neighbourhood,
    i: number,
    { first, neighbours }: Body,
    meet: (j: number, separation: Vec3, shift: Vec3) => void,
  ): void => {
    'use kernel';
    if (!pairs) return;
    const [place, listed] = [[...slots[i].place], first !== UNLISTED];
    const meetImages = (j: number): void => {
      const nearest = separationOf(place, slots[j].place, grid);
      if (!small) return meet(j, nearest, ZERO);
      const { x, y, z } = grid.axes;
      for (let c = -z.images; c <= z.images; c++) {
        for (let b = -y.images; b <= y.images; b++) {
          for (let a = -x.images; a <= x.images; a++) {
            const shift = vec3(a * x.span, b * y.span, c * z.span);
            if (j !== i || (a | b | c) !== 0) meet(j, nearest.add(shift), shift);
          }
        }
      }
    };
    forCellsAround({ ...anchors[i].cell }, grid, listed ? 1 : 3, (cell) => {
      const bucket = bucketOf(cell, grid);
      const from = listed ? first : starts[bucket];
      const count = listed ? neighbours : starts[bucket + 1] - from;
      const entry = (k: number): number => (listed && k < count ? lists[from + k * BLOCK] : from + k);
      // Each entry is fetched a turn early, so that the wait for it overlaps the wait for a slot.
      let next = entry(0);
      for (let k = 0; k < count; k++) {
        const j = next;
        next = entry(k + 1);
        if (listed || ((j !== i || small) && (!hashed || sameCell(anchors[j].cell, cell)))) meetImages(j);
      }
    });
  };
  return { parametersOf, forNeighbours };
}
