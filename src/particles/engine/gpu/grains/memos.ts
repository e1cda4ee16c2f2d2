/**
 * A *memo* is the history of one contact. Each grain has its own copy of each, on a *shelf* with room for all of its
 * neighbours and a few walls. Memos at even indices belong to even steps and the others to odd ones, so a step's forces
 * never write what they read, and can run again after the host has made more room.
 */

import { atomic, inOut, input, output } from '../../../../data/access.ts';
import type { DeviceBuffer } from '../../../../data/buffer.ts';
import { i32, struct } from '../../../../data/schema.ts';
import { kernel } from '../../../../program/kernel.ts';
import { type Program, sequence } from '../../../../program/program.ts';
import { type HistoryForm, historyForm } from '../../../forces/history.ts';
import { pairsRemember, statesOf } from '../../../forces/interaction.ts';
import { widthOf } from '../../../system.ts';
import type { Histories, Setup } from '../../backend.ts';
import { pickRows } from '../../rows.ts';
import type { Build } from '../schemas.ts';
import type { Allocate, Common } from '../stepper.ts';

const GROWTH = 1.25;

const clear = kernel({ demand: output(i32) }, (k, { demand }) => {
  'use kernel';
  demand[k] = 0;
});

export function memoSchema({ History }: HistoryForm) {
  /** `partner` is a grain's id, or `~index` of a wall. */
  return struct({ partner: i32, face: i32, history: History });
}

export class Memos {
  readonly form: HistoryForm;
  /** The first two stay blank, for a contact that is new. */
  buffer: DeviceBuffer<ReturnType<typeof memoSchema>>;
  private wallRoom: number;
  private readonly demand: DeviceBuffer<typeof i32>;
  private readonly kernels: ReturnType<typeof kernelsFor>;
  private readonly setup: Setup;
  private readonly common: () => Common;
  private readonly own: Allocate;

  constructor(build: Build, setup: Setup, common: () => Common, own: Allocate) {
    this.form = historyForm(statesOf(build.interaction));
    this.buffer = own(memoSchema(this.form), 2);
    this.wallRoom = Object.keys(build.interaction.wallStates).length > 0 ? 2 : 0;
    this.demand = own(i32, 1);
    this.kernels = kernelsFor(build, this.buffer.schema);
    this.setup = setup;
    this.common = common;
    this.own = own;
  }

  /** Gives each grain a shelf for its next memos. */
  allot(): Program {
    const [{ demand }, wallRoom, { bodies }] = [this, this.wallRoom, this.common()];
    return sequence(clear.over(1, { demand }), this.kernels.allot.over(bodies.length, { bodies, demand, wallRoom }));
  }

  /** If all the shelves fit, it was a grain at many walls that had no room. */
  async makeRoom(): Promise<void> {
    const [{ device }, { buffer: from }] = [this.setup, this];
    const length = 2 * ((await this.demand.read())[0] + 1);
    if (length <= from.length) {
      this.wallRoom *= 2;
      return device.run(this.allot());
    }
    this.buffer = this.own(from.schema, 2 * Math.ceil((GROWTH * length) / 2));
    await device.run(this.kernels.move.over(from.length, { from, to: this.buffer }));
    from.dispose();
  }

  async read(): Promise<Histories> {
    const [{ bodies, counters }, { buffer }] = [this.common(), this];
    const [[{ opened }], ids, kept, partners, faces, histories] = await Promise.all([
      counters.read(),
      bodies.field('fields').field('id').read(),
      bodies.field('kept').read(),
      buffer.field('partner').read(),
      buffer.field('face').read(),
      buffer.field('history').read(),
    ]);
    const [id, places]: number[][] = [[], []];
    for (const [k, own] of ids.entries()) {
      const [first, count] = kept.subarray(4 * k + 2 * (opened & 1));
      for (let place = first; place < first + 2 * count; place += 2) {
        if (partners[place] >= 0 && partners[place] < own) continue;
        id.push(own);
        places.push(place);
      }
    }
    const rows = Int32Array.from(places);
    const history = pickRows(histories, rows, widthOf(this.form.History));
    return { id, partner: pickRows(partners, rows, 1), face: pickRows(faces, rows, 1), history };
  }
}

function kernelsFor({ Body, interaction }: Build, Memo: ReturnType<typeof memoSchema>) {
  const paired = pairsRemember(interaction);
  return {
    allot: kernel({ bodies: inOut(Body), demand: atomic(i32), wallRoom: i32 }, (i, { bodies, demand, wallRoom }) => {
      'use kernel';
      const room = (paired ? bodies[i].neighbours : 0) + wallRoom;
      bodies[i].shelf = { first: (demand[0] += room) - room + 1, count: room };
    }),
    move: kernel({ from: input(Memo), to: output(Memo) }, (k, { from, to }) => {
      'use kernel';
      to[k] = from[k];
    }),
  };
}
