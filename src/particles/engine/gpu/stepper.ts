/**
 * The programs that move the bodies. A step is two launches, one to integrate and one for the forces. Between them
 * comes a *rebuild*, whenever some particle has moved half the skin since the last. All of it runs on the GPU.
 */

import { scan } from '../../../collections/steps/scan.ts';
import type { DeviceBuffer } from '../../../data/buffer.ts';
import { layoutOf } from '../../../data/layout.ts';
import { i32, type Schema } from '../../../data/schema.ts';
import { type Program, repeat, sequence, when } from '../../../program/program.ts';
import { AXES } from '../../../tiles/space.ts';
import type { Setup } from '../backend.ts';
import type { Bodies } from './bodies.ts';
import { Totals, traversing } from './forces.ts';
import { type Buckets, bucketsFor, gridOf, SKIN } from './grid.ts';
import { integrating } from './integrate.ts';
import { BLOCK, Block, checkRoom, listing } from './lists.ts';
import { Anchor, type Build, Counters, slotSchema } from './schemas.ts';
import { sorting, Ticket } from './sort.ts';

/** The lists take no more than this, nor more than one buffer can hold. */
const MOST_LIST_BYTES = 2 ** 30;

/** The lists are given this many times the room that they ask for. */
const GROWTH = 1.25;

export class Stepper {
  readonly buffers: ReturnType<typeof buffersFor>;
  private readonly setup: Setup;
  private readonly bodies: Bodies;
  private readonly buckets: Buckets;
  private readonly kernels: ReturnType<typeof kernelsFor>;
  private readonly scanCounts: Program;
  private readonly mostTiers: number;

  /** `own` makes a buffer that its owner will dispose of. */
  constructor(setup: Setup, bodies: Bodies, own: Allocate) {
    const { device, system, interaction } = setup;
    this.setup = setup;
    this.bodies = bodies;
    this.buckets = bucketsFor(bodies.ranges, interaction.cutoff, system.count);
    const { axes } = gridOf(bodies.ranges, interaction.cutoff, this.buckets);
    const build = {
      Body: bodies.buffer.schema,
      Slot: slotSchema(interaction.traits),
      interaction,
      hashed: this.buckets.hashed,
      small: AXES.some((axis) => axes[axis].images > 0),
      tabled: layoutOf(interaction.Parameters, 'mixed').columns.some(({ width }) => width > 1),
    };
    this.kernels = kernelsFor(build);
    this.buffers = buffersFor(own, build, system.count, this.buckets);
    this.scanCounts = scan(this.buffers.counts, this.buffers.starts, { allocate: own });
    const { maxStorageBufferBindingSize = Infinity, maxBufferSize = Infinity } = device.gpuDevice?.limits ?? {};
    // A buffer opens with a few words of its own.
    this.mostTiers =
      Math.floor(Math.min(MOST_LIST_BYTES, maxStorageBufferBindingSize, maxBufferSize) / (4 * BLOCK)) - 1;
  }

  /** Sorts and lists particles that the host has moved. The second search has the true counts to go by. */
  rebuild(): Program {
    return this.setup.interaction.cutoff > 0 ? sequence(this.sort(), this.list(), this.list()) : sequence();
  }

  /** Lists the neighbours as they were at the last sort, so it may run at any time. */
  list(): Program {
    const [{ allot, search }, all] = [this.kernels, this.all()];
    return sequence(allot.over(all.blocks.length, all), search.over(all.bodies.length, all));
  }

  /** Stops the run if the lists could use more room, and can have it. */
  checkRoom(): Program {
    const { counters, room } = this.all();
    return room < this.mostTiers ? checkRoom.over(1, { counters, enough: room }) : sequence();
  }

  /** Gives the lists the room that they last asked for. They must be made again. */
  async growLists(own: Allocate): Promise<void> {
    const [{ demand }] = await this.buffers.counters.read();
    this.buffers.lists.dispose();
    this.buffers.lists = own(i32, BLOCK * Math.min(Math.ceil(GROWTH * demand), this.mostTiers));
  }

  /** Works out the forces again, for particles that have not moved. */
  refresh(): Program {
    return sequence(
      this.kernels.post.over(this.setup.system.count, this.all()),
      this.applyForces(0),
      this.integrate(false, false),
    );
  }

  vet(): Program {
    return this.kernels.vet.over(this.setup.system.count, { ...this.all(), kicks: 1 });
  }

  /** Closes the step that is open, if `closes`, and then takes `count` whole ones. */
  steps(closes: boolean, count: number): Program {
    if (count === 0) return this.integrate(closes, false);
    const rebuild =
      this.setup.interaction.cutoff > 0 ? when(this.buffers.stale, sequence(this.sort(), this.list())) : sequence();
    const forces = sequence(rebuild, this.applyForces(2));
    return sequence(
      this.integrate(closes, true),
      repeat(count - 1, sequence(forces, this.integrate(true, true))),
      forces,
      this.integrate(true, false),
    );
  }

  /** Fills `totals`. */
  measure(): Program {
    const { system, interaction } = this.setup;
    return this.kernels.measure.over(system.count, { ...this.all(), parameters: interaction.values() });
  }

  private sort(): Program {
    const [{ count, enrol, permute, settle }, all] = [this.kernels, this.all()];
    const bodies = all.bodies.length;
    return sequence(
      count.over(bodies, all),
      this.scanCounts,
      enrol.over(bodies, all),
      permute.over(bodies, all),
      settle.over(bodies, all),
    );
  }

  private integrate(closes: boolean, opens: boolean): Program {
    return this.kernels.integrate.over(this.setup.system.count, { ...this.all(), closes, opens });
  }

  private applyForces(kicks: number): Program {
    const { system, interaction } = this.setup;
    return this.kernels.apply.over(system.count, { ...this.all(), kicks, parameters: interaction.values() });
  }

  /** Each kernel takes what it names. */
  private all() {
    const { interaction, timestep, longestStride } = this.setup;
    const { buffer, rulers, ranges } = this.bodies;
    return {
      ...this.buffers,
      bodies: buffer,
      rulers,
      grid: gridOf(ranges, interaction.cutoff, this.buckets),
      room: this.buffers.lists.length / BLOCK,
      reach: (1 + SKIN) * interaction.cutoff,
      skin: SKIN * interaction.cutoff,
      timestep,
      slowness: timestep / (0.999 * longestStride),
    };
  }
}

export type Allocate = <S extends Schema>(schema: S, length: number) => DeviceBuffer<S>;

function kernelsFor(build: Build) {
  return { ...sorting(build), ...listing(build), ...traversing(build), ...integrating(build) };
}

function buffersFor(own: Allocate, { Body, Slot, interaction }: Build, count: number, buckets: Buckets) {
  const sorted = interaction.cutoff > 0 ? count : 0;
  return {
    slots: own(Slot, count),
    anchors: own(Anchor, sorted),
    sorted: own(Body, sorted),
    tickets: own(Ticket, sorted),
    members: own(i32, sorted),
    // One bucket more holds the end of the last.
    counts: own(i32, buckets.count + 1),
    starts: own(i32, buckets.count + 1),
    blocks: own(Block, Math.ceil(sorted / BLOCK)),
    lists: own(i32, 0),
    counters: own(Counters, 1),
    stale: own(i32, 1),
    stuck: own(i32, 1),
    totals: own(Totals, 1),
    tables: own(interaction.Parameters, 1),
  };
}
