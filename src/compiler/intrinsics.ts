/**
 * Functions for vertices. These bodies say what each means, and run on the `js` device. The compiler vectorises the
 * lane loops instead, so their bodies must not depend on each other: no lane may touch what another writes.
 */

import { Vector } from '../data/vector.ts';

/** Runs `body` for each index from 0 up to `count`. */
export function forLanes(count: number, body: (index: number) => void): void {
  for (let index = 0; index < count; index++) body(index);
}

/** The sum of `body`'s results, which are numbers, vectors or objects of them, each part added to `zero`'s. */
export function sumLanes<T>(count: number, zero: T, body: (index: number) => T): T {
  return joinLanes(count, zero, body, (a, b) => a + b);
}

/** The greatest of `floor` and `body`'s results, part by part. A NaN is kept. */
export function maxLanes<T>(count: number, floor: T, body: (index: number) => T): T {
  return joinLanes(count, floor, body, Math.max);
}

/** Whether `body` is true for any index. It runs for all of them. */
export function anyLane(count: number, body: (index: number) => boolean): boolean {
  return sumLanes(count, 0, (index) => Number(body(index))) > 0;
}

/**
 * True if `condition` is, and also if it is for another of the lanes that run alongside, so they all take one path.
 * Which lanes those are depends on the device: use it only to skip work that would change nothing.
 */
export function inSomeLane(condition: boolean): boolean {
  return condition;
}

/**
 * Makes sure that a `local` or `scratch` array has at least `length` elements. If it has not, the vertex ends here,
 * the array grows with its contents intact, and the vertex runs again on that tile from its first line. So whatever
 * comes before this call must be safe to repeat.
 */
export function reserve(array: { readonly length: number }, length: number): void {
  if (array.length < length) throw new Shortage(array, length);
}

/**
 * A copy of a *row*: an array of 4, 8, 12 or more floats in a `local` or `scratch` buffer. Where each lane has a row of
 * its own, as in `fetchRow(rows[index])`, this is several times faster than reading the entries one by one.
 */
export function fetchRow(row: readonly number[]): number[] {
  return Array.from(row);
}

/** Replaces a whole row, in the same way. */
export function storeRow(row: number[], values: readonly number[]): void {
  for (const [k, value] of values.entries()) row[k] = value;
}

/** Adds to each entry of a row. Several lanes may add to one row, and do so in an order that the device fixes. */
export function addToRow(row: number[], values: readonly number[]): void {
  for (const [k, value] of values.entries()) row[k] += value;
}

/** How `reserve` ends a vertex on the `js` device. */
export class Shortage extends Error {
  readonly array: object;
  readonly length: number;

  constructor(array: object, length: number) {
    super(`the array must grow to ${length} elements`);
    this.array = array;
    this.length = length;
  }
}

function joinLanes<T>(count: number, first: T, body: (index: number) => T, join: (a: number, b: number) => number): T {
  const joinParts = (a: unknown, b: unknown): unknown => {
    if (typeof a === 'number') return join(a, b as number);
    if (a instanceof Vector) return a.combine(b, join);
    return Object.fromEntries(
      Object.entries(a as object).map(([key, part]) => [key, joinParts(part, (b as never)[key])]),
    );
  };
  let total = first;
  for (let index = 0; index < count; index++) total = joinParts(total, body(index)) as T;
  return total;
}
