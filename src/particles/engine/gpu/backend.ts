/** The backend of the `webgpu` device. It runs the stepper's programs, and answers their calls for more room. */

import type { DeviceBuffer } from '../../../data/buffer.ts';
import type { TypedArray } from '../../../data/layout.ts';
import { i32 } from '../../../data/schema.ts';
import { vec3 } from '../../../data/vector.ts';
import { type Program, sequence } from '../../../program/program.ts';
import { type Partition, partition, tileCountFor } from '../../../tiles/partition.ts';
import { halfShellOf } from '../../../tiles/peers.ts';
import type { Region } from '../../../tiles/space.ts';
import { isGranular } from '../../forces/interaction.ts';
import { type FlatFields, wrapAll } from '../../system.ts';
import type { Backend, Histories, Setup, Totals } from '../backend.ts';
import { requireFiniteTorque, requireSane, runUntil, simulationError } from '../failure.ts';
import type { Heat } from '../maxwell.ts';
import { Bodies } from './bodies.ts';
import { vectorBy } from './fixed.ts';
import { byPoints } from './forces.ts';
import { OUT_OF_ROOM, STUCK } from './integrate.ts';
import { CRAMPED } from './lists.ts';
import type { Traverse } from './neighbours.ts';
import { Cut, cutsOf, outputting } from './outputs.ts';
import { type Allocate, Stepper } from './stepper.ts';
import { drawVelocities } from './velocities.ts';

/** A run ends with a readback, which is when the lists can grow. */
const LONGEST_RUN = 200;

export class GpuBackend implements Backend {
  private readonly setup: Setup;
  private readonly bodies: Bodies;
  private readonly stepper: Stepper;
  private readonly own: Allocate;
  private readonly outputs: ReturnType<typeof outputting>;
  readonly dispose: () => void;
  /** The last step that has opened, as far as the host knows. */
  private step = 0;
  /** Whether the next move has been tested. */
  private vetted = false;
  private points: DeviceBuffer<typeof vec3> | undefined;
  private tiling: { partition: Partition; cuts: DeviceBuffer<typeof Cut>; tiles: DeviceBuffer<typeof i32> } | undefined;

  private constructor(setup: Setup, bodies: Bodies, own: Allocate, dispose: () => void, traverse: Traverse) {
    this.setup = setup;
    this.bodies = bodies;
    this.own = own;
    this.dispose = dispose;
    this.stepper = new Stepper(setup, bodies, own, traverse);
    this.outputs = outputting(bodies.buffer.schema);
  }

  static async place(setup: Setup, fields: FlatFields): Promise<GpuBackend> {
    const traverse = isGranular(setup.interaction) ? (await import('./grains/traversal.ts')).byGrains : byPoints;
    const bodies = new Bodies(setup, fields);
    const buffers: { dispose(): void }[] = [bodies.buffer];
    const own: Allocate = (schema, length) => {
      const buffer = setup.device.buffer(schema, length);
      buffers.push(buffer);
      return buffer;
    };
    const dispose = (): void => {
      for (const buffer of buffers.splice(0)) buffer.dispose();
    };
    try {
      halfShellOf({ space: setup.system.space, regions: [], cuts: [] }, bodies.range);
      await bodies.fill(fields);
      return new GpuBackend(setup, bodies, own, dispose, traverse);
    } catch (error) {
      dispose();
      throw error;
    }
  }

  async start(heat?: Heat): Promise<void> {
    const { stepper, setup, bodies } = this;
    await setup.device.compile(sequence(stepper.vet(), stepper.steps(false, 1), stepper.traversal.measure()));
    if (heat) await bodies.write('velocity', await drawVelocities(setup, bodies.masses, heat));
    await this.run(stepper.rebuild());
  }

  async refresh(): Promise<void> {
    this.vetted = false;
    await this.stepper.buffers.tables.write([this.setup.interaction.values()]);
    if (!(await this.run(this.stepper.refresh()))) await this.unstick(0);
  }

  async advance(step: number, count: number): Promise<void> {
    const { stepper } = this;
    for (let from = step; from < step + count; from += LONGEST_RUN) {
      const to = Math.min(from + LONGEST_RUN, step + count);
      let program = sequence(this.vetted ? sequence() : stepper.vet(), stepper.steps(false, to - from));
      while (!(await this.run(sequence(program, this.publishing())))) {
        const [{ opened }] = await stepper.buffers.counters.read();
        this.step = from + ((opened - from) | 0);
        const crowded = ((await stepper.buffers.stuck.read())[0] & OUT_OF_ROOM) !== 0;
        if (crowded) await Promise.all([stepper.traversal.makeRoom?.(), stepper.buffers.stuck.write([0])]);
        else await this.unstick(this.step > from ? 2 : 1);
        const again = crowded ? stepper.applyForces(true) : sequence();
        program = sequence(again, stepper.steps(this.step > from, to - this.step));
      }
      [this.step, this.vetted] = [to, true];
    }
  }

