/**
 * The programs that move tiled particles. A step is two launches, one to integrate and one for the forces. Between
 * them comes a *rebuild*, whenever some particle has moved half the *skin* since the last: particles go to their
 * tiles, and halos and lists are made anew for the cutoff and the skin together, the *reach*.
 */

import { SortItem } from '../../../collections/sort.ts';
import { bool, i32, real } from '../../../data/schema.ts';
import { type Program, repeat, sequence, when } from '../../../program/program.ts';
import { createExchange } from '../../../tiles/exchange.ts';
import { createChannels } from '../../../tiles/halo.ts';
import { AXES, centreOf } from '../../../tiles/space.ts';
import type { Setup } from '../backend.ts';
import type { Kernels } from './kernels.ts';
import { type Build, TileState, Totals } from './schemas.ts';
import type { TiledParticles } from './tiled-particles.ts';
import type { FlatMemos, Traversal } from './traversal.ts';

/** In a tile with an edge of more cutoffs than this, narrow positions would cost the forces their fifth digit. */
const LONGEST_NARROW_EDGE = 20;

/** Space is split anew once a tile holds this many times the records that the fullest began with. */
const CROWDING = 3;

/** The arguments that do not depend on the traversal. Each kernel takes what it names. */
export type Common = ReturnType<typeof commonArguments>;

function commonArguments(particles: TiledParticles, setup: Setup, build: Build, step: number) {
  const { tiles, records, counts, forces, fullest, margins } = particles;
  const { system, timestep, halfKick, longestStride } = setup;
  const { space, regions } = tiles.partition;
  return {
    records,
    counts,
    forces,
    state: tiles.tables(
      TileState,
      regions.map((region) => [{ centre: centreOf(region), step, haloClusters: 0, travelled: 0 }]),
    ),
    stale: tiles.shared(bool, 1),
    totals: tiles.shared(Totals, 1),
    strideSquared: tiles.shared(real, 1),
    anchors: tiles.arrays(build.Slot.fields.position),
    ...createChannels(tiles),
    mailbox: tiles.arrays(build.Slot),
    reactions: tiles.arrays(build.Load),
    items: tiles.scratch(SortItem),
    spare: tiles.scratch(SortItem),
    bins: tiles.scratch(i32),
    sorted: tiles.scratch(build.Record),
    space,
    mirrors: system.mirrors ?? space,
    ...margins,
    reach: 2 * margins.widest,
    timestep,
    longestStride,
    openingKick: halfKick,
    mostRecords: CROWDING * Math.max(fullest, 1000),
  };
}

export class Stepper {
  /** A rebuild for particles that have no lists yet. */
  readonly list: Program;
  readonly rebuild: Program;
  readonly common: Common;
  readonly traversal: Traversal;
  private readonly applyForces: (advances: boolean) => Program;
  private readonly integrate: (closes: boolean, opens: boolean, closingKick?: number) => Program;

  constructor(particles: TiledParticles, setup: Setup, kernels: Kernels, step: number, memos?: FlatMemos) {
    const { tiles, records, counts } = particles;
    const wide = tiles.partition.regions.some(({ low, high }) =>
      AXES.some((axis) => high[axis] - low[axis] > LONGEST_NARROW_EDGE * setup.interaction.cutoff),
    );
    const { build, arrange, integrate, traverse } = kernels(wide);
    this.common = commonArguments(particles, setup, build, step);
    this.traversal = traverse(tiles, this.common, memos);
    const { pack, carry, search } = this.traversal;
    this.list = sequence(createExchange(tiles, records, counts), carry, arrange.over(tiles.count, this.common), search);
    this.rebuild = sequence(pack, this.list);
    this.applyForces = (advances) =>
      sequence(this.traversal.applyForces(advances), ...setup.solvers.map((solver) => solver.addForces(this.common)));
    this.integrate = (closes, opens, closingKick = setup.halfKick) =>
      integrate.over(tiles.count, { ...this.common, closes, opens, closingKick });
  }

  /** Works out the forces again, for particles that have not moved. */
  refresh(): Program {
    return sequence(this.integrate(false, false), this.applyForces(false), this.integrate(true, false, 0));
  }

  /** At least one whole step. */
  steps(count: number): Program {
    return sequence(this.integrate(false, true), this.resume(count));
  }

  /** The rest of a step that has opened, and then `count - 1` whole ones. */
  resume(count: number): Program {
    const forces = sequence(when(this.common.stale, this.rebuild), this.applyForces(true));
    return sequence(
      repeat(count - 1, sequence(forces, this.integrate(true, true))),
      forces,
      this.integrate(true, false),
    );
  }

  /** The last step that has opened. */
  async step(): Promise<number> {
    return (await this.common.state.tile(0).read())[0].step;
  }
}
