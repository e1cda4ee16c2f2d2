/**
 * A *Morton code* interleaves the bits of a cell's coordinates, with x in the lowest. Cells in the order of their codes
 * follow the Z-order curve, on which every aligned square or cube is one run. Higher bits of a coordinate are ignored.
 */

import { struct, u32, type Value } from '../data/schema.ts';

/** A code of up to 64 bits: `high * 2 ** 32 + low`. */
export const Morton = struct({ high: u32, low: u32 });
export type Morton = Value<typeof Morton>;

export interface Cell2 {
  readonly x: number;
  readonly y: number;
}

export interface Cell3 extends Cell2 {
  readonly z: number;
}

/** From 16 bits of each. */
export function morton2(x: number, y: number): number {
  'use kernel';
  return (spreadBy2(x) | (spreadBy2(y) << 1)) >>> 0;
}

/** From 10 bits of each. */
export function morton3(x: number, y: number, z: number): number {
  'use kernel';
  return weave3(x & 1023, y & 1023, z);
}

/** From 32 bits of each. */
export function wideMorton2(x: number, y: number): Morton {
  'use kernel';
  return { high: morton2(x >> 16, y >> 16), low: morton2(x, y) };
}

/** From 21 bits of each. The low word ends with bit 10 of y, so the high word starts with that of z. */
export function wideMorton3(x: number, y: number, z: number): Morton {
  'use kernel';
  return { high: weave3(z >> 10, (x >> 11) & 1023, y >> 11), low: weave3(x, y, z) };
}

export function fromMorton2(code: number): Cell2 {
  'use kernel';
  return { x: gatherBy2(code), y: gatherBy2(code >> 1) };
}

export function fromMorton3(code: number): Cell3 {
  'use kernel';
  return fromWideMorton3({ high: 0, low: code });
}

export function fromWideMorton2({ high, low }: Readonly<Morton>): Cell2 {
  'use kernel';
  const [upper, lower] = [fromMorton2(high), fromMorton2(low)];
  return { x: ((upper.x << 16) | lower.x) >>> 0, y: ((upper.y << 16) | lower.y) >>> 0 };
}

export function fromWideMorton3({ high, low }: Readonly<Morton>): Cell3 {
  'use kernel';
  return {
    x: gatherBy3(low) | (gatherBy3(high >>> 1) << 11),
    y: gatherBy3(low >>> 1) | (gatherBy3(high >>> 2) << 11),
    z: gatherBy3(low >>> 2) | (gatherBy3(high) << 10),
  };
}

/** 11, 11 and 10 bits. */
function weave3(first: number, second: number, third: number): number {
  'use kernel';
  return (spreadBy3(first) | (spreadBy3(second) << 1) | (spreadBy3(third) << 2)) >>> 0;
}

function spreadBy2(number: number): number {
  'use kernel';
  let bits = number & 0xffff;
  bits = (bits | (bits << 8)) & 0x00ff00ff;
  bits = (bits | (bits << 4)) & 0x0f0f0f0f;
  bits = (bits | (bits << 2)) & 0x33333333;
  return (bits | (bits << 1)) & 0x55555555;
}

function gatherBy2(code: number): number {
  'use kernel';
  let bits = code & 0x55555555;
  bits = (bits | (bits >> 1)) & 0x33333333;
  bits = (bits | (bits >> 2)) & 0x0f0f0f0f;
  bits = (bits | (bits >> 4)) & 0x00ff00ff;
  return (bits | (bits >> 8)) & 0xffff;
}

function spreadBy3(number: number): number {
  'use kernel';
  let bits = number & 0x7ff;
  bits = (bits | (bits << 16)) & 0x070000ff;
  bits = (bits | (bits << 8)) & 0x0700f00f;
  bits = (bits | (bits << 4)) & 0x430c30c3;
  return (bits | (bits << 2)) & 0x49249249;
}

function gatherBy3(code: number): number {
  'use kernel';
  let bits = code & 0x49249249;
  bits = (bits | (bits >> 2)) & 0x430c30c3;
  bits = (bits | (bits >> 4)) & 0x0700f00f;
  bits = (bits | (bits >> 8)) & 0x070000ff;
  return (bits | (bits >> 16)) & 0x7ff;
}
