/**
 * A kernel is compiled with what it captures, so an object of the host must be *constant*: one that cannot change.
 * A *table* is a frozen array or plain object, which the device can choose among part by part.
 */

import { isSchema } from '../../data/schema.ts';
import type { Context } from './context.ts';
import { refuseString } from './numbers.ts';
import { type KernelValue, kindOf, known, type Static } from './values.ts';

export type Table = Static & { readonly value: object };

/** Objects of the host that never change, though they are not frozen. */
const CONSTANT_OBJECTS = new Set<unknown>([Math, Number, Array, console]);

export function isTable(given: KernelValue): given is Table {
  const value = given.kind === 'static' ? given.value : undefined;
  if (typeof value !== 'object' || value === null || !Object.isFrozen(value) || isSchema(value)) return false;
  return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
}

/** A class's static methods are taken to be as fixed as its other methods are. */
export function isStaticMethod(owner: unknown, key: unknown): boolean {
  return typeof owner === 'function' && typeof key === 'string' && typeof Reflect.get(owner, key) === 'function';
}

export function requireConstant(context: Context, value: unknown, name: string): object {
  if (typeof value === 'string') refuseString(context);
  if (Object(value) !== value)
    context.refuse(
      `${name} is ${kindOf(known(value))}, and has no properties in a kernel`,
      'Check the name, and the type of the value.',
    );
  const object = value as Record<string | symbol, unknown>;
  const isModule = object[Symbol.toStringTag] === 'Module';
  if (Object.isFrozen(object) || isModule || CONSTANT_OBJECTS.has(object) || isEnum(object)) return object;
  return context.refuse(
    `cannot capture ${name}: it could change after the kernel is compiled`,
    ArrayBuffer.isView(object)
      ? 'Put it in a buffer, and pass that as input(...).'
      : 'Pass what it holds as an argument, or make it constant with Object.freeze(...).',
  );
}

/** TypeScript's numeric enums map names to numbers, and those numbers back to names. */
function isEnum(object: Record<string, unknown>): boolean {
  const values = Object.values(object);
  const numbers = values.filter((value) => typeof value === 'number');
  const mapsBack = (value: unknown): boolean => typeof object[value as number] === 'string';
  return (
    numbers.length > 0 &&
    numbers.every(mapsBack) &&
    values.every((value) => typeof value === 'number' || typeof object[value as string] === 'number')
  );
}
