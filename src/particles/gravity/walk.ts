/**
 * The walk of Barnes and Hut (1986), with quadrupoles. A whole group takes one path through the tree, so no lane ever
 * waits for another, and every device sums the same terms.
 */

import { forLanes } from '../../compiler/intrinsics.ts';
import { type KernelArguments, type Parameters, scatter, sum } from '../../data/access.ts';
import { real } from '../../data/schema.ts';
import { type Vec3, vec3 } from '../../data/vector.ts';
import type { Device } from '../../devices/device.ts';
import { kernel, vertex } from '../../program/kernel.ts';
import type { HostArguments } from '../../program/launch.ts';
import type { Program } from '../../program/program.ts';
import { between, type Node, type Place, type Source } from './moments.ts';
import { dot, farFrom, GROUP, groupAt, LEAST_SQUARE, WALK, type Walk } from './opening.ts';

/** How one quantity is summed. `gap` runs from the body to the source, and `square` is its softened length squared. */
interface Field<T> {
  readonly zero: T;
  /** Whether a node may stand in for a body of the group itself. */
  readonly includesSelf: boolean;
  addBody(total: T, gap: Vec3, square: number, mass: number, isSelf: boolean): T;
  addNode(total: T, gap: Vec3, square: number, node: Node): T;
}

/** The node's tensor times `arm`. */
function turned({ diagonal, mixed }: Node, { x, y, z }: Vec3): Vec3 {
  'use kernel';
  return vec3(
    diagonal.x * x + mixed.z * y + mixed.y * z,
    mixed.z * x + diagonal.y * y + mixed.x * z,
    mixed.y * x + mixed.x * y + diagonal.z * z,
  );
}

const ACCELERATION: Field<Vec3> = Object.freeze({
  zero: vec3(0, 0, 0),
  includesSelf: true,
  addBody(total: Vec3, gap: Vec3, square: number, mass: number): Vec3 {
    'use kernel';
    const pull = mass / (square * Math.sqrt(square));
    return total.combine(gap, (sum, part) => sum + part * pull);
  },
  addNode(total: Vec3, gap: Vec3, square: number, node: Node): Vec3 {
    'use kernel';
    const inverse = 1 / square;
    const arm = gap.mul(inverse);
    const turn = turned(node, arm);
    const mass = node.mass - 0.5 * node.diagonal.sum() * inverse + 2.5 * dot(arm, turn);
    const pull = inverse * Math.sqrt(inverse);
    return total.combine(
      gap.combine(turn, (part, back) => part * mass - back),
      (sum, part) => sum + part * pull,
    );
  },
});

/** The depth of the potential. With no softening, bodies at one point leave each other out, as they do not pull. */
const POTENTIAL: Field<number> = Object.freeze({
  zero: 0,
  includesSelf: false,
  addBody(total: number, _: Vec3, square: number, mass: number, isSelf: boolean): number {
    'use kernel';
    return isSelf || square <= LEAST_SQUARE ? total : total + mass / Math.sqrt(square);
  },
  addNode(total: number, gap: Vec3, square: number, node: Node): number {
    'use kernel';
    const inverse = 1 / square;
    const arm = gap.mul(inverse);
    const mass = node.mass - (node.diagonal.sum() / 6) * inverse + 0.5 * dot(arm, turned(node, arm));
    return square <= LEAST_SQUARE ? total : total + mass * Math.sqrt(inverse);
  },
});

/** The field at each of the `bodies`, which belong to the group that starts at `first`. */
function fieldAt<T>(field: Field<T>, bodies: readonly number[], first: number, walk: Walk): T[] {
  'use kernel';
  const { sources, nodes } = walk;
  const group = groupAt(first, walk);
  const isFar = farFrom(group, walk);
  const places = bodies.map((body) => ({ ...sources[body] }));
  const totals = bodies.map(() => field.zero);
  const meet = (source: Place, add: (total: T, gap: Vec3, square: number, body: number) => T): void =>
    places.forEach((place, k) => {
      const gap = between(source, place);
      totals[k] = add(totals[k], gap, dot(gap, gap, group.softening), bodies[k]);
    });
  let at = 0;
  do {
    const node = nodes[at];
    if (isFar(node) && (field.includesSelf || node.to <= first || node.from >= group.end)) {
      meet(node, (total, gap, square) => field.addNode(total, gap, square, node));
      at = node.skip;
    } else if (node.down !== 0) at = node.down;
    else {
      for (let k = node.from; k < node.to; k++)
        meet(sources[k], (total, gap, square, body) => field.addBody(total, gap, square, sources[k].mass, body === k));
      at = node.skip;
    }
  } while (at !== 0);
  return totals;
}

/** A GPU gives each body an invocation. A CPU gives each group to a thread, and several of its bodies to each lane. */
function walking<T, const P extends Parameters>(
  { kind, lanes }: Device,
  field: Field<T>,
  more: P,
  finish: (source: Source, total: T, args: KernelArguments<P> & Walk) => void,
): (args: HostArguments<P> & HostArguments<typeof WALK>) => Program {
  const parameters: typeof WALK = { ...WALK, ...more };
  const visit = (bodies: readonly number[], first: number, args: Walk): void => {
    'use kernel';
    fieldAt(field, bodies, first, args).forEach((total, k) => {
      if (bodies[k] < args.total) finish(args.sources[bodies[k]], total, args as never);
    });
  };
  const byBody = kernel(parameters, (body, args) => {
    'use kernel';
    visit([body], body & -GROUP, args);
  });
  const byGroup = vertex(parameters, (group, args) => {
    'use kernel';
    forLanes(lanes, (lane) => {
      const bodies = Array.from({ length: GROUP / lanes }, (_, k) => GROUP * group + k * lanes + lane);
      visit(bodies, GROUP * group, args);
    });
  });
  return (args) =>
    kind === 'webgpu' ? byBody.over(args.total, args) : byGroup.over(Math.ceil(args.total / GROUP), args);
}

export function walksFor(device: Device) {
  return {
    /** Leaves the accelerations in the sources' order before the sort, in the scene's units. */
    accelerate: walking(device, ACCELERATION, { accelerations: scatter(vec3) }, ({ index }, total, args) => {
      'use kernel';
      args.accelerations[index] = total.mul(args.scales[0].acceleration);
    }),
    /** Sums mass times the depth of the potential, in the scales' units. */
    weigh: walking(device, POTENTIAL, { binding: sum(real) }, ({ mass }, total, { binding }) => {
      'use kernel';
      binding.add(mass * total);
    }),
  };
}
