/** A *cache* holds one target's state on each device that has asked for it. */

import {
  type DeviceList,
  type DeviceState,
  implementationOf,
  type Target,
  type TransferDevice,
  VirtualObject,
  type VirtualObjectTransfer,
} from '../data/objects.ts';
import { describe, type InterfaceSchema, type Methods } from '../data/schema.ts';

const KINDS: readonly unknown[] = ['js', 'wasm', 'native', 'webgpu'];

/** Frees the state of a virtual object that no cache, buffer or program holds any more. It keeps no device alive. */
const unreachable = new FinalizationRegistry<{ transfer: WeakRef<VirtualObjectTransfer>; state: DeviceState }>(
  ({ transfer, state }) => state.live && transfer.deref()?.cleanup(state),
);

/**
 * Decides when a device sees a target's changes. A run does that by itself for an object that it is given, so a cache
 * is needed only to hold a state back. With no `M`, the interface is checked only when the virtual object is used.
 *
 * @example
 * const cache = new VirtualObjectCache();
 * cache.bind(vortex);
 * const wind = cache.getVirtualObject(device, true);
 * vortex.strength = 5; // `wind` keeps the old strength, until the next getVirtualObject(device, true)
 */
export class VirtualObjectCache<M extends Methods = never> {
  private target: Target | undefined;
  private devices: DeviceList | undefined;
  private readonly byDevice = new WeakMap<TransferDevice, VirtualObject<M>>();
  /** The values of `byDevice`. A long-lived target must not keep a dropped device's threads running. */
  private made: WeakRef<VirtualObject<M>>[] = [];

  /** Whether it is bound to a target. */
  get valid(): boolean {
    return this.target !== undefined;
  }

  /** With no list, the target may go to any device. States of an earlier target, or of other devices, are freed. */
  bind(target: [M] extends [never] ? Target : Target<M>, devices?: DeviceList): void {
    if (!implementationOf(target))
      throw new TypeError(`bind takes an object whose class implements an interface, not ${describe(target)}`);
    if (devices !== undefined && !(Array.isArray(devices) && devices.every((d) => isDevice(d) || KINDS.includes(d))))
      throw new TypeError(`the devices must be an array of devices or of the kinds ${KINDS.join(', ')}`);
    if (target !== this.target) this.reset();
    this.target = target;
    this.devices = devices && [...devices];
    this.keepOnly(({ device }) => this.allows(device));
  }

  /** The first call for a device makes the state there. A later one refreshes it only with `update`. */
  getVirtualObject(device: TransferDevice, update: boolean): VirtualObject<M> {
    const { target } = this;
    if (!target) throw new Error('this cache has been reset, or was never bound: call bind(target) first');
    if (!isDevice(device)) throw new TypeError(`a virtual object needs a device, not ${describe(device)}`);
    if (!this.allows(device)) {
      const listed = this.devices?.map((entry) => (typeof entry === 'string' ? entry : `one ${entry.kind} device`));
      throw new Error(
        `this ${device.kind} device is not among those that the ${target.constructor.name} is bound for: ${listed?.join(', ') || 'none'}`,
      );
    }
    const { transfer } = device;
    const cached = this.byDevice.get(device);
    if (cached?.state.live) {
      if (update && !cached.state.matches(target)) transfer.update(cached.state, target);
      return cached;
    }
    const schema = implementationOf(target)?.interface as InterfaceSchema<M>;
    const object = new VirtualObject(schema, device, transfer.create(target));
    unreachable.register(object, { transfer: new WeakRef(transfer), state: object.state });
    this.keepOnly(({ state }) => state.live);
    this.byDevice.set(device, object);
    this.made.push(new WeakRef(object));
    return object;
  }

  /** Frees every state, and forgets the target. */
  reset(): void {
    this.keepOnly(() => false);
    this.target = undefined;
    this.devices = undefined;
  }

  private allows(device: TransferDevice): boolean {
    return this.devices?.some((entry) => entry === device || entry === device.kind) ?? true;
  }

  private keepOnly(wanted: (object: VirtualObject<M>) => boolean): void {
    this.made = this.made.filter((reference) => {
      const object = reference.deref();
      if (!object) return false;
      if (wanted(object)) return true;
      if (object.state.live) object.device.transfer.cleanup(object.state);
      return false;
    });
  }
}

function isDevice(value: unknown): value is TransferDevice {
  return typeof (value as Partial<TransferDevice> | undefined)?.transfer === 'object';
}
