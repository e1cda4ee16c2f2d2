/** What each joiner does to two numbers on the host. */

import type { Joiner } from '../compiler/ir.ts';

export const JOIN: Readonly<Record<Joiner, (a: number, b: number) => number>> = {
  add: (a, b) => a + b,
  min: Math.min,
  max: Math.max,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
};
