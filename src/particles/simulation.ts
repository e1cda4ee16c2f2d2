/** A *simulation* is a scene that is running on a device. Its calls take effect in the order they are made. */

import { ARRAY_CLASS, layoutOf, type TypedArray } from '../data/layout.ts';
import { describe, type Fields, i32 } from '../data/schema.ts';
import { vec3 } from '../data/vector.ts';
import type { Device } from '../devices/device.ts';
import { WorkQueue } from '../devices/work-queue.ts';
import type { Box, Frame } from '../formats/frame.ts';
import type { Region } from '../tiles/space.ts';
import type { Engine } from './engine/engine.ts';
import type { RecordSchema } from './engine/record.ts';
import type { Force } from './forces/force.ts';
import type { Interaction } from './forces/interaction.ts';
import type { Wall } from './forces/wall.ts';
import { hashArrays, inKeyOrder } from './state-hash.ts';
import { requireField, requireOneImage, type System, volumeOf, widthOf, wrapAll } from './system.ts';
import { degreesOfFreedom, type UnitSystem } from './units.ts';

/** Energies are totals. Temperature and pressure are as LAMMPS defines them. */
export interface Observation {
  readonly step: number;
  readonly time: number;
  readonly count: number;
  readonly temperature: number;
  readonly kineticEnergy: number;
  /** Only of spheres. `kineticEnergy` and `temperature` leave it out. */
  readonly rotationalEnergy?: number;
  readonly potentialEnergy: number;
  /** Absent where there is no box, and so no volume. */
  readonly pressure?: number;
}

/** @internal */
export interface SimulationParts {
  readonly device: Device;
  readonly ownsDevice: boolean;
  readonly engine: Engine;
  readonly system: System;
  readonly Record: RecordSchema;
  readonly interaction: Interaction;
  readonly units: UnitSystem;
  readonly timestep: number;
  readonly forces: readonly Force[];
  readonly walls: readonly Wall[];
}

export class Simulation {
  readonly device: Device;
  readonly count: number;
  /** Undefined in open space. */
  readonly box: Box | undefined;
  /** The fields that `read` takes, each with how many numbers it has for a particle. */
  readonly fields: Readonly<Record<string, number>>;
  /** The scene's forces, whose `parameters` may be changed. */
  readonly forces: readonly Force[];
  /** The scene's walls, whose shapes may be changed. */
  readonly walls: readonly Wall[];
  private readonly parts: SimulationParts;
  private readonly schemas: Fields;
  private positionBuffer: GPUBuffer | undefined;
  private readonly queue = new WorkQueue('simulation');

  /** @internal */
  constructor(parts: SimulationParts) {
    this.parts = parts;
    this.device = parts.device;
    this.count = parts.system.count;
    this.box = structuredClone(parts.system.box);
    this.forces = Object.freeze([...parts.forces]);
    this.walls = Object.freeze([...parts.walls]);
    this.schemas = {
      ...parts.Record.fields,
      force: vec3,
      ...(parts.interaction.spheres && { torque: vec3 }),
      tile: i32,
    };
    this.fields = Object.freeze(
      Object.fromEntries(Object.entries(this.schemas).map(([name, schema]) => [name, widthOf(schema)])),
    );
  }

  /** As of the last call that has been awaited. */
  get time(): number {
    return this.parts.engine.step * this.parts.timestep;
  }

  async step(count = 1): Promise<void> {
    if (!Number.isSafeInteger(count) || count < 0)
      throw new RangeError(`the number of steps must be a whole number from 0, not ${describe(count)}`);
    await this.queue.add(() => this.parts.engine.advance(count));
  }

  /** It costs about one step, and changes nothing. */
  observe(): Promise<Observation> {
    const { engine, system, interaction, units, timestep } = this.parts;
    return this.queue.add(async () => {
      const { kinetic, energy, virial, rotational = 0 } = await engine.measure();
      const freedom = degreesOfFreedom(system.count);
      const heat = freedom > 0 ? kinetic * units.kinetic : 0;
      return {
        step: engine.step,
        time: engine.step * timestep,
        count: system.count,
        temperature: heat / (Math.max(1, freedom) * units.boltzmann),
        kineticEnergy: (kinetic * units.kinetic) / 2,
        ...(interaction.spheres && { rotationalEnergy: (rotational * units.kinetic) / 2 }),
        potentialEnergy: energy,
        ...(system.box && { pressure: ((heat + virial) / (3 * volumeOf(system.box))) * units.pressure }),
      };
    });
  }