  async measure(): Promise<Totals> {
    await this.setup.device.run(this.stepper.traversal.measure());
    return (await this.stepper.buffers.totals.read())[0];
  }

  async read(name: string, into: TypedArray): Promise<void> {
    if (name !== 'tile') return this.bodies.read(name, into);
    const { partition, cuts, tiles } = await this.tiled();
    const { buffer: bodies, rulers } = this.bodies;
    await cuts.write(cutsOf(partition, rulers));
    await this.setup.device.run(this.outputs.locate.over(bodies.length, { bodies, rulers, cuts, tiles }));
    await tiles.read(into);
  }

  async write(name: string, values: ArrayLike<number>): Promise<void> {
    await this.bodies.write(name, values);
    this.vetted = false;
    if (name === 'position' || name === 'radius') await this.run(sequence(this.stepper.rebuild(), this.publishing()));
  }

  async histories(): Promise<Histories | undefined> {
    return this.stepper.traversal.histories?.();
  }

  async tiles(): Promise<readonly Region[]> {
    return (await this.tiled()).partition.regions;
  }

  positionBuffer(): GPUBuffer {
    this.points = this.own(vec3, this.setup.system.count);
    return this.points.gpuBuffer();
  }

  publish(): Promise<void> {
    return this.setup.device.run(this.publishing());
  }

  private publishing(): Program {
    const [{ buffer: bodies, rulers }, { points }] = [this.bodies, this];
    return points ? this.outputs.publish.over(bodies.length, { bodies, rulers, points }) : sequence();
  }

  /** False if a stuck particle stopped the program. */
  private async run(program: Program): Promise<boolean> {
    const [{ device }, { stepper }] = [this.setup, this];
    const request = await runUntil(device, sequence(program, stepper.checkRoom()), [STUCK, CRAMPED]);
    if (request === CRAMPED) {
      await stepper.growLists(this.own);
      await device.run(stepper.list());
    }
    return request !== STUCK;
  }

  /** Throws for the first particle whose next move, after `kicks` half kicks, is a fault. Else widens the ranges. */
  private async unstick(kicks: number): Promise<void> {
    const { system, timestep, halfKick, longestStride } = this.setup;
    const { bodies, stepper } = this;
    const [velocities, next] = [0, 1].map(() => new Float64Array(3 * system.count));
    const [forces, torques] = [0, 1].map(() => new Float32Array(next.length));
    await Promise.all([
      bodies.read('velocity', velocities),
      bodies.read('force', forces),
      this.setup.interaction.spheres && bodies.read('torque', torques),
      stepper.buffers.stuck.write([0]),
    ]);
    for (const [row, id] of system.ids.entries()) {
      const acceleration = vectorBy((_, k) => Math.fround(forces[3 * row + k] / bodies.masses[row]));
      const velocity = vectorBy((_, k) => velocities[3 * row + k]).add(acceleration.mul(kicks * halfKick));
      next.set([velocity.x, velocity.y, velocity.z], 3 * row);
      try {
        requireSane(this.step, id, acceleration, velocity.mul(timestep), longestStride);
        requireFiniteTorque(
          this.step,
          id,
          vectorBy((_, k) => torques[3 * row + k]),
        );
      } catch (error) {
        throw simulationError((error as Error).message);
      }
    }
    await bodies.widen(velocities, next);
    await this.run(stepper.rebuild());
  }

  /** The GPU's work is not split by tile, so space is cut only when someone asks to see it. */
  private async tiled(): Promise<NonNullable<GpuBackend['tiling']>> {
    if (this.tiling) return this.tiling;
    const { system, tileCount = tileCountFor(system.count) } = this.setup;
    const positions = new Float64Array(3 * system.count);
    await this.bodies.read('position', positions);
    const { space, regions, cuts } = await partition(system.space, wrapAll(system.space, positions), tileCount);
    this.tiling = {
      partition: { space, regions, cuts },
      cuts: this.own(Cut, cuts.length),
      tiles: this.own(i32, system.count),
    };
    return this.tiling;
  }
}
