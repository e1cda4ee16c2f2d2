/** Moves flat fields between id order and a device's order. `rows` says where each record comes in id order. */

import type { TypedArray } from '../../data/layout.ts';

export function pickRows(values: ArrayLike<number>, rows: Int32Array, width: number): Float64Array {
  const picked = new Float64Array(rows.length * width);
  for (let k = 0; k < rows.length; k++) {
    for (let part = 0; part < width; part++) picked[k * width + part] = values[rows[k] * width + part];
  }
  return picked;
}

export function putRows(values: ArrayLike<number>, rows: Int32Array, width: number, into: TypedArray): void {
  for (let k = 0; k < rows.length; k++) {
    for (let part = 0; part < width; part++) into[rows[k] * width + part] = values[k * width + part];
  }
}