  /**
   * A field of every particle, as a flat array in id order. Positions are wrapped into a periodic box.
   * `into` is filled and given back. It must be of the kind and the length that would be given without it.
   */
  read(field: 'position' | 'velocity' | 'mass' | 'angularVelocity'): Promise<Float64Array>;
  read(field: 'id' | 'type' | 'tile'): Promise<Int32Array>;
  read(field: 'force' | 'torque' | 'radius'): Promise<Float32Array | Float64Array>;
  read<Into extends TypedArray = TypedArray>(field: string, into?: Into): Promise<Into>;
  async read(field: string, into?: TypedArray): Promise<TypedArray> {
    this.requireKnown(field);
    const [Kind, length] = [this.kindOf(field), this.count * this.fields[field]];
    if (into !== undefined && !(into instanceof Kind && into.length === length)) {
      const found = ArrayBuffer.isView(into) ? `${describe(into)} of ${into.length}` : describe(into);
      throw new TypeError(`the field '${field}' is read into ${describe(new Kind(0))} of ${length}, not ${found}`);
    }
    return this.queue.add(() => this.readNow(field, into));
  }

  /**
   * On `webgpu`, the positions for a renderer: absolute f32s in id order, 16 bytes each. It is always the same buffer,
   * and is up to date once any later call has been awaited.
   */
  gpuBuffer(field: 'position'): GPUBuffer {
    const { backend } = this.parts.engine;
    if (field !== 'position') throw new TypeError(`only 'position' has a GPU buffer, not ${describe(field)}`);
    if (!backend.positionBuffer)
      throw new TypeError(
        `only a simulation on a webgpu device has GPU buffers, and this one is on ${this.device.kind}: use read('position')`,
      );
    if (this.queue.closed) throw new Error('this simulation has been disposed');
    if (!this.positionBuffer) {
      this.positionBuffer = backend.positionBuffer();
      // Only a lost device fails here, and then the next call fails too.
      this.queue.add(() => backend.publish?.()).catch(() => undefined);
    }
    return this.positionBuffer;
  }

  /** Replaces a field of every particle, from a flat array in id order. The values are copied at once. */
  async write(field: string, values: ArrayLike<number>): Promise<void> {
    if (['id', 'force', 'torque', 'tile'].includes(field))
      throw new TypeError(`the field '${field}' cannot be written`);
    const { engine, system, interaction } = this.parts;
    this.requireKnown(field);
    const schema = this.schemas[field];
    requireField(system, field, schema, values, system.ids);
    if (field === 'radius') requireOneImage(system, interaction, { radius: values });
    const copy = Float64Array.from(values);
    await this.queue.add(() => engine.write(field, copy));
  }

  /** The region of each tile, which is infinite along an open axis. They change when space is split anew. */
  tiles(): Promise<Region[]> {
    return this.queue.add(async () => (await this.parts.engine.backend.tiles()).map((region) => ({ ...region })));
  }

  /** The particles as they are now, to write to a trajectory or to start another scene from. */
  frame(): Promise<Frame> {
    const { system, Record } = this.parts;
    return this.queue.add(async () => {
      const fields: Record<string, TypedArray> = {};
      for (const name of Object.keys(Record.fields)) fields[name] = await this.readNow(name);
      return {
        ...system.notes,
        count: system.count,
        box: system.box,
        typeCount: system.typeCount,
        fields: fields as unknown as Frame['fields'],
      };
    });
  }

  /** A digest of the bits of every particle's state, in id order, and of every contact's history. */
  stateHash(): Promise<string> {
    const [{ fields }, { backend }] = [this.parts.Record, this.parts.engine];
    return this.queue.add(async () => {
      const histories = await backend.histories?.();
      // The fields take turns in one array, since this may be the moment of greatest memory use.
      const memory = new ArrayBuffer(8 * this.count * Math.max(...Object.values(fields).map(widthOf)));
      const view = (name: string): TypedArray => new (this.kindOf(name))(memory, 0, this.count * this.fields[name]);
      const columns = Object.keys(fields).map((name) => () => this.readNow(name, view(name)));
      return hashArrays(histories ? [...columns, async () => inKeyOrder(histories)] : columns);
    });
  }

  /** Frees its buffers, and its device too if it made that itself. A script can end without it. */
  dispose(): Promise<void> {
    return this.queue.close(() => (this.parts.ownsDevice ? this.device.dispose() : this.parts.engine.dispose()));
  }

  /** The class of the array that holds a field. */
  private kindOf(field: string): (typeof ARRAY_CLASS)['f64'] {
    const { columns } = layoutOf(this.schemas[field], this.device.precision);
    const [storage, ...others] = new Set(columns.map((column) => column.storage));
    return ARRAY_CLASS[storage && others.length === 0 ? storage : 'f64'];
  }

  private async readNow(field: string, into?: TypedArray): Promise<TypedArray> {
    const values = into ?? new (this.kindOf(field))(this.count * this.fields[field]);
    await this.parts.engine.read(field, values);
    return field === 'position' ? wrapAll(this.parts.system.space, values as Float64Array) : values;
  }

  private requireKnown(field: string): void {
    if (Object.hasOwn(this.fields, field)) return;
    throw new TypeError(`particles have no field '${field}'; their fields are: ${Object.keys(this.fields).join(', ')}`);
  }
}
