/**
 * The programs that move tiled particles. A step is two launches, one to integrate and one for the forces. Between
 * them comes a *rebuild*, whenever some particle has moved half the *skin* since the last: particles go to their
 * tiles, and halos and lists are made anew for the cutoff and the skin together, the *reach*.
 */

import { SortItem } from '../../../collections/sort.ts';
import type { DeviceBuffer, TileBuffer } from '../../../data/buffer.ts';
import { bool, i32, real, u16 } from '../../../data/schema.ts';
import { vec3 } from '../../../data/vector.ts';
import { type Program, repeat, sequence, when } from '../../../program/program.ts';
import { createExchange } from '../../../tiles/exchange.ts';
import { createChannels } from '../../../tiles/halo.ts';
import { AXES, centreOf } from '../../../tiles/space.ts';
import type { Interaction } from '../../forces/interaction.ts';
import type { Setup } from '../backend.ts';
import type { Kernels } from './kernels.ts';
import { Totals } from './pairs.ts';
import { ListEnds, TileState, workingSlotSchema } from './schemas.ts';
import { boundsSchema } from './search.ts';
import type { TiledParticles } from './tiled-particles.ts';

/** The margins of the outer and the inner lists, in cutoffs. A liquid rebuilds every 19 steps, and prunes every 6. */
const SKIN = 0.3;
const BUFFER = 0.1;

/** In a tile with an edge of more cutoffs than this, narrow positions would cost the forces their fifth digit. */
const LONGEST_NARROW_EDGE = 20;

/** Space is split anew once a tile holds this many times the records that the fullest began with. */
const CROWDING = 3;

export function reachOf({ cutoff }: Interaction): number {
  return (1 + SKIN) * cutoff;
}

export class Stepper {
  readonly rebuild: Program;
  readonly totals: DeviceBuffer<typeof Totals>;
  private readonly state: TileBuffer<typeof TileState>;
  private readonly stale: DeviceBuffer<typeof bool>;
  private readonly integrate: (closes: boolean, opens: boolean, closingKick?: number) => Program;
  private readonly applyForces: () => Program;
  /** Fills `totals`. */
  readonly measure: () => Program;

  constructor(
    { tiles, records, counts, forces, fullest }: TiledParticles,
    setup: Setup,
    kernels: Kernels,
    step: number,
  ) {
    const { interaction, timestep, halfKick, longestStride } = setup;
    const { cutoff } = interaction;
    const { count, partition } = tiles;
    const wide = partition.regions.some(({ low, high }) =>
      AXES.some((axis) => high[axis] - low[axis] > LONGEST_NARROW_EDGE * cutoff),
    );
    const { build, arrange, search, integrate, apply, measure } = kernels(wide);
    const Bounds = boundsSchema(build);

    this.state = tiles.tables(
      TileState,
      partition.regions.map((region) => [{ centre: centreOf(region), step, haloClusters: 0, travelled: 0 }]),
    );
    this.stale = tiles.shared(bool, 1);
    this.totals = tiles.shared(Totals, 1);
    // Each kernel takes what it names.
    const all = {
      records,
      counts,
      forces,
      state: this.state,
      stale: this.stale,
      totals: this.totals,
      strideSquared: tiles.shared(real, 1),
      anchors: tiles.arrays(build.Slot.fields.position),
      outer: tiles.arrays(u16),
      inner: tiles.arrays(u16),
      ends: tiles.arrays(ListEnds),
      ...createChannels(tiles),
      mailbox: tiles.arrays(build.Slot),
      reactions: tiles.arrays(vec3),
      items: tiles.scratch(SortItem),
      spare: tiles.scratch(SortItem),
      bins: tiles.scratch(i32),
      sorted: tiles.scratch(build.Record),
      slots: tiles.scratch(workingSlotSchema(build)),
      boxes: tiles.scratch(Bounds),
      groups: tiles.scratch(Bounds),
      marks: tiles.scratch(i32),
      nearGroups: tiles.scratch(i32),
      candidates: tiles.scratch(i32),
      space: partition.space,
      cutoff,
      reach: reachOf(interaction),
      skin: cutoff > 0 ? SKIN * cutoff : Infinity,
      buffer: BUFFER * cutoff,
      timestep,
      longestStride,
      openingKick: halfKick,
      mostRecords: CROWDING * Math.max(fullest, 1000),
    };
    this.rebuild = sequence(createExchange(tiles, records, counts), arrange.over(count, all), search.over(count, all));
    this.integrate = (closes, opens, closingKick = halfKick) =>
      integrate.over(count, { ...all, closes, opens, closingKick });
    this.applyForces = () => apply.over(count, { ...all, parameters: interaction.values() });
    this.measure = () => measure.over(count, { ...all, parameters: interaction.values() });
  }

  /** Works out the forces again, for particles that have not moved. */
  refresh(): Program {
    return sequence(this.integrate(false, false), this.applyForces(), this.integrate(true, false, 0));
  }

  /** At least one whole step. */
  steps(count: number): Program {
    return sequence(this.integrate(false, true), this.resume(count));
  }

  /** The rest of a step that has opened, and then `count - 1` whole ones. */
  resume(count: number): Program {
    const forces = sequence(when(this.stale, this.rebuild), this.applyForces());
    return sequence(
      repeat(count - 1, sequence(forces, this.integrate(true, true))),
      forces,
      this.integrate(true, false),
    );
  }

  /** The last step that has opened. */
  async step(): Promise<number> {
    return (await this.state.tile(0).read())[0].step;
  }
}
