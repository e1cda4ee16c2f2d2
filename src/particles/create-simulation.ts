/** Starts a scene on a device. */

import * as v from 'valibot';
import { nextTask } from '#threads';
import { createDevice } from '../devices/create-device.ts';
import { Device } from '../devices/device.ts';
import type { Frame } from '../formats/frame.ts';
import { Engine } from './engine/engine.ts';
import { HeldValues } from './engine/held-values.ts';
import { BaseRecord, recordSchema } from './engine/record.ts';
import type { BoundForce, Force } from './forces/force.ts';
import { interactionOf, rangeOf } from './forces/interaction.ts';
import { check, wholeFrom } from './options.ts';
import { type Scene, scene as checked } from './scene.ts';
import { Simulation } from './simulation.ts';
import { refuseStrayFields, requireField, requireOneImage, systemOf } from './system.ts';
import { degreesOfFreedom, UNITS, unitsNamed } from './units.ts';

export interface SimulationOptions {
  /** The default is a new device with the default options. */
  readonly device?: Device;
  /** How many tiles to split space into. The default suits the number of particles. Another number gives other bits. */
  readonly tiles?: number;
}

const Options = v.strictObject({
  device: v.optional(v.instance(Device, 'must be what `await createDevice()` gives')),
  tiles: v.optional(v.pipe(wholeFrom(1), v.maxValue(8192, 'must be at most 8192'))),
});

/** A particle has run away if one step would take it this many times across the system. */
const RUNAWAY_CROSSINGS = 100;

/**
 * Loads the particles, compiles the kernels, and works out the first forces.
 *
 * @example
 * const simulation = await createSimulation(myScene, { device });
 * await simulation.step(100);
 * console.log(await simulation.observe());
 */
export async function createSimulation(scene: Scene, options: SimulationOptions = {}): Promise<Simulation> {
  const settings = checked(scene);
  const { device: given, tiles } = check(Options, options, 'createSimulation');
  const device = given ?? (await createDevice());
  try {
    return await start(settings, device, !given, tiles);
  } catch (error) {
    if (!given) await device.dispose();
    throw error;
  }
}

async function start(scene: Scene, device: Device, ownsDevice: boolean, tileCount?: number): Promise<Simulation> {
  const { timestep, velocities, forces, walls = [] } = scene;
  const frame = await frameOf(scene, device);
  // Each of these passes over every particle, so a page's events get a turn between them.
  await nextTask();
  const system = systemOf({ ...frame, units: scene.units ?? frame.units }, scene.sides);
  const units = unitsNamed(system.notes.units ?? 'lj');
  // LAMMPS lets an input script give the masses, so a data file may well have none.
  if (units !== UNITS.lj && system.count > 0 && !frame.fields.mass)
    throw new TypeError(`the particles have no masses, and only lj units have a default, not ${system.notes.units}`);
  const onGpu = device.kind === 'webgpu';
  const bound = new Map<Force, BoundForce>();
  const bind = (force: Force): BoundForce => {
    if (!bound.has(force)) bound.set(force, force.bind({ ...system.notes, typeCount: system.typeCount, units }));
    return bound.get(force) as BoundForce;
  };
  const interaction = interactionOf(
    forces.map(bind),
    walls.map((wall) => wall.bindTo(bind(wall.contact))),
    onGpu ? 'twice' : 'once',
  );
  refuseStrayFields(frame, interaction.fields);
  const Record = recordSchema(interaction);
  const fields: Frame['fields'] = { ...frame.fields, id: frame.fields.id ?? system.ids };
  for (const [name, schema] of Object.entries(Record.fields)) {
    const needed = name === 'position' || !(Object.hasOwn(BaseRecord.fields, name) || name === 'angularVelocity');
    const reason = Object.hasOwn(interaction.fields, name) ? 'a force declares' : 'a force needs';
    await nextTask();
    if (fields[name] !== undefined) requireField(system, name, schema, fields[name], fields.id as ArrayLike<number>);
    else if (needed)
      throw new TypeError(`the particles have no field '${name}'${name === 'position' ? '' : `, which ${reason}`}`);
  }

  requireOneImage(system, interaction, fields);

  const range = rangeOf(interaction, fields);
  const values = new HeldValues(interaction);
  const setup = {
    device,
    system,
    Record,
    tileCount,
    interaction: values.interaction,
    solvers: await Promise.all(
      forces.map(bind).flatMap((force) => (force.kind === 'system' ? force.load({ device, system }) : [])),
    ),
    timestep,
    halfKick: timestep / (2 * units.kinetic),
    longestStride: range > 0 ? RUNAWAY_CROSSINGS * Math.max(range, sizeOf(frame)) : 1e150,
  };
  // A page downloads only the backend that it uses.
  const Backend = onGpu
    ? (await import('./engine/gpu/backend.ts')).GpuBackend
    : (await import('./engine/cpu/backend.ts')).CpuBackend;
  const engine = new Engine(await Backend.place(setup, fields), values, setup.solvers);
  const kinetic = (degreesOfFreedom(system.count) * units.boltzmann * (velocities?.temperature ?? 0)) / units.kinetic;
  try {
    await engine.start(velocities && { seed: velocities.seed ?? 1, kinetic });
  } catch (error) {
    engine.dispose();
    throw error;
  }
  return new Simulation({ device, ownsDevice, engine, system, Record, interaction, units, timestep, forces, walls });
}

async function frameOf(scene: Scene, device: Device): Promise<Frame> {
  // A promise has not been checked yet for what it gives.
  const particles = await checked({ ...scene, particles: await scene.particles }).particles;
  if (!('load' in particles)) return particles;
  const added = ['box', 'fields'].find((key) => key in particles);
  if (added) {
    throw new TypeError(
      `fromFile(...) and lattice(...) are not frames, and take no ${added}: change the frame that \`await readFrame(path)\` or \`await lattice(...).load(device)\` gives`,
    );
  }
  return particles.load(device);
}

/** The longest edge of the box, or with none, how far the particles lie from the first along any axis. */
function sizeOf({ box, fields: { position } }: Frame): number {
  if (box) return Math.max(...box.vectors.flat());
  let size = 0;
  for (let k = 0; k < position.length; k++) size = Math.max(size, Math.abs(position[k] - position[k % 3]));
  return size;
}
