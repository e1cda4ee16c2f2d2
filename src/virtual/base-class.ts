/**
 * The class that `implement` gives. Its fields are plain properties. A run compares them with what the device holds,
 * so a change is seen however it was made.
 */

import { imageOf } from '../data/image.ts';
import {
  BLUEPRINT,
  type Blueprint,
  type DeviceList,
  type Implementation,
  implementationOf,
  type Target,
  type TransferDevice,
  type VirtualObject,
} from '../data/objects.ts';
import {
  describe,
  type Fields,
  type HostValue,
  type InterfaceSchema,
  isClassSchema,
  type Methods,
  type Schema,
  type StructSchema,
  type Value,
} from '../data/schema.ts';
import { VirtualObjectCache } from './cache.ts';

/** It is typed without the methods, since TypeScript lets no method override a member of a mapped type. */
export type BaseClass<M extends Methods, F extends Fields> = new (
  ...fields: keyof F extends never ? [fields?: Record<string, never>] : [fields: HostValue<StructSchema<F>>]
) => Target<M> & Value<StructSchema<F>>;

export const RESERVED_NAMES: readonly string[] = ['constructor', '__proto__', 'prepareForExecution', 'resetDevices'];

const caches = new WeakMap<Target, VirtualObjectCache>();
const checked = new WeakSet<Implementation>();

export function createBaseClass<M extends Methods, F extends Fields>(
  schema: InterfaceSchema<M>,
  fields: StructSchema<F>,
): BaseClass<M, F> {
  for (const name of Object.keys(fields.fields)) {
    if (Object.hasOwn(schema.methods, name) || RESERVED_NAMES.includes(name))
      throw new TypeError(`a field cannot be named '${name}': the object has a method of that name`);
  }
  class Implementing extends Base {}
  const blueprint: Blueprint = { interface: schema, fields };
  Object.defineProperty(Implementing.prototype, BLUEPRINT, { value: blueprint });
  for (const [name, { default: value }] of Object.entries(schema.methods))
    if (value) Object.defineProperty(Implementing.prototype, name, { value, writable: true, configurable: true });
  return Implementing as unknown as BaseClass<M, F>;
}

class Base implements Target {
  constructor(given: Readonly<Record<string, unknown>> = {}) {
    const implementation = implementationOf(this) as Implementation;
    const { name, fields } = implementation;
    if (!checked.has(implementation)) requireMethods(implementation);
    checked.add(implementation);
    const refuse = (cause: string): never => {
      throw new TypeError(`new ${name} takes { ${Object.keys(fields.fields).join(', ')} }, ${cause}`);
    };
    if (typeof given !== 'object' || given === null) refuse(`not ${describe(given)}`);
    for (const key of Object.keys(given)) if (!Object.hasOwn(fields.fields, key)) refuse(`and has no field '${key}'`);
    for (const [key, field] of Object.entries(fields.fields)) {
      if (given[key] === undefined) refuse(`and '${key}' is missing`);
      (this as Record<string, unknown>)[key] = withVectors(field, given[key]);
    }
    imageOf(this, 'mixed');
  }

  prepareForExecution(device: TransferDevice): VirtualObject {
    return cacheOf(this).getVirtualObject(device, true);
  }

  resetDevices(devices?: DeviceList): void {
    cacheOf(this).bind(this, devices);
  }
}

function cacheOf(target: Target): VirtualObjectCache {
  let cache = caches.get(target);
  if (!cache) {
    cache = new VirtualObjectCache();
    cache.bind(target);
    caches.set(target, cache);
  }
  return cache;
}

function requireMethods({ name, prototype, interface: schema }: Implementation): void {
  for (const [key, { args }] of Object.entries(schema.methods)) {
    const found: unknown = Reflect.get(prototype, key);
    if (typeof found !== 'function') {
      throw new TypeError(
        `${name} has no method '${key}', which ${schema.name} requires. Write it as ${key}(...) { 'use kernel'; ... }, and not as a field`,
      );
    }
    if (found.length > args.length)
      throw new TypeError(`${name}.${key} takes ${found.length} arguments, and ${schema.name} gives it ${args.length}`);
  }
}

/** Turns each `{ x, y, z }` into a vector, so that methods work on the host. What needs no change is not copied. */
function withVectors(schema: Schema, value: unknown): unknown {
  if (schema.kind === 'scalar' || schema.kind === 'interface' || typeof value !== 'object' || value === null)
    return value;
  if (schema.kind !== 'struct') {
    if (!Array.isArray(value)) return value;
    const items = value.map((item) => withVectors(schema.element, item));
    return items.every((item, k) => Object.is(item, value[k])) ? value : items;
  }
  if (Array.isArray(value)) return value;
  const given = value as Record<string, unknown>;
  const parts = Object.entries(schema.fields).map(([key, field]) => [key, withVectors(field, given[key])] as const);
  if (isClassSchema(schema))
    return value instanceof schema.valueClass ? value : new schema.valueClass(...parts.map(([, p]) => p as never));
  return parts.every(([key, part]) => Object.is(part, given[key])) ? value : Object.fromEntries(parts);
}
