/** An *instance* is one of the collections at one place in a schema, counted through a whole buffer or tile. */

import { type Capture, captureOf } from '../../capture/captured.ts';
import { locationOf } from '../../compiler/diagnostic.ts';
import { local, type Parameters, scatter } from '../../data/access.ts';
import { DeviceBuffer, TileBuffer } from '../../data/buffer.ts';
import type { LayoutNode, StructNode } from '../../data/layout.ts';
import { i32, type Schema, struct, type Value } from '../../data/schema.ts';
import { deviceOf } from '../../devices/device.ts';
import { type BufferArgument, createLaunch, type KernelDefinition, type Launch } from '../../program/launch.ts';

type Parts = Readonly<Record<string | number, unknown>> & { readonly length: number };
type Route = (part: unknown, instance: number) => unknown;

/** Works on one part of one collection. `args` has the launch's own arguments. */
export type PartKernel<Self, Args = object> = (self: Self, part: number, args: Args) => void;

/** On a CPU, a launch is cut into about this many runs. */
const RUNS = 64;

/** The instances in one argument of a user's kernel. Kernels over them name it as that one does, and blame that one. */
export class Instances {
  readonly buffer: DeviceBuffer;
  /** Undefined where each tile has its own. */
  readonly count: number | undefined;
  private readonly user: KernelDefinition;
  private readonly name: string;
  private readonly node: StructNode;

  constructor(user: KernelDefinition, name: string, { store, segment, mode, tiled }: BufferArgument, node: StructNode) {
    this.user = user;
    this.name = name;
    this.node = node;
    this.buffer = new DeviceBuffer(store, segment, store.layout.root);
    this.count = mode === 'atomic' && !tiled ? this.buffer.length * node.width : undefined;
  }

  /** Runs each part of each instance, or of the one numbered `only`. */
  launch<Self, Args>(
    run: PartKernel<Self, Args>,
    parts: number,
    { parameters = {}, args = {}, only }: { parameters?: Parameters; args?: object; only?: number } = {},
  ): Launch {
    const { buffer, count, name } = this;
    const kind = count === undefined ? 'tiles' : deviceOf(buffer).kind === 'webgpu' ? 'invocations' : 'runs';
    const kernel = this.kernelFor(kind, run, parts, parameters);
    const [first, end] = only === undefined ? [0, (count ?? 0) * parts] : [only * parts, (only + 1) * parts];
    const span = kind === 'runs' ? Math.max(Math.ceil((end - first) / RUNS), 16) : 1;
    const { store } = buffer;
    const given = {
      ...args,
      [name]: kind === 'tiles' ? new TileBuffer(store, 'tile') : buffer,
      [RANGE]: { first, end, span },
    };
    return createLaunch(kernel, kind === 'tiles' ? store.lengths.length : Math.ceil((end - first) / span), given);
  }

  private kernelFor<Self, Args>(
    kind: Kind,
    run: PartKernel<Self, Args>,
    parts: number,
    own: Parameters,
  ): KernelDefinition {
    const { user, name, node, buffer } = this;
    const key = [kind, name, ...node.path, buffer.store.layout.bytesPerElement].join(' ');
    const byRun = kernels.get(user) ?? new Map<unknown, Map<string, KernelDefinition>>();
    const made = byRun.get(run) ?? new Map<string, KernelDefinition>();
    kernels.set(user, byRun.set(run, made));
    const known = made.get(key);
    if (known) return known;
    const { width } = node;
    const reach = indexed(width, routeTo(node, buffer.store.layout.root, width));
    const body = (index: number, args: Parts): void => {
      'use kernel';
      const [elements, { first, end, span }] = [args[name] as Parts, args[RANGE] as Range];
      const from = kind === 'tiles' ? 0 : (first + index * span) | 0;
      const to = kind === 'tiles' ? (elements.length * width * parts) | 0 : Math.min(from + span, end);
      for (let instance = Math.floor(from / parts); ((instance * parts) | 0) < to; instance++) {
        const [self, start] = [reach(elements, instance) as Self, (instance * parts) | 0];
        for (let part = Math.max(from - start, 0); part < Math.min(to - start, parts); part++)
          run(self, part, args as Args);
      }
    };
    const access = (kind === 'tiles' ? local : scatter)(buffer.schema as Schema);
    const kernel: KernelDefinition = {
      launch: kind === 'invocations' ? 'element' : 'vertex',
      parameters: { ...own, [name]: access, [RANGE]: Range },
      capture: captureOf(body) as Capture,
      body,
      blame: locationOf(user.capture),
    };
    made.set(key, kernel);
    return kernel;
  }
}

type Kind = 'tiles' | 'runs' | 'invocations';

const RANGE = '(range)';
const Range = struct({ first: i32, end: i32, span: i32 });
type Range = Value<typeof Range>;

const kernels = new WeakMap<KernelDefinition, Map<unknown, Map<string, KernelDefinition>>>();

/** Gives a kernel function that finds one of the `count` instances under `node`. */
function routeTo(target: StructNode, node: LayoutNode, count: number): Route {
  if (node.kind === 'array') {
    const each = count / node.schema.length;
    return indexed(each, routeTo(target, node.element, each));
  }
  const { fields, path } = node as StructNode;
  const name = target.path[path.length];
  const rest = name === undefined ? undefined : routeTo(target, fields.get(name) as LayoutNode, count);
  return (part, instance) => {
    'use kernel';
    return rest ? rest((part as Parts)[name], instance) : part;
  };
}

function indexed(each: number, rest: Route): Route {
  return (entries, instance) => {
    'use kernel';
    const index = Math.floor(instance / each);
    return rest((entries as Parts)[index], (instance - index * each) | 0);
  };
}
