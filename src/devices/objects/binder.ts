/**
 * To *bind* a launch is to bring its objects up to date on the device, to write their tags and addresses into its
 * arguments, and to pick the form of its kernel that has code for their classes. An engine then sees an ordinary
 * launch, whose last argument is the object heap.
 */

import { isTiled } from '../../data/access.ts';
import type { Store } from '../../data/buffer.ts';
import type { Held, Objects } from '../../data/columns.ts';
import { type Column, type LinkNode, layoutOf, type TypedArray } from '../../data/layout.ts';
import { Mix } from '../../data/mix.ts';
import { type TransferDevice, VirtualObject } from '../../data/objects.ts';
import type { Schema } from '../../data/schema.ts';
import type { Argument, Launch } from '../../program/launch.ts';
import { launchesOf, type Step } from '../../program/steps.ts';
import type { Forms } from './forms.ts';
import type { ObjectHeap } from './heap.ts';
import type { HeapState } from './transfer.ts';

export function bindObjects(steps: Step[], device: TransferDevice, heap: ObjectHeap, forms: Forms): Step[] {
  if (!steps.some((step) => step.kind === 'launch' && step.launch.args.some(holdsObjects))) return steps;
  const binder = new Binder(device, forms);
  const launches = launchesOf(steps).filter(({ args }) => args.some(holdsObjects));
  const bound = new Map(launches.map((launch) => [launch, binder.bind(launch)]));
  const heapArgument: Argument = { kind: 'buffer', mode: 'input', store: heap.flush(), segment: 0 };
  for (const { args } of bound.values()) args.push(heapArgument);
  return steps.map((step) =>
    step.kind === 'launch' ? { kind: 'launch', launch: bound.get(step.launch) ?? step.launch } : step,
  );
}

function holdsObjects(argument: Argument): boolean {
  return argument.kind === 'value' ? argument.objects.size > 0 : argument.store.layout.links.length > 0;
}

/** One link's objects, each listed once. A long buffer often holds few, and a run looks only at those. */
interface Roster {
  readonly link: LinkNode;
  readonly members: readonly Held[];
  /** What the members' states were at the last run. */
  states: readonly HeapState[];
}

/** A write to a buffer replaces its objects, so these never go stale. */
const rosters = new WeakMap<Objects, Roster[]>();

/** The objects of buffers whose columns point to the states in their rosters. */
const written = new WeakSet<Objects>();

/** It serves one run. */
class Binder {
  private readonly device: TransferDevice;
  private readonly forms: Forms;
  private readonly mixes = new Map<Objects, Mix>();

  constructor(device: TransferDevice, forms: Forms) {
    this.device = device;
    this.forms = forms;
  }

  bind(launch: Launch): Launch & { args: Argument[] } {
    const parameters = Object.values(launch.kernel.parameters);
    const mixes = launch.args.map(() => Mix.none);
    const args = launch.args.map((argument, position): Argument => {
      if (!holdsObjects(argument)) return argument;
      if (argument.kind === 'buffer') {
        const { store } = argument;
        for (const segment of isTiled(argument) ? store.lengths.keys() : [argument.segment])
          mixes[position] = mixes[position].join(this.bindSegment(store, segment));
        return argument;
      }
      mixes[position] = this.refresh(argument.objects);
      const links = linkColumns(argument.objects);
      const { columns } = layoutOf(parameters[position] as Schema, 'f64');
      return { ...argument, columns: columns.map((column, k) => links.get(column) ?? argument.columns[k]) };
    });
    return { ...launch, kernel: this.forms.of(launch.kernel, mixes), args };
  }

  private bindSegment(store: Store, segment: number): Mix {
    const objects = store.objectsIn(segment);
    const mix = this.refresh(objects);
    // Only a lost device fails here, and the run says so.
    if (!written.has(objects)) store.write(segment, 0, linkColumns(objects)).catch(() => {});
    written.add(objects);
    return mix;
  }

  /** Brings the objects' states up to date, and gives their mix. */
  private refresh(objects: Objects): Mix {
    let all = this.mixes.get(objects);
    if (all) return all;
    all = Mix.none;
    for (const roster of rostersOf(objects)) {
      const states = roster.members.map((held) => this.stateOf(held));
      if (states.some((state, k) => state !== roster.states[k])) written.delete(objects);
      roster.states = states;
      const mix = states.reduce((joined, { image }) => joined.join(image.mix), Mix.none);
      all = all.join(roster.link.at.path.reduceRight((inner, name) => inner.under(name), mix));
    }
    this.mixes.set(objects, all);
    return all;
  }

  private stateOf(held: Held): HeapState {
    const { device, state } = held instanceof VirtualObject ? held : held.prepareForExecution(this.device);
    if (device !== this.device) throw new Error('this program uses a virtual object of another device');
    if (!state.live) throw new Error('this program uses a virtual object whose cache has been reset');
    return state as HeapState;
  }
}

function rostersOf(objects: Objects): Roster[] {
  const found =
    rosters.get(objects) ??
    Array.from(objects, ([link, entries]) => ({ link, members: [...new Set(entries)].filter(Boolean), states: [] }));
  rosters.set(objects, found);
  return found;
}

/** An entry that has never been written keeps tag 0. */
function linkColumns(objects: Objects): Map<Column, TypedArray> {
  const columns = new Map<Column, TypedArray>();
  for (const { link, members, states } of rostersOf(objects)) {
    const byMember = new Map(members.map((held, k) => [held, states[k]]));
    const entries = objects.get(link) as Held[];
    columns.set(
      link.head,
      Int32Array.from(entries, (held) => byMember.get(held)?.implementation.tag ?? 0),
    );
    columns.set(
      link.at,
      Int32Array.from(entries, (held) => byMember.get(held)?.record.at ?? 0),
    );
  }
  return columns;
}
