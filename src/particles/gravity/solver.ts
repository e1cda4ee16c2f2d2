/** In each step, gravity gathers the particles into one flat list of sources, solves that, and scatters the forces. */

import { mostNodesFor } from '../../collections/octree/nodes.ts';
import { Workspace } from '../../collections/steps/workspace.ts';
import { input, output, scatter } from '../../data/access.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { i32, real } from '../../data/schema.ts';
import { vec3 } from '../../data/vector.ts';
import type { Device } from '../../devices/device.ts';
import { kernel } from '../../program/kernel.ts';
import { type Program, sequence } from '../../program/program.ts';
import type { Solver } from '../forces/force.ts';
import { onBodies, onTiles } from './backends.ts';
import type { GravityParameters } from './gravity.ts';
import { between, buildTree, Node, Source } from './moments.ts';
import { GROUP } from './opening.ts';
import { chooseScales, rescale, Scales, survey, Tally } from './scales.ts';
import { walksFor } from './walk.ts';

/** Up to this many bodies, a tree would cost more than it saves. */
const MOST_DIRECT = 512;

/** A tree of one leaf, which is always opened. */
const plantStump = kernel({ nodes: output(Node), total: i32 }, (k, { nodes, total }) => {
  'use kernel';
  const root = nodes[k];
  [root.from, root.to, root.down, root.skip, root.size] = [0, total, 0, 0, Infinity];
});

/**
 * Bodies at one point all take the acceleration of the first. Each group has an error of its own, which would part them
 * by a hair, and with no softening they would then fling each other away.
 */
const unite = kernel({ sources: input(Source), accelerations: scatter(vec3) }, (k, { sources, accelerations }) => {
  'use kernel';
  let [first, stride]: number[] = [k, 1];
  while (stride > 0) {
    const coincides =
      first >= stride &&
      between(sources[first - stride], sources[k])
        .abs()
        .sum() === 0;
    [first, stride] = coincides ? [first - stride, stride << 1] : [first, stride >> 1];
  }
  if (first < k) accelerations[sources[k].index] = accelerations[sources[first].index];
});

const walks = new WeakMap<Device, ReturnType<typeof walksFor>>();

export class GravitySolver implements Solver {
  private readonly values: () => GravityParameters;
  private readonly space: Workspace;
  private readonly buffers: ReturnType<typeof buffersFor>;
  private readonly walks: ReturnType<typeof walksFor>;
  private readonly tree: Program | undefined;
  private held: GravityParameters;

  private constructor(device: Device, total: number, values: () => GravityParameters) {
    this.values = values;
    this.held = values();
    // The lanes of the last group read past the last source.
    const sources = device.buffer(Source, GROUP * Math.ceil(total / GROUP));
    this.space = new Workspace('gravity', 'sources', sources, { count: total }, []);
    this.buffers = buffersFor(this.space, sources);
    this.tree = total > MOST_DIRECT ? buildTree(this.space, sources, this.buffers.nodes) : undefined;
    this.walks = walks.get(device) ?? walksFor(device);
    walks.set(device, this.walks);
  }

  /** It compiles both ways to solve, so that a change of theta compiles nothing. */
  static async create(device: Device, total: number, values: () => GravityParameters): Promise<GravitySolver> {
    const solver = new GravitySolver(device, total, values);
    const all = solver.all();
    await device.compile(sequence(solver.solve(true), solver.solve(false), solver.walks.weigh(all)));
    return solver;
  }

  hold(): void {
    this.held = this.values();
  }

  addForces(common: object): Program {
    const trip = (this.space.device.kind === 'webgpu' ? onBodies : onTiles)(common as never, this.all());
    return sequence(trip.gather, this.solve(this.held.theta === 0), trip.scatter);
  }

  async energy(): Promise<number> {
    const all = this.all();
    await this.space.device.run(this.walks.weigh(all));
    const [[binding], [{ length, mass }]] = await Promise.all([all.binding.read(), all.scales.read()]);
    // Each pair has been met twice.
    return (-all.sign * binding * 2 ** (2 * mass - length - 1)) / all.strength;
  }

  dispose(): void {
    this.buffers.sources.dispose();
    this.space.step().dispose();
  }

  /** From the sources, which it rescales and sorts, to the accelerations. */
  private solve(directly: boolean): Program {
    const all = this.all();
    const tree = directly ? undefined : this.tree;
    return sequence(
      survey.over(all.total, all),
      chooseScales.over(1, all),
      rescale.over(all.total, all),
      tree ?? plantStump.over(1, all),
      this.walks.accelerate(all),
      ...(tree ? [unite.over(all.total, all)] : []),
    );
  }

  /** Each kernel takes what it names. */
  private all() {
    const { G, softening, theta } = this.held;
    return { ...this.buffers, sign: Math.sign(G), strength: Math.abs(G) || 1, softening, theta };
  }
}

function buffersFor({ buffer, most: total }: Workspace, sources: DeviceBuffer<typeof Source>) {
  return {
    total,
    sources,
    nodes: buffer(Node, mostNodesFor(total)),
    accelerations: buffer(vec3, total),
    scales: buffer(Scales, 1),
    tally: buffer(Tally, 1),
    closest: buffer(i32, 1),
    heaviest: buffer(i32, 1),
    binding: buffer(real, 1),
  };
}
