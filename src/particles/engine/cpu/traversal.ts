/** A *traversal* lists a tile's pairs and runs the laws over them: by clusters, or for grains by links. */

import type { Program } from '../../../program/program.ts';
import type { TileSet } from '../../../tiles/tile-set.ts';
import type { Histories } from '../backend.ts';
import type { Common } from './stepper.ts';

/** Each history, with the position of one of its grains. */
export interface FlatMemos extends Histories {
  readonly position: Float64Array;
}

export interface Traversal {
  /** Comes before a rebuild, and makes memos of the histories. */
  readonly pack: Program;
  /** Takes the memos to their tiles. */
  readonly carry: Program;
  /** Comes once the records are arranged. */
  readonly search: Program;
  /** Only a step `advances` the histories. */
  applyForces(advances: boolean): Program;
  measure(): Program;
  /** The memos as they were last packed, if any law has a state. */
  readonly readMemos?: () => Promise<FlatMemos>;
}

/** `carried` are the memos of the same particles from another set of tiles. */
export type Traverse = (tiles: TileSet, common: Common, carried?: FlatMemos) => Traversal;
