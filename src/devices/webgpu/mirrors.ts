/**
 * A *mirror* is a copy of one field in a `GPUBuffer` of its own, laid out as a renderer wants it: element by element,
 * where a store goes by column. It is made on demand, and refilled on the GPU whenever its store has changed.
 */

import { input, output } from '../../data/access.ts';
import { DeviceBuffer, type Store } from '../../data/buffer.ts';
import { columnsOf, type LayoutNode, layoutOf } from '../../data/layout.ts';
import { array, f32, i32, isClassSchema, type Schema, schemaName, u32 } from '../../data/schema.ts';
import { type Kernel, kernel } from '../../program/kernel.ts';
import type { Launch } from '../../program/launch.ts';
import type { Mirrors } from '../engine.ts';
import { allocationOf } from '../store.ts';
import { type Link, USAGE } from './link.ts';
import type { Runner } from './runner.ts';
import { BareSegment, privateBuffer } from './segments.ts';

interface Mirror {
  readonly segment: number;
  readonly node: LayoutNode;
  readonly target: DeviceBuffer;
  readonly fill: Launch;
}

const fillers = new WeakMap<LayoutNode, Kernel>();

export class GpuMirrors implements Mirrors {
  private readonly link: Link;
  private readonly runner: Runner;
  /** It keeps the stores from being collected, since a renderer may hold only their mirrors. */
  private readonly stores = new Map<Store, Mirror[]>();

  constructor(link: Link, runner: Runner) {
    this.link = link;
    this.runner = runner;
  }

  of(store: Store, segment: number, node: LayoutNode): { buffer: GPUBuffer; fresh: boolean } {
    const mirrors = this.stores.get(store) ?? [];
    const known = mirrors.find((mirror) => mirror.segment === segment && mirror.node === node);
    const mirror = known ?? this.create(store, segment, node);
    if (!known) this.stores.set(store, [...mirrors, mirror]);
    return { buffer: allocationOf<BareSegment>(mirror.target.store).buffer, fresh: !known };
  }

  async refresh(stores: readonly Store[]): Promise<void> {
    const fills = [...new Set(stores)].flatMap((store) => this.stores.get(store) ?? []).map(({ fill }) => fill);
    if (fills.length > 0) await this.runner.post(fills);
  }

  drop(store: Store): void {
    for (const { target } of this.stores.get(store) ?? []) target.dispose();
    this.stores.delete(store);
  }

  private create(store: Store, segment: number, node: LayoutNode): Mirror {
    const columns = columnsOf(node);
    if (node.kind !== 'scalar' && !(isClassSchema(node.schema) && columns.length <= 4)) {
      throw new TypeError(
        `a GPUBuffer holds numbers or vectors, not ${schemaName(node.schema)}: take one field, as in bodies.field('position').gpuBuffer()`,
      );
    }
    const { storage } = columns[0];
    const Element = array(
      storage === 'f32' ? f32 : storage === 'i32' ? i32 : u32,
      columns.length === 3 ? 4 : columns.length,
    );
    const from = new DeviceBuffer(store, segment, store.layout.root);
    const filler = fillers.get(node) ?? fillerOf(from.schema, Element, node);
    fillers.set(node, filler);
    const layout = layoutOf(Element, 'mixed');
    const target = privateBuffer(layout, new BareSegment(this.link, layout, [from.length], USAGE.vertex));
    return { segment, node, target, fill: filler.over(from.length, { from, target } as never) as Launch };
  }
}

function fillerOf(schema: Schema, Element: Schema, node: LayoutNode): Kernel {
  const paths = Object.freeze(columnsOf(node).map(({ path }) => Object.freeze([...path])));
  return kernel({ from: input(schema), target: output(Element) }, (i, { from, target }) => {
    'use kernel';
    paths.forEach((path, k) => {
      (target[i] as unknown[])[k] = path.reduce((part: unknown, name) => (part as never)[name], from[i]);
    });
  }) as Kernel;
}
