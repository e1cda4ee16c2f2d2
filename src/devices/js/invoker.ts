/** An *invoker* holds the arguments of one launch, as the kernel's function sees them, and calls that function. */

import { Shortage } from '../../compiler/intrinsics.ts';
import type { Binding } from '../../compiler/ir.ts';
import { OBJECT_HEAP } from '../../compiler/syntax/lower.ts';
import { isReduction, isTiled } from '../../data/access.ts';
import { createColumns } from '../../data/columns.ts';
import type { Precision } from '../../data/schema.ts';
import { type Argument, type BufferArgument, type Launch, tileOf } from '../../program/launch.ts';
import { allocationOf } from '../store.ts';
import { followerOf } from './objects.ts';
import type { HostSegments } from './segments.ts';
import { Total } from './total.ts';
import { accessorOf, arrayView, type Follow } from './views.ts';

/** A parameter whose array depends on the tile, and which `reserve` may grow. */
interface Growing {
  readonly name: string;
  readonly argument: BufferArgument;
}

/** Grows the array that a vertex ran short of, after which it must run again. */
export type Growth = () => void;

export class Invoker {
  readonly count: number;
  private readonly launch: Launch;
  private readonly body: (position: unknown, args: object) => void;
  private readonly args: Record<string, unknown> = {};
  private readonly totals: Total[] = [];
  private readonly growing: Growing[] = [];
  private readonly running = { index: 0 };
  private readonly follow: Follow | undefined;

  constructor(launch: Launch, bindings: readonly Binding[], precision: Precision) {
    this.launch = launch;
    this.body = launch.kernel.body as Invoker['body'];
    this.count = launch.size.reduce((a, b) => a * b);
    if (launch.kernel.mixes) {
      const [heap] = allocationOf<HostSegments>((launch.args.at(-1) as BufferArgument).store)
        .read(0)
        .values();
      this.follow = followerOf(heap, precision);
    }
    for (const binding of bindings)
      if (binding.name !== OBJECT_HEAP) this.args[binding.name] = this.bind(binding, launch.args[binding.position]);
  }

  /** Runs one invocation, or one tile. */
  invoke(index: number): Growth | undefined {
    const { body, launch } = this;
    this.running.index = index;
    if (launch.kernel.launch === 'vertex') return this.runTile(positionOf(index, launch.size));
    // A copy, since a kernel may assign to the object that it is given.
    body(positionOf(index, launch.size), { ...this.args });
    return undefined;
  }

  finish(): void {
    for (const total of this.totals) total.finish();
  }

  private get tile(): number {
    return tileOf(this.launch, this.running.index);
  }

  private runTile(position: unknown): Growth | undefined {
    const { body, growing, totals } = this;
    const before = totals.map(({ partials }) => partials);
    const segmentOf = ({ mode }: BufferArgument): number => (mode === 'scratch' ? 0 : this.tile);
    const views = growing.map(({ name, argument }) => this.viewOf(name, argument, segmentOf(argument)));
    try {
      body(position, { ...this.args, ...Object.fromEntries(growing.map(({ name }, k) => [name, views[k]])) });
      return undefined;
    } catch (error) {
      if (!(error instanceof Shortage)) throw error;
      const { argument } = growing[views.indexOf(error.array)];
      for (const [k, total] of totals.entries()) total.partials = before[k];
      return () => allocationOf<HostSegments>(argument.store).grow(segmentOf(argument), error.length);
    }
  }

  private bind({ name, layout }: Binding, argument: Argument): unknown {
    if (argument.kind === 'value') {
      const columns = createColumns(layout.root, 1);
      for (const [k, data] of [...columns.values()].entries()) data.set(argument.columns[k]);
      return accessorOf(layout.root, columns, { name, mode: 'value' }, this.follow).get(0);
    }
    const { mode, store, segment } = argument;
    if (isReduction(mode)) {
      const total = new Total(mode, store.layout, allocationOf<HostSegments>(store).read(segment));
      this.totals.push(total);
      return total.reduction;
    }
    if (mode === 'incoming') {
      const tiles: object[] = [];
      const get = (tile: number): object => (tiles[tile] ??= this.viewOf(name, argument, tile));
      return arrayView({ get, set() {} }, 0, store.lengths.length, { name });
    }
    if (!isTiled(argument)) return this.viewOf(name, argument, segment);
    this.growing.push({ name, argument });
    return undefined;
  }

  private viewOf(name: string, argument: BufferArgument, segment: number): object {
    const { mode, tiled, store } = argument;
    const columns = allocationOf<HostSegments>(store).read(segment);
    const owner = mode === 'output' || mode === 'inOut' ? this.running : undefined;
    const tile = mode === 'incoming' ? segment : isTiled(argument) ? this.tile : undefined;
    const element = accessorOf(store.layout.root, columns, { name, mode, tiled, tile }, this.follow);
    return arrayView(element, 0, store.lengths[segment], { name, owner, columns });
  }
}

function positionOf(index: number, size: readonly number[]): unknown {
  if (size.length === 1) return index;
  const x = index % size[0];
  const row = (index - x) / size[0];
  return size.length === 2 ? { x, y: row } : { x, y: row % size[1], z: Math.floor(row / size[1]) };
}
