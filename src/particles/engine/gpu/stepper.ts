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
import { pairsRemember, remembers } from '../../forces/interaction.ts';
import type { Setup } from '../backend.ts';
import type { Bodies } from './bodies.ts';
import { type Buckets, bucketsFor, gridOf, SKIN } from './grid.ts';
import { integrating } from './integrate.ts';
import { BLOCK, Block, checkRoom, listing } from './lists.ts';
import { Totals, type Traversal, type Traverse } from './neighbours.ts';
import { Anchor, type Build, Counters, slotSchema } from './schemas.ts';
import { sorting, Ticket } from './sort.ts';

/** The lists take no more than this, nor more than one buffer can hold. */
const MOST_LIST_BYTES = 2 ** 30;

/** The lists are given this many times the room that they ask for. */
const GROWTH = 1.25;

export class Stepper {
  readonly buffers: ReturnType<typeof buffersFor>;
  readonly traversal: Traversal;
  private readonly pairs: boolean;
  private readonly setup: Setup;
  private readonly bodies: Bodies;
  private readonly buckets: Buckets;
  private readonly kernels: ReturnType<typeof kernelsFor>;
  private readonly scanCounts: Program;
  private readonly mostTiers: number;

  /** `own` makes a buffer that its owner will dispose of. */
  constructor(setup: Setup, bodies: Bodies, own: Allocate, traverse: Traverse) {
    const { device, system, interaction } = setup;
    this.setup = setup;
    this.bodies = bodies;
    this.buckets = bucketsFor(bodies.ranges, bodies.range, system.count);
    const { axes } = gridOf(bodies.ranges, bodies.range, this.buckets);
    this.pairs = bodies.range > 0;
    const resizable = interaction.gap > -Infinity && !pairsRemember(interaction);
    const build = {
      Body: bodies.buffer.schema,
      Slot: slotSchema(interaction),
      interaction,
      pairs: this.pairs,
      remembers: remembers(interaction),
      mirrored: system.mirrors !== undefined,
      hashed: this.buckets.hashed,
      // Radii can grow, and a box that is too small for a history is refused.
      small: AXES.some((axis) => axes[axis].images > 0 || (resizable && !bodies.ranges[axis].open)),
      tabled: layoutOf(interaction.Parameters, 'mixed').columns.some(({ width }) => width > 1),
    };
    this.kernels = kernelsFor(build);
    this.buffers = buffersFor(own, build, system.count, this.buckets);
    this.traversal = traverse(build, setup, () => this.all(), own);
    this.scanCounts = scan(this.buffers.counts, this.buffers.starts, { allocate: own });
    const { maxStorageBufferBindingSize = Infinity, maxBufferSize = Infinity } = device.gpuDevice?.limits ?? {};
    // A buffer opens with a few words of its own.
    this.mostTiers =
      Math.floor(Math.min(MOST_LIST_BYTES, maxStorageBufferBindingSize, maxBufferSize) / (4 * BLOCK)) - 1;
  }

  /** Sorts and lists particles that the host has moved. The second search has the true counts to go by. */
  rebuild(): Program {
    return sequence(...(this.pairs ? [this.sort(), this.list(), this.list()] : []), this.afterSearch());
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
      this.applyForces(false),
      this.integrate(false, false),
    );
  }

  /** The traversal tests each move as it goes, so what a solver adds to the forces needs another test. */
  applyForces(advances: boolean): Program {
    const added = this.setup.solvers.map((solver) => solver.addForces(this.all()));
    const tested = added.length > 0 ? [this.vet(advances ? 2 : 0)] : [];
    return sequence(this.traversal.applyForces(advances), ...added, ...tested);
  }

  vet(kicks = 1): Program {
    return this.kernels.vet.over(this.setup.system.count, { ...this.all(), kicks });
  }

  /** Closes the step that is open, if `closes`, and then takes `count` whole ones. */
  steps(closes: boolean, count: number): Program {
    if (count === 0) return this.integrate(closes, false);
    const rebuild = this.pairs
      ? when(this.buffers.stale, sequence(this.sort(), this.list(), this.afterSearch()))
      : sequence();
    const forces = sequence(rebuild, this.applyForces(true));
    return sequence(
      this.integrate(closes, true),
      repeat(count - 1, sequence(forces, this.integrate(true, true))),
      forces,
      this.integrate(true, false),
    );
  }

  private afterSearch(): Program {
    return this.traversal.afterSearch?.() ?? sequence();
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

  private all(): Common {
    return commonOf(this.setup, this.bodies, this.buffers, this.buckets);
  }
}

export type Common = ReturnType<typeof commonOf>;

/** Each kernel takes what it names. */
function commonOf(setup: Setup, bodies: Bodies, buffers: ReturnType<typeof buffersFor>, buckets: Buckets) {
  const { interaction, timestep, halfKick, longestStride } = setup;
  const { buffer, rulers, mirrors, ranges, range } = bodies;
  return {
    ...buffers,
    bodies: buffer,
    rulers,
    mirrors,
    grid: gridOf(ranges, range, buckets),
    room: buffers.lists.length / BLOCK,
    parameters: interaction.values(),
    cutoff: interaction.cutoff,
    // A GPU may have no infinities.
    gap: Math.max(interaction.gap, -1e37),
    skin: SKIN * range,
    timestep,
    halfKick,
    slowness: timestep / (0.999 * longestStride),
  };
}

export type Allocate = <S extends Schema>(schema: S, length: number) => DeviceBuffer<S>;

function kernelsFor(build: Build) {
  return { ...sorting(build), ...listing(build), ...integrating(build) };
}

function buffersFor(own: Allocate, { Body, Slot, interaction, pairs }: Build, count: number, buckets: Buckets) {
  const sorted = pairs ? count : 0;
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
