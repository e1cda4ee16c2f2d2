/**
 * A *target* is an object of the host whose class implements an interface. A device's *transfer* keeps a copy of its
 * fields, the *device state*. A *virtual object* stands for one such copy, and a kernel calls methods on it.
 */

import { describe, type InterfaceSchema, type Methods, type StructSchema } from './schema.ts';

/** What the host sees of a target's copy on a device. */
export interface DeviceState {
  /** False once it has been cleaned up. */
  readonly live: boolean;
  /** Whether it holds what the target's fields hold now. */
  matches(target: Target): boolean;
}

/** How a device makes, refreshes and frees its copies of targets. */
export interface VirtualObjectTransfer {
  create(target: Target): DeviceState;
  update(state: DeviceState, target: Target): void;
  cleanup(state: DeviceState): void;
}

/** What objects need of a device. */
export interface TransferDevice {
  readonly kind: string;
  readonly transfer: VirtualObjectTransfer;
}

/** Devices, or kinds of device. */
export type DeviceList = readonly (TransferDevice | 'js' | 'wasm' | 'native' | 'webgpu')[];

/** What every instance of a class from `implement` can do. */
export interface Target<M extends Methods = Methods> {
  /** Brings the device's copy up to date, and gives it. A run does this for each object that it uses. */
  prepareForExecution(device: TransferDevice): VirtualObject<M>;
  /** Limits the object to these devices, or with no list lifts the limit. Other devices' copies are freed. */
  resetDevices(devices?: DeviceList): void;
}

/** It serves as an argument or a buffer's element, on its own device. A run uses it as it is, with no update. */
export class VirtualObject<M extends Methods = Methods> {
  readonly interface: InterfaceSchema<M>;
  readonly device: TransferDevice;
  readonly state: DeviceState;

  /** @internal */
  constructor(schema: InterfaceSchema<M>, device: TransferDevice, state: DeviceState) {
    this.interface = schema;
    this.device = device;
    this.state = state;
  }
}

/** What `implement` leaves on a prototype, under `BLUEPRINT`. */
export interface Blueprint {
  readonly interface: InterfaceSchema;
  readonly fields: StructSchema;
}

export const BLUEPRINT: unique symbol = Symbol('blueprint');

/** One class. A subclass is another, since it may have other methods. */
export interface Implementation extends Blueprint {
  /** Tells the class on a device. Tag 0 means no object. */
  readonly tag: number;
  readonly name: string;
  readonly prototype: object;
}

const byPrototype = new Map<object, Implementation>();
const byTag: Implementation[] = [];

/** Undefined for anything but a target. */
export function implementationOf(value: unknown): Implementation | undefined {
  if (typeof value !== 'object' || value === null || !(BLUEPRINT in value)) return undefined;
  const prototype = Object.getPrototypeOf(value) as object;
  let implementation = byPrototype.get(prototype);
  if (!implementation) {
    const name = prototype.constructor.name || 'an unnamed class';
    implementation = { ...(value[BLUEPRINT] as Blueprint), tag: byPrototype.size + 1, name, prototype };
    byPrototype.set(prototype, implementation);
    byTag[implementation.tag] = implementation;
  }
  return implementation;
}

export function implementationWith(tag: number): Implementation | undefined {
  return byTag[tag];
}

export function isTarget(value: unknown): value is Target {
  return implementationOf(value) !== undefined;
}

export function requireImplementation(schema: InterfaceSchema, value: unknown, name: () => string): Implementation {
  const implementation = implementationOf(value);
  if (implementation?.interface === schema) return implementation;
  const found = implementation
    ? `an object of ${implementation.name}, which implements another interface`
    : value instanceof VirtualObject
      ? `a virtual object${value.interface === schema ? ': give the object itself' : ' of another interface'}`
      : describe(value);
  throw new TypeError(`${name()} must be an object whose class extends ${schema.name}.implement(...), not ${found}`);
}

export function noObject(method: string): string {
  return `cannot call ${method}: no object has been written to this element`;
}
