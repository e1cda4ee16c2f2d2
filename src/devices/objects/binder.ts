/**
 * To *bind* a launch is to bring its objects up to date on the device, to write their tags and addresses into its
 * arguments, and to pick the form of its kernel that has code for their classes. An engine then sees an ordinary
 * launch, whose last argument is the object heap.
 */

import { OBJECT_HEAP } from '../../compiler/syntax/lower.ts';
import { input, isTileMode } from '../../data/access.ts';
import type { Store } from '../../data/buffer.ts';
import type { Held, Objects } from '../../data/columns.ts';
import { type Column, type Layout, type LinkNode, layoutOf, type TypedArray } from '../../data/layout.ts';
import { Mix } from '../../data/mix.ts';
import { type TransferDevice, VirtualObject } from '../../data/objects.ts';
import { type Schema, u32 } from '../../data/schema.ts';
import type { Argument, KernelDefinition, Launch } from '../../program/launch.ts';
import { launchesOf, type Step } from '../../program/steps.ts';
import type { ObjectHeap } from './heap.ts';
import type { HeapState } from './transfer.ts';

/** For the objects of one segment of a buffer: the states that its links were last written with. */
const written = new WeakMap<Objects, Map<Held, HeapState>>();

const forms = new WeakMap<KernelDefinition, KernelDefinition[]>();

export function bindObjects(steps: Step[], device: TransferDevice, heap: ObjectHeap): Step[] {
  const launches = launchesOf(steps).filter(({ args }) => args.some(holdsObjects));
  if (launches.length === 0) return steps;
  const binder = new Binder(device);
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

/** It serves one run, and looks at each object and each buffer once. */
class Binder {
  private readonly device: TransferDevice;
  private readonly states = new Map<Held, HeapState>();
  private readonly mixes = new Map<Objects, Mix>();

  constructor(device: TransferDevice) {
    this.device = device;
  }

  bind(launch: Launch): Launch & { args: Argument[] } {
    const parameters = Object.values(launch.kernel.parameters);
    const mixes = launch.args.map(() => Mix.none);
    const args = launch.args.map((argument, position): Argument => {
      if (!holdsObjects(argument)) return argument;
      if (argument.kind === 'buffer') {
        const { store, mode } = argument;
        for (const segment of isTileMode(mode) ? store.lengths.keys() : [argument.segment])
          mixes[position] = mixes[position].join(this.bindSegment(store, segment));
        return argument;
      }
      const layout = layoutOf(parameters[position] as Schema, 'f64');
      const links = this.linksOf(layout, argument.objects);
      mixes[position] = this.mixOf(argument.objects);
      return { ...argument, columns: layout.columns.map((column, k) => links.get(column) ?? argument.columns[k]) };
    });
    return { ...launch, kernel: formOf(launch.kernel, mixes), args };
  }

  private bindSegment(store: Store, segment: number): Mix {
    const objects = store.objectsIn(segment);
    if (this.mixes.has(objects)) return this.mixOf(objects);
    const states = new Map<Held, HeapState>();
    const before = written.get(objects);
    let moved = !before;
    for (const link of objects.keys()) {
      for (const held of distinct(objects, link)) {
        const state = this.stateOf(held);
        states.set(held, state);
        moved ||= before?.get(held) !== state;
      }
    }
    // Only a lost device fails here, and the run says so.
    if (moved) store.write(segment, 0, this.linksOf(store.layout, objects)).catch(() => {});
    written.set(objects, states);
    return this.mixOf(objects);
  }

  private mixOf(objects: Objects): Mix {
    let all = this.mixes.get(objects);
    if (all) return all;
    all = Mix.none;
    for (const link of objects.keys()) {
      let mix = Mix.none;
      for (const held of distinct(objects, link)) mix = mix.join(this.stateOf(held).image.mix);
      all = all.join(link.at.path.reduceRight((inner, name) => inner.under(name), mix));
    }
    this.mixes.set(objects, all);
    return all;
  }

  private linksOf({ links }: Layout, objects: Objects): Map<Column, TypedArray> {
    const columns = new Map<Column, TypedArray>();
    for (const link of links) {
      const entries = objects.get(link) ?? [];
      const [tags, addresses] = [new Int32Array(entries.length), new Int32Array(entries.length)];
      entries.forEach((held, k) => {
        const { implementation, record } = this.stateOf(held);
        tags[k] = implementation.tag;
        addresses[k] = record.at;
      });
      columns.set(link.head, tags).set(link.at, addresses);
    }
    return columns;
  }

  private stateOf(held: Held): HeapState {
    const known = this.states.get(held);
    if (known) return known;
    const { device, state } = held instanceof VirtualObject ? held : held.prepareForExecution(this.device);
    if (device !== this.device) throw new Error('this program uses a virtual object of another device');
    if (!state.live) throw new Error('this program uses a virtual object whose cache has been reset');
    this.states.set(held, state as HeapState);
    return state as HeapState;
  }
}

/** A long buffer often holds few objects, so they are found once for each write and not for each run. */
const distinctObjects = new WeakMap<Objects, Map<LinkNode, Held[]>>();

function distinct(objects: Objects, link: LinkNode): Held[] {
  const byLink = distinctObjects.get(objects) ?? new Map<LinkNode, Held[]>();
  distinctObjects.set(objects, byLink);
  if (!byLink.has(link)) byLink.set(link, [...new Set(objects.get(link))].filter(Boolean));
  return byLink.get(link) as Held[];
}

/** A form with code for more classes serves too, so taking an object away compiles nothing. */
function formOf(kernel: KernelDefinition, mixes: readonly Mix[]): KernelDefinition {
  const known = forms.get(kernel) ?? [];
  forms.set(kernel, known);
  const serves = (form: KernelDefinition): boolean => !!form.mixes?.every((mix, k) => mix.join(mixes[k]) === mix);
  if (!known.some(serves))
    known.push({ ...kernel, parameters: { ...kernel.parameters, [OBJECT_HEAP]: input(u32) }, mixes });
  return known.find(serves) as KernelDefinition;
}
