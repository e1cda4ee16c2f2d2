/** What kernels in other files import. */

export enum Phase {
  Solid,
  Liquid,
  Gas = 7,
}

export function smoothstep(from: number, to: number, x: number) {
  'use kernel';
  const t = Math.min(1, Math.max(0, (x - from) / (to - from)));
  return t * t * (3 - 2 * t);
}

export function twice(change: (x: number) => number, x: number) {
  'use kernel';
  return change(change(x));
}
