/** What a shape asks of its fields, beyond their types. */

import type { Vec3 } from '../../data/vector.ts';

const checks = new WeakMap<object, (() => void)[]>();

/** Runs `check` now, and at each `checkAgain`. */
export function keepChecking(shape: object, check: () => void): void {
  check();
  checks.set(shape, [...(checks.get(shape) ?? []), check]);
}

/** For a shape whose fields may have been assigned to. It leaves out the shapes inside. */
export function checkAgain(shape: object): void {
  for (const check of checks.get(shape) ?? []) check();
}

export function demand(shape: object, holds: boolean, complaint: string): void {
  if (!holds) throw new RangeError(`${shape.constructor.name}: ${complaint}`);
}

export function requireLength(shape: object, name: string, length: number): void {
  demand(shape, length >= 0 && length < Infinity, `${name} must be finite and not negative, not ${length}`);
}

export function requireFinite(shape: object, vectors: Readonly<Record<string, Vec3>>): void {
  for (const [name, { x, y, z }] of Object.entries(vectors))
    demand(shape, Number.isFinite(x + y + z), `${name} must be finite, not (${x}, ${y}, ${z})`);
}

export function requireDirection(shape: object, name: string, direction: Vec3): void {
  requireFinite(shape, { [name]: direction });
  demand(shape, direction.length() > 0, `${name} must not be zero`);
}
